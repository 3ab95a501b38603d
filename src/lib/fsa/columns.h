/* Arc maps, and the columns that follow them. */
#ifndef WEFT_FSA_COLUMNS_H
#define WEFT_FSA_COLUMNS_H

#include "fsa/fsa.h"
#include "fsa/semiring.h"

/* Where each part of a result came from; -1 is nowhere. An algorithm that takes a map fills it,
 * from `memory`, unless the pointer to the map is NULL. */
typedef struct {
  arena *memory;
  int64_t *arcs;   /* by arc of the result: a slot of the source */
  int32_t *states; /* by state of the result: whose final weight it has. NULL: the same state */
} arc_map;

/* Makes `map`, unless it is NULL, say that all of `result` came from nowhere. */
weft_status clear_map(arc_map *map, const weft_fsa *result);

/* Gives a fresh result the arc type and columns of its source. Reads `map` only if the source has
 * columns; there, NULL stands for the identity. */
weft_status fsa_carry_columns(weft_context *ctx, weft_fsa *result, const weft_fsa *source,
                              const arc_map *map);
/* The same from two sources. Where a slot comes from both, acoustic costs add up and the left's
 * tokens come first. The type is the left's, unless only the right is a lattice. */
weft_status fsa_carry_both(weft_context *ctx, weft_fsa *result, const weft_fsa *left,
                           const weft_fsa *right, const arc_map maps[2]);

static inline float fsa_arc_cost(const weft_fsa *fsa, weft_scales scales, int64_t arc) {
  return scaled_cost(scales, fsa->arcs[arc].cost, fsa->acoustic ? fsa->acoustic[arc] : 0);
}

static inline float fsa_final_cost(const weft_fsa *fsa, weft_scales scales, int32_t state) {
  const float acoustic = fsa->acoustic ? fsa->acoustic[fsa->num_arcs + state] : 0;
  return scaled_cost(scales, fsa->finals[state], acoustic);
}

#endif
