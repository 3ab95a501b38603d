/* Sorts each state's arcs by the label on one side alone; equal labels keep their order. Linear
 * time: insertion for a few arcs, a radix sort for many. */
#ifndef WEFT_ALGO_ARCSORT_H
#define WEFT_ALGO_ARCSORT_H

#include "fsa/columns.h"

static inline bool fsa_is_sorted(const weft_fsa *fsa, weft_side side) {
  return fsa->properties & (side == WEFT_INPUT ? WEFT_ILABEL_SORTED : WEFT_OLABEL_SORTED);
}

weft_status algo_arcsort(weft_context *ctx, const weft_fsa *in, weft_side side, arc_map *map,
                         weft_fsa **out);
/* For an FSA that has no columns and no other holder. */
weft_status algo_arcsort_in_place(weft_context *ctx, weft_fsa *fsa, weft_side side);

#endif
