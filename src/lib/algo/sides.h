/* Inversion and projection: each side of the result takes the labels of one side of the input.
 * Linear time. */
#ifndef WEFT_ALGO_SIDES_H
#define WEFT_ALGO_SIDES_H

#include "fsa/fsa.h"

/* States and arcs keep their places. The result has no columns and no symbols. */
weft_status algo_choose_sides(weft_context *ctx, const weft_fsa *in, weft_side input,
                              weft_side output, weft_fsa **out);

#endif
