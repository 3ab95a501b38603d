/* Operations that change the shape, costs or labels of one FSA. Each keeps embedded symbols and,
 * unless it says otherwise, the arc type and a lattice's columns. One that finds nothing to change
 * may give its input back, retained. */
#ifndef WEFT_RESHAPE_H
#define WEFT_RESHAPE_H

#include "fsa.h"
#include "optimize.h"

typedef struct {
  size_t size;
  bool allow_cycles; /* warn of a cycle and give the input back, in place of failing */
} weft_topsort_options;

static inline weft_topsort_options weft_topsort_defaults(void) {
  const weft_topsort_options defaults = {sizeof defaults, false};
  return defaults;
}

/* Renumbers the states so that every arc leads to a higher one. The start becomes state 0 unless
 * an arc enters it. Fails with WEFT_ERROR_INPUT, naming a state, if there is a cycle. */
WEFT_API weft_status weft_topsort(weft_context *ctx, const weft_fsa *in,
                                  const weft_topsort_options *options, weft_fsa **out);

typedef struct {
  size_t size;
  weft_semiring semiring; /* of a lattice, only the tropical one */
  weft_scales scales;     /* decide which of a lattice's paths stays */
} weft_rmepsilon_options;

static inline weft_rmepsilon_options weft_rmepsilon_defaults(void) {
  const weft_rmepsilon_options defaults = {sizeof defaults, WEFT_SEMIRING_AUTO, {1, 1}};
  return defaults;
}

/* An equivalent, connected FSA, sorted by input label, in which no arc has epsilon on both sides.
 * Arcs with the same states and labels become one. Fails with WEFT_ERROR_INPUT, naming a state, if
 * the sum over an epsilon cycle has no finite value, or if a lattice has such a cycle at all. */
WEFT_API weft_status weft_rmepsilon(weft_context *ctx, const weft_fsa *in,
                                    const weft_rmepsilon_options *options, weft_fsa **out);

#endif
