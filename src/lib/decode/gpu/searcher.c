/* Wraps the calls of decode/gpu/table.h, and owns the uploaded graphs and output layer. */
#include "decode/gpu/searcher.h"

#include "base/context.h"

static void free_own_graphs(searcher *self) {
  for (int channel = 0; channel < self->num_channels; channel++) {
    self->table->free_graph(self->own_graphs[channel]);
    self->own_graphs[channel] = NULL;
  }
}

static void close_searcher(void *object) {
  searcher *self = object;
  free_own_graphs(self);
  if (self->handle && self->graph_owner == self) {
    report_peak(self->ctx, "gpu_memory_bytes",
                self->table->peak_bytes(self->handle, self->shared_graph));
    self->table->free_graph(self->shared_graph);
    self->table->free_layer(self->handle, self->layer);
  }
  if (self->handle) self->table->close(self->handle);
  if (self->graph_owner != self) weft_release(self->graph_owner);
  weft_release(self->graph);
  weft_context_destroy(self->ctx);
}

static weft_status open_searcher(weft_context *ctx, searcher *self, int channels) {
  self->ctx = weft_context_fork(ctx);
  if (!self->ctx) return FAIL(ctx, WEFT_ERROR_MEMORY, "out of memory");
  self->table = self->gpu.plugin->search;
  TRY(ALLOC_ZERO(object_arena(ctx, self), self->tasks, channels));
  TRY(ALLOC_ZERO(object_arena(ctx, self), self->own_graphs, channels));
  self->num_channels = channels;
  const gpu_host host = device_host(self->ctx, &self->gpu);
  return device_result(
      ctx, self->table->open(&host, self->settings, channels, &self->error, &self->handle),
      &self->error);
}

static weft_status upload(searcher *self, const search_graph *graph, gpu_search_graph **out) {
  const weft_fsa *fsa = graph->fsa;
  const search_graph_arrays arrays = {
      .start = fsa->start,
      .num_states = fsa->num_states,
      .max_label = graph->max_label,
      .epsilon_gain = graph->epsilon_gain,
      .least_final = graph->least_final,
      .offsets = graph->offsets,
      .arcs = fsa->arcs,
      .finals = fsa->finals,
      .epsilons = graph->epsilons,
      .label_map = graph->label_map ? graph->label_map->values.data : NULL};
  return self->table->upload(self->handle, &arrays, out);
}

weft_status searcher_create_graph_owner(weft_context *ctx, int slot, search_settings settings,
                                        const search_graph *graph, searcher **out) {
  OWNED searcher *self = NULL;
  TRY(OBJECT_CREATE(ctx, self, close_searcher));
  self->graph_owner = self;
  self->settings = settings;
  self->graph = weft_retain(graph);
  TRY(device_open(ctx, slot, &self->gpu));
  const double started = clock_seconds();
  TRY(open_searcher(ctx, self, 0));
  if (graph) TRY(device_result(ctx, upload(self, graph, &self->shared_graph), &self->error));
  report_phase(ctx, "upload_graph", started);
  *out = weft_retain(self);
  return WEFT_OK;
}

weft_status searcher_load_layer(weft_context *ctx, searcher *graph_owner, const output_layer *layer,
                                blank_rule blanks) {
  const double started = clock_seconds();
  output_layer_arrays arrays = {.shape = layer->shape, .weights = layer->weights, .blanks = blanks};
  TRY(cublas_open(ctx, &arrays.cublas));
  TRY(device_result(
      ctx, graph_owner->table->upload_layer(graph_owner->handle, &arrays, &graph_owner->layer),
      &graph_owner->error));
  report_phase(ctx, "upload_output_layer", started);
  return WEFT_OK;
}

weft_status searcher_create(weft_context *ctx, const searcher *graph_owner, int channels,
                            searcher **out) {
  OWNED searcher *self = NULL;
  TRY(OBJECT_CREATE(ctx, self, close_searcher));
  self->graph_owner = weft_retain(graph_owner);
  self->settings = graph_owner->settings;
  self->gpu = graph_owner->gpu;
  TRY(open_searcher(ctx, self, channels));
  *out = weft_retain(self);
  return WEFT_OK;
}

weft_status searcher_begin(searcher *self, int channel, const search_graph *graph) {
  channel_task *task = &self->tasks[channel];
  gpu_search_graph **own = &self->own_graphs[channel];
  self->table->free_graph(*own);
  *own = NULL;
  if (graph != self->graph_owner->graph) {
    TRY(device_result(self->ctx, upload(self, graph, own), &self->error));
  }
  task->graph = *own ? *own : self->graph_owner->shared_graph;
  task->begins = true;
  device_mark_used(self->ctx, &self->gpu);
  return WEFT_OK;
}

void searcher_assign(searcher *self, int channel, const weft_matrix *scores, float *blank_scores,
                     search_goal goal) {
  channel_task *task = &self->tasks[channel];
  task->is_busy = true;
  task->scores = scores ? scores->data : NULL;
  task->upload = NULL;
  task->plan = scores ? scores->plan : NULL;
  if (task->plan) task->on_gpu = scores->on_gpu;
  task->rows = scores ? scores->rows : 0;
  task->columns = scores ? scores->columns : 0;
  task->blank_scores = blank_scores;
  task->goal = goal;
  task->status = WEFT_OK;
}

/* Returns the count for all searchers of the graph owner. */
static int recount_busy(searcher *self) {
  const int before = self->busy;
  self->busy = 0;
  for (int channel = 0; channel < self->num_channels; channel++) {
    self->busy += self->tasks[channel].is_busy;
  }
  const int added = self->busy - before;
  return atomic_fetch_add(&((searcher *)self->graph_owner)->all_busy, added) + added;
}

weft_status searcher_step(searcher *self) {
  const weft_status status =
      self->table->step(self->handle, self->graph_owner->layer, self->tasks, recount_busy(self));
  recount_busy(self);
  return device_result(self->ctx, status, &self->error);
}

void searcher_trim(searcher *self) {
  free_own_graphs(self);
  self->table->trim(self->handle);
}

weft_status searcher_collect(searcher *self, int channel, arena *memory, link_vec *links,
                             search_outcome *out) {
  const channel_task *task = &self->tasks[channel];
  TRY(device_result(self->ctx, task->status, &task->error));
  links->count = 0;
  TRY(VEC_RESERVE(memory, *links, task->num_links));
  TRY(device_result(self->ctx, self->table->fetch(self->handle, channel, links->data),
                    &self->error));
  *out = (search_outcome){links->data, task->num_links, task->stats};
  return WEFT_OK;
}
