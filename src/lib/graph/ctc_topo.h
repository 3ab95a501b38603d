/* The CTC topology T, from a label a frame to tokens. It may end anywhere. State 0, the start,
 * has last read a blank. Each token has a state, which it enters and in which it repeats.
 *
 * Standard: any label leads from any state to its own, so n labels give n * n arcs.
 * Compact: a token's state is entered only from state 0, and left only by an epsilon back to it.
 */
#ifndef WEFT_GRAPH_CTC_TOPO_H
#define WEFT_GRAPH_CTC_TOPO_H

#include "weft/graph.h"

/* `labels` rise, and hold `blank`. The result is sorted by input label. */
weft_status build_ctc_topo(weft_context *ctx, const int32_t *labels, int32_t count, int32_t blank,
                           weft_topology topology, weft_fsa **out);

#endif
