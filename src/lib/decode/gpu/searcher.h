/* The host's handle on a searcher (decode/gpu/table.h). On each GPU one searcher, the graph owner,
 * holds the graph and output layer that the others share. */
#ifndef WEFT_DECODE_GPU_SEARCHER_H
#define WEFT_DECODE_GPU_SEARCHER_H

#include "decode/core/links.h"
#include "decode/gpu/table.h"
#include "decode/wfst/graph.h"
#include "device/device.h"
#include "scores/output_layer.h"

/* An object. Its failures are left in its own context, `ctx`. */
typedef struct searcher {
  object_header base;
  weft_context *ctx;
  gpu_handle gpu;
  const gpu_search_table *table;
  gpu_searcher *handle;
  gpu_error error;
  search_settings settings;
  const struct searcher *graph_owner; /* itself, or one that it retains */
  const search_graph *graph;          /* the shared one, or NULL */
  gpu_search_graph *shared_graph;
  gpu_output_layer *layer; /* in a graph owner; may be NULL */
  atomic_int all_busy;     /* in a graph owner, the sum of its searchers' `busy` */
  int busy;
  int num_channels;
  channel_task *tasks;
  gpu_search_graph **own_graphs; /* by channel, where an utterance brought its graph */
} searcher;

/* A graph owner has no channels. Opens the GPU, and uploads `graph` unless that is NULL. */
weft_status searcher_create_graph_owner(weft_context *ctx, int slot, search_settings settings,
                                        const search_graph *graph, searcher **out);
/* Makes the searchers that share `graph_owner` take hidden states in place of scores. */
weft_status searcher_load_layer(weft_context *ctx, searcher *graph_owner, const output_layer *layer,
                                blank_rule blanks);
weft_status searcher_create(weft_context *ctx, const searcher *graph_owner, int channels,
                            searcher **out);
/* Makes the channel's next task a new utterance. */
weft_status searcher_begin(searcher *self, int channel, const search_graph *graph);
/* Both arrays may be NULL, and must last until the task is done. See channel_task. */
void searcher_assign(searcher *self, int channel, const weft_matrix *scores, float *blank_scores,
                     search_goal goal);
/* A failure here concerns every channel. */
weft_status searcher_step(searcher *self);
/* Gives back the GPU memory of a searcher that has no utterance. */
void searcher_trim(searcher *self);
/* Gives the result or the failure of a task that is done. */
weft_status searcher_collect(searcher *self, int channel, arena *memory, link_vec *links,
                             search_outcome *out);

#endif
