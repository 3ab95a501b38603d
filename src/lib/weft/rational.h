/* Operations that build an FSA out of others. They only move costs or add them along a path, so
 * they hold in both semirings. Each keeps a lattice's columns and embedded symbols. */
#ifndef WEFT_RATIONAL_H
#define WEFT_RATIONAL_H

#include "fsa.h"

typedef struct {
  size_t size;
} weft_invert_options;

static inline weft_invert_options weft_invert_defaults(void) {
  const weft_invert_options defaults = {sizeof defaults};
  return defaults;
}

/* Swaps each arc's input and output label. */
WEFT_API weft_status weft_invert(weft_context *ctx, const weft_fsa *in,
                                 const weft_invert_options *options, weft_fsa **out);

typedef struct {
  size_t size;
  weft_side side; /* the one that is kept */
} weft_project_options;

static inline weft_project_options weft_project_defaults(void) {
  const weft_project_options defaults = {sizeof defaults, WEFT_INPUT};
  return defaults;
}

/* The acceptor of one side's labels. */
WEFT_API weft_status weft_project(weft_context *ctx, const weft_fsa *in,
                                  const weft_project_options *options, weft_fsa **out);

#endif
