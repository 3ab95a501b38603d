/* The plug-in's beam search. Both the C compiler and nvcc read this.
 *
 * A searcher is a CUDA stream with some channels, each of which holds one utterance's search. A
 * step runs every busy channel for a few milliseconds, so a long utterance holds up no other. */
#ifndef WEFT_DECODE_GPU_TABLE_H
#define WEFT_DECODE_GPU_TABLE_H

#include "decode/core/outcome.h"
#include "device/plugin.h"
#include "scores/frame_rule.h"
#include "scores/row_rule.h"
#include "weft/fsa.h"

/* While one is on the host, the launches of the others keep the GPU busy. With the graph owner's,
 * their streams must fit the hardware's eight queues, or they wait for each other. */
enum { SEARCHERS_PER_GPU = 6 };

enum { MAX_STAGED_SCORES = 128 << 10 };

typedef struct gpu_searcher gpu_searcher;
typedef struct gpu_upload gpu_upload;
typedef struct gpu_search_graph gpu_search_graph;
typedef struct gpu_output_layer gpu_output_layer;

/* The arrays of a search_graph. */
typedef struct {
  int32_t start;
  int32_t num_states;
  int32_t max_label;
  float epsilon_gain;
  float least_final;
  const state_offsets *offsets;
  const weft_arc *arcs;
  const float *finals;
  const epsilon_arc *epsilons;
  const int32_t *label_map; /* or NULL */
} search_graph_arrays;

typedef struct {
  layer_shape shape;
  const float *weights;
  blank_rule blanks;
  void *cublas; /* from dlopen */
} output_layer_arrays;

/* What follows the last row: as beam_trace, or as beam_finish. */
typedef enum { GOAL_TRACE, GOAL_FINISH } search_goal;

/* The caller sets the members down to `goal`, and steps until `is_busy` is clear. */
typedef struct {
  bool is_busy;
  bool begins; /* a new utterance */
  const gpu_search_graph *graph;
  const float *scores;      /* hidden states, if the step has an output layer */
  const gpu_upload *upload; /* if not NULL, it has the rows instead */
  const planned_row *plan;  /* if not NULL, the rows are made from `on_gpu` instead */
  matrix_view on_gpu;
  float *blank_scores; /* if that layer skips blanks, gets one for each row that is reached */
  int32_t rows;
  int32_t columns;
  search_goal goal;
  weft_status status; /* a failure of this channel alone */
  gpu_error error;
  int64_t num_links;
  search_stats stats;
  bool is_in_blanks;
} channel_task;

/* One thread uses a searcher at a time. `error` must outlive it, and gets all its failures. */
typedef struct gpu_search_table {
  weft_status (*open)(const gpu_host *host, search_settings settings, int channels,
                      gpu_error *error, gpu_searcher **out);
  void (*close)(gpu_searcher *searcher);
  /* Any searcher on that GPU may use the graph, which must be freed before its owner is closed. */
  weft_status (*upload)(gpu_searcher *owner, const search_graph_arrays *arrays,
                        gpu_search_graph **out);
  void (*free_graph)(gpu_search_graph *graph);
  /* The same holds for an output layer. */
  weft_status (*upload_layer)(gpu_searcher *owner, const output_layer_arrays *arrays,
                              gpu_output_layer **out);
  void (*free_layer)(gpu_searcher *owner, gpu_output_layer *layer);
  /* Takes a task for each channel. `layer` may be NULL, and is the same at every step. `busy`
   * counts the busy channels of all searchers with the same graph owner. */
  weft_status (*step)(gpu_searcher *searcher, gpu_output_layer *layer, channel_task *tasks,
                      int busy);
  /* Gives back the GPU memory of a searcher that has no utterance. */
  void (*trim)(gpu_searcher *searcher);
  /* Copies the links of a task that is done. */
  weft_status (*fetch)(gpu_searcher *searcher, int channel, lattice_link *links);
  /* The most that the GPU's pool has held, less `graph`, which may be NULL. */
  int64_t (*peak_bytes)(gpu_searcher *searcher, const gpu_search_graph *graph);
  /* An upload holds an utterance's rows on the GPU. Several threads may each fill one at once. The
   * first three calls give NULL or false, and no message, if they fail. There is no upload if
   * `count` scores would bring all of `owner`'s above `max_held_bytes`. */
  gpu_upload *(*begin_upload)(gpu_searcher *owner, int64_t count, int64_t max_held_bytes);
  /* A place for up to MAX_STAGED_SCORES, from which the next `append` needs no copy. */
  float *(*stage)(gpu_upload *upload, int64_t count);
  bool (*append)(gpu_upload *upload, const float *scores, int64_t count);
  void (*end_upload)(gpu_upload *upload);
  /* After end_upload, and before its owner is closed. */
  void (*free_upload)(gpu_upload *upload);
} gpu_search_table;

#endif
