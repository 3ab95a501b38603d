/* Replaces each arc's labels. States and arcs keep their places. Linear time. */
#ifndef WEFT_ALGO_RELABEL_H
#define WEFT_ALGO_RELABEL_H

#include "fsa/fsa.h"
#include "weft/reshape.h"

/* `sides` is by weft_side, and may hold NULL. Fails on the first label that has no new one. The
 * result has no columns and no symbols. */
weft_status algo_relabel(weft_context *ctx, const weft_fsa *in,
                         const weft_relabeling *const sides[2], weft_fsa **out);

#endif
