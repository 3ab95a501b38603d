/* Composes a top-sorted lattice with two back-off models at once, as rescore_rule.h defines it.
 *
 * Time: two passes over the lattice and one over the result, with a search in each model for every
 * distinct pair of a context and a word. */
#ifndef WEFT_ALGO_RESCORE_H
#define WEFT_ALGO_RESCORE_H

#include "algo/rescore_rule.h"
#include "fsa/columns.h"

weft_status algo_rescore(weft_context *ctx, const weft_fsa *in, const rescoring *task, arc_map *map,
                         weft_fsa **out);

#endif
