/* The plug-in's forward-backward. Both the C compiler and nvcc read this. */
#ifndef WEFT_DEVICE_TRAINING_TABLE_H
#define WEFT_DEVICE_TRAINING_TABLE_H

#include "device/graph_table.h"
#include "train/rule.h"

typedef struct gpu_trellis gpu_trellis;

typedef struct {
  const trellis *graph; /* on the host */
  scored_utterance utterance;
} training_job;

typedef struct {
  const training_job *jobs;
  int32_t count;
  const gpu_trellis *resident; /* stands in for the graph that it was made from. May be NULL */
  /* If set, the utterances point into the GPU's memory, and the work is only queued, as if on
   * `stream`. Else their rows are adjacent and not padded. */
  bool is_on_gpu;
  void *stream;
} training_batch;

typedef struct gpu_training_table {
  /* `graph` must outlive the result, and the result must go before the lane. */
  weft_status (*upload)(gpu_lane *lane, const trellis *graph, gpu_trellis **out);
  void (*release)(gpu_trellis *graph);
  weft_status (*run)(gpu_lane *lane, const training_batch *batch);
} gpu_training_table;

#endif
