/* Changes each cost by itself, and the arc type. Linear time. */
#ifndef WEFT_ALGO_MAP_H
#define WEFT_ALGO_MAP_H

#include "fsa/fsa.h"
#include "weft/reshape.h"

/* For an FSA that has no other holder. A compact lattice cannot become a lattice. */
weft_status algo_map_in_place(weft_context *ctx, weft_fsa *fsa, const weft_map_options *options);

#endif
