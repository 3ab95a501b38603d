/* The plug-in's side of decode/gpu/table.h: a step sends new scores, launches a block or a
 * cluster for each busy channel, and grows the buffers that ran short. */
#include <memory>
#include <new>

#include "decode/graph.cuh"
#include "decode/memory.cuh"
#include "decode/output_layer.cuh"
#include "decode/uploads.cuh"
#include "primitives/pinned.cuh"
#include "scores/rows.cuh"

namespace {

/* A channel's window of scores holds most utterances whole. */
constexpr int64_t MAX_WINDOW_SCORES = 1 << 20;
constexpr int64_t MAX_WINDOW_ROWS = 1024;
static_assert(MAX_ROWS_PER_STEP <= MAX_WINDOW_ROWS);
constexpr int64_t MIN_WINDOW_SCORES = 16 << 10;
/* In a frame, on average. */
constexpr int64_t FEW_TOKENS = 1500;
/* With fewer tokens or blocks, a cluster's barriers cost more than it saves. */
constexpr int64_t CLUSTER_TOKENS = 1000;
constexpr int MIN_CLUSTER_BLOCKS = 4;
/* The largest clusters are few, and get room for this many links so that they seldom prune. */
constexpr uint64_t CLUSTER_LINKS = 512 << 10;
constexpr int MIN_JOBS_TO_SLEEP = 4;
/* Pinned memory for each channel. */
constexpr int64_t STAGING_BYTES = 64 << 10;
constexpr int64_t MAX_STAGING_BYTES = 2 << 20;
constexpr int64_t STAGED_LINKS = 4 << 10;

struct channel {
  channel_memory memory;
  buffer<float> window;
  const float *next_row = nullptr; /* in the window, */
  int32_t rows_left = 0;           /* which has this many of the task's rows */
  channel_state state = {};
  int64_t recent_tokens = 0; /* in a frame, even of the utterance before */
  int64_t num_results = 0;
  const lattice_link *staged_results = nullptr; /* on the host, if there was room */
};

}  // namespace

struct gpu_searcher {
  gpu_stream stream; /* first, so that it outlives the buffers */
  search_launch launch = {};
  gpu_event has_ended;
  int num_channels = 0;
  std::unique_ptr<channel[]> channels;
  pinned_array<channel_job> jobs; /* of the busy channels, in their order */
  pinned_array<char> staged_scores;
  staging_ring from_host;
  upload_pool uploads; /* of a graph owner */
  gpu_event has_uploads;
  row_maker from_gpu; /* for the tasks that have a plan */
  pinned_array<lattice_link> results;
  pinned_array<unsigned long long> results_taken;
  int64_t frames = 0; /* that it has searched, */
  int64_t tokens = 0; /* and theirs */
  /* With an output layer, these replace the windows. */
  pinned_array<float> hidden_states;
  step_scores layer_scores;
};

namespace {

weft_status no_memory(gpu_error *error) {
  return GPU_FAIL(error, WEFT_ERROR_MEMORY, "out of memory");
}

/* A searcher may be used by one thread after another. */
weft_status enter(gpu_searcher *self) {
  return cuda_status(cudaSetDevice(self->stream.host.index), "cudaSetDevice", self->stream.error);
}

weft_status open_searcher(const gpu_host *host, search_settings settings, int channels,
                          gpu_error *error, gpu_searcher **out) {
  std::unique_ptr<gpu_searcher> self(new (std::nothrow) gpu_searcher);
  if (self) self->channels.reset(new (std::nothrow) channel[channels]);
  if (!self || !self->channels) return no_memory(error);
  self->num_channels = channels;
  self->launch.settings = settings;
  TRY(self->stream.open(*host, error));
  TRY(prepare_search_kernel(host->index, &self->launch, error));
  TRY(prepare_cluster_kernel(host->index, &self->launch, error));
  TRY(self->has_ended.create(cudaEventBlockingSync, error));
  TRY(self->jobs.provide(channels, error));
  TRY(self->results.provide(channels * STAGED_LINKS, error));
  TRY(self->results_taken.provide(1, error));
  self->launch.results = {self->results.data, static_cast<uint64_t>(self->results.size),
                          self->results_taken.data};
  pinned_array<char> &staged = self->staged_scores;
  TRY(staged.provide(std::min(channels * STAGING_BYTES, MAX_STAGING_BYTES), error));
  TRY(self->from_host.open(self->stream, staged.data, staged.size));
  TRY(self->has_uploads.create(cudaEventDefault, error));
  self->uploads.stream = &self->stream;
  *out = self.release();
  return WEFT_OK;
}

void close_searcher(gpu_searcher *self) {
  enter(self);
  delete self;
}

weft_status upload_graph(gpu_searcher *owner, const search_graph_arrays *arrays,
                         gpu_search_graph **out) {
  TRY(enter(owner));
  std::unique_ptr<gpu_search_graph> graph(new (std::nothrow) gpu_search_graph);
  if (!graph) return no_memory(owner->stream.error);
  TRY(graph->upload(owner->stream, *arrays));
  *out = graph.release();
  return WEFT_OK;
}

void free_graph(gpu_search_graph *graph) {
  delete graph;
}

weft_status upload_layer(gpu_searcher *owner, const output_layer_arrays *arrays,
                         gpu_output_layer **out) {
  TRY(enter(owner));
  std::unique_ptr<gpu_output_layer> layer(new (std::nothrow) gpu_output_layer);
  if (!layer) return no_memory(owner->stream.error);
  TRY(layer->upload(owner->stream, *arrays));
  *out = layer.release();
  return WEFT_OK;
}

void free_layer(gpu_searcher *owner, gpu_output_layer *layer) {
  enter(owner);
  delete layer;
}

void trim(gpu_searcher *self) {
  enter(self);
  for (int index = 0; index < self->num_channels; index++) {
    self->channels[index] = channel();
  }
  self->layer_scores.release();
  /* Other streams cannot reuse the freed memory until this stream has caught up. */
  self->stream.wait();
}

/* Frees the channel's memory, which other channels may need. */
void fail_task(gpu_searcher *self, int index, channel_task *task, weft_status status) {
  task->is_busy = false;
  task->status = status;
  task->error = *self->stream.error;
  self->channels[index] = channel();
}

weft_status reserve_hidden_states(gpu_searcher *self, const gpu_output_layer &layer) {
  const int64_t count = layer.rows_per_step() * layer.shape.stride * self->num_channels;
  TRY(self->hidden_states.provide(count, self->stream.error));
  return self->layer_scores.reserve(self->stream, layer, self->num_channels);
}

weft_status begin_utterance(gpu_searcher *self, channel &own, channel_task *task) {
  task->begins = false;
  task->is_in_blanks = false;
  own.state = {};
  own.next_row = task->upload ? task->upload->scores : nullptr;
  own.rows_left = task->upload ? task->rows : 0;
  return own.memory.reset(self->stream);
}

weft_status fill_window(gpu_searcher *self, channel &own, const channel_task &task) {
  const int64_t most =
      std::clamp<int64_t>(MAX_WINDOW_SCORES / std::max(task.columns, 1), 1, MAX_WINDOW_ROWS);
  const auto rows = static_cast<int32_t>(std::min<int64_t>(task.rows, most));
  const int64_t count = int64_t{rows} * task.columns;
  /* Few distinct sizes, so that the pool can use its blocks again. */
  int64_t size = MIN_WINDOW_SCORES;
  while (size < count) {
    size *= 2;
  }
  if (size > own.window.size()) TRY(own.window.allocate(self->stream, size));
  own.next_row = own.window.data();
  own.rows_left = rows;
  if (!task.plan) {
    return self->from_host.upload(own.window.data(), task.scores, count * sizeof(float));
  }
  self->from_gpu.add({task.on_gpu, task.plan, own.window.data(), rows, task.columns});
  return WEFT_OK;
}

weft_status prepare_channel(gpu_searcher *self, const gpu_output_layer *layer, channel &own,
                            channel_task *task) {
  if (task->begins) TRY(begin_utterance(self, own, task));
  return layer || own.rows_left > 0 || task->rows == 0 ? WEFT_OK : fill_window(self, own, *task);
}

channel_job make_job(gpu_searcher *self, const gpu_output_layer *layer, const channel &own,
                     const channel_task &task) {
  channel_job job = {};
  job.graph = task.graph->view;
  job.buffers = own.memory.view();
  job.state = own.state;
  job.scores = own.next_row;
  job.columns = task.columns;
  job.rows = layer ? static_cast<int32_t>(std::min<int64_t>(task.rows, layer->rows_per_step()))
                   : own.rows_left;
  job.has_last_row = job.rows == task.rows;
  job.is_continued = !job.has_last_row && (!layer || layer->blanks.column < 0);
  job.goal = task.goal;
  if (!layer) return job;
  float *hidden = self->layer_scores.add(*layer, task, job, self->hidden_states.data);
  if (task.plan) {
    self->from_gpu.add({task.on_gpu, task.plan, hidden, job.rows, layer->shape.stride});
  }
  return job;
}

void pass_rows(gpu_searcher *self, const gpu_output_layer *layer, const channel_job &job,
               channel &own, channel_task *task) {
  const auto index = static_cast<int>(&job - self->jobs.data);
  const int32_t rows =
      layer ? self->layer_scores.take_rows(*layer, index, job.rows_done, task) : job.rows_done;
  if (task->plan) {
    task->plan += rows;
  } else if (!task->upload) {
    task->scores += static_cast<int64_t>(rows) * task->columns;
  }
  task->rows -= rows;
  if (layer) return;
  own.next_row += static_cast<int64_t>(rows) * task->columns;
  /* A search that is stuck is done before its rows are. */
  own.rows_left = job.is_done ? 0 : own.rows_left - rows;
}

weft_status read_job_result(gpu_searcher *self, const channel_job &job, channel &own,
                            channel_task *task) {
  const int64_t frames = job.state.frames - own.state.frames;
  const int64_t tokens = job.state.stats.tokens - own.state.stats.tokens;
  self->frames += frames;
  self->tokens += tokens;
  if (frames > 0) own.recent_tokens = tokens / frames;
  own.state = job.state;
  own.num_results = job.num_results;
  own.staged_results = job.results_on_host;
  task->num_links = job.num_results;
  task->stats = job.state.stats;
  task->is_busy = !job.is_done;
  return job.needed > 0 ? own.memory.grow(self->stream, job.short_buffer, job.needed) : WEFT_OK;
}

void read_job_results(gpu_searcher *self, const gpu_output_layer *layer, channel_task *tasks) {
  const channel_job *job = self->jobs.data;
  for (int index = 0; index < self->num_channels; index++) {
    if (!tasks[index].is_busy) continue;
    pass_rows(self, layer, *job, self->channels[index], &tasks[index]);
    const weft_status status = read_job_result(self, *job++, self->channels[index], &tasks[index]);
    if (status != WEFT_OK) fail_task(self, index, &tasks[index], status);
  }
}

/* Frames of few tokens leave most threads waiting, so two such searches share a multiprocessor if
 * there are enough to fill the GPU. */
int choose_sharing(const gpu_searcher *self, int busy) {
  const bool are_many = busy > self->stream.multiprocessors;
  return are_many && self->tokens < FEW_TOKENS * self->frames ? 2 : 1;
}

/* Where the GPU has room for it, a search of many tokens gets a cluster of blocks. */
int choose_blocks(const gpu_searcher *self, const channel_task *tasks, int busy) {
  bool is_worth_it = false;
  for (int index = 0; index < self->num_channels; index++) {
    is_worth_it |= tasks[index].is_busy && self->channels[index].recent_tokens >= CLUSTER_TOKENS;
  }
  for (int blocks = MAX_CLUSTER_BLOCKS; is_worth_it && blocks >= MIN_CLUSTER_BLOCKS; blocks /= 2) {
    if (busy * blocks <= self->launch.clustered_blocks) return blocks;
  }
  return 1;
}

/* CUDA's usual wait spins, which takes a core from the threads that read and write. */
weft_status wait_for_launch(gpu_searcher *self, int count) {
  if (count >= MIN_JOBS_TO_SLEEP) {
    CUDA_TRY(self->stream.error, cudaEventRecord(self->has_ended, self->stream.handle));
    CUDA_TRY(self->stream.error, cudaEventSynchronize(self->has_ended));
  }
  return self->stream.wait();
}

/* Makes the next launch wait for the uploads of the utterances that begin. */
weft_status follow_uploads(gpu_searcher *self, const channel_task *tasks) {
  gpu_error *error = self->stream.error;
  const upload_pool *pool = nullptr;
  for (const channel_task *task = tasks; task < tasks + self->num_channels; task++) {
    if (!task->is_busy || !task->begins || !task->upload) continue;
    TRY(flush_upload(*task->upload, error));
    pool = task->upload->pool;
  }
  if (!pool) return WEFT_OK;
  CUDA_TRY(error, cudaEventRecord(self->has_uploads, pool->stream->handle));
  CUDA_TRY(error, cudaStreamWaitEvent(self->stream.handle, self->has_uploads));
  return WEFT_OK;
}

weft_status step(gpu_searcher *self, gpu_output_layer *layer, channel_task *tasks, int busy) {
  TRY(enter(self));
  if (layer) TRY(reserve_hidden_states(self, *layer));
  TRY(follow_uploads(self, tasks));
  const bool has_plans = std::any_of(tasks, tasks + self->num_channels,
                                     [](const channel_task &task) { return task.plan; });
  TRY(self->from_gpu.reserve(has_plans ? self->num_channels : 0, MAX_WINDOW_ROWS,
                             self->stream.error));
  const int blocks = choose_blocks(self, tasks, busy);
  int count = 0;
  for (int index = 0; index < self->num_channels; index++) {
    channel &own = self->channels[index];
    channel_task *task = &tasks[index];
    const weft_status status = task->is_busy ? prepare_channel(self, layer, own, task) : WEFT_OK;
    if (status != WEFT_OK) fail_task(self, index, task, status);
    if (!task->is_busy) continue;
    /* If this fails, the search prunes more often. */
    if (blocks == MAX_CLUSTER_BLOCKS) own.memory.grow(self->stream, LINKS, CLUSTER_LINKS);
    self->jobs.data[count++] = make_job(self, layer, own, *task);
  }
  if (count == 0) return WEFT_OK;
  if (layer) TRY(self->layer_scores.upload(self->stream, *layer, self->hidden_states.data));
  TRY(self->from_gpu.launch(self->stream));
  if (layer) TRY(self->layer_scores.compute(self->stream, *layer, self->jobs.data));
  *self->results_taken.data = 0;
  if (blocks > 1) {
    launch_cluster_kernel(self->launch, self->jobs.data, count, blocks, self->stream.handle);
  } else {
    launch_search_kernel(self->launch, self->jobs.data, count, choose_sharing(self, busy),
                         self->stream.handle);
  }
  TRY(wait_for_launch(self, count));
  read_job_results(self, layer, tasks);
  return WEFT_OK;
}

weft_status fetch(gpu_searcher *self, int index, lattice_link *links) {
  const channel &own = self->channels[index];
  if (!own.staged_results) {
    return self->stream.download(links, own.memory.view().results, own.num_results * sizeof *links);
  }
  std::copy_n(own.staged_results, own.num_results, links);
  return WEFT_OK;
}

int64_t peak_bytes(gpu_searcher *self, const gpu_search_graph *graph) {
  const cudaMemPool_t pool = self->stream.pool;
  uint64_t peak = 0;
  if (!pool ||
      cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemHigh, &peak) != cudaSuccess) {
    return 0;
  }
  return static_cast<int64_t>(peak) - (graph ? graph->bytes() : 0);
}

gpu_upload *begin_upload(gpu_searcher *owner, int64_t count, int64_t max_held_bytes) {
  return begin_upload_in(owner->uploads, count, max_held_bytes);
}

}  // namespace

extern const gpu_search_table search_table = {
    open_searcher, close_searcher, upload_graph,  free_graph, upload_layer,
    free_layer,    step,           trim,          fetch,      peak_bytes,
    begin_upload,  stage_scores,   append_scores, end_upload, free_upload};
