/* A mock of libweft-cuda.so, for testing the schedulers without a GPU. It has three devices, which
 * take a little time and compute nothing: connecting gives a graph back as it came, and a search
 * ends as if the scores had no rows. $FAKE_FREE_MB is the memory of each, and
 * $FAKE_ARCHITECTURES lists theirs. $FAKE_FAILURE names the part of a search that fails, and
 * $FAKE_FAILING_COPIES fails the uploads of scores. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "decode/gpu/table.h"
#include "device/fsa_table.h"

enum { DEVICES = 3, WORK_MICROSECONDS = 3000, MAX_CHANNELS = 64, BYTES_PER_ARC = 1000 };

static weft_status probe(gpu_error *error) {
  (void)error;
  return WEFT_OK;
}

static weft_status count_devices(int *count, gpu_error *error) {
  *count = DEVICES;
  return probe(error);
}

static weft_status describe(int index, weft_gpu_info *info, gpu_error *error) {
  snprintf(info->name, sizeof info->name, "fake %d", index);
  char *rest = getenv("FAKE_ARCHITECTURES");
  for (int i = 0; i <= index; i++) {
    info->architecture = rest ? (int32_t)strtol(rest, &rest, 10) : 90;
  }
  return probe(error);
}

static weft_status open_device(int index, int64_t *free_bytes, gpu_error *error) {
  (void)index;
  const char *megabytes = getenv("FAKE_FREE_MB");
  *free_bytes = strtoll(megabytes ? megabytes : "100000", NULL, 10) << 20;
  return probe(error);
}

struct gpu_stream {
  gpu_host host;
  gpu_error *error;
};

static weft_status charge(const gpu_stream *stream, int64_t bytes) {
  return stream->host.charge(stream->host.user, bytes, stream->error);
}

static void *copy_of(const void *from, size_t bytes) {
  return memcpy(malloc(bytes + 1), from, bytes);
}

static weft_status open_stream(const gpu_host *host, gpu_error *error, gpu_stream **out) {
  *out = copy_of(&(gpu_stream){*host, error}, sizeof **out);
  return WEFT_OK;
}

static void close_stream(gpu_stream *stream) {
  free(stream);
}

struct plugin_fsa_batch {
  gpu_stream *stream;
  gpu_arrays arrays;
};

static weft_status upload(gpu_stream *stream, const gpu_arrays *from, bool origins,
                          plugin_fsa_batch **out) {
  (void)origins;
  TRY(charge(stream, BYTES_PER_ARC * from->num_arcs));
  plugin_fsa_batch graph = {stream, *from};
  gpu_arrays *to = &graph.arrays;
  to->first_states = copy_of(from->first_states, (from->num_entries + 1) * sizeof(int32_t));
  to->starts = copy_of(from->starts, from->num_entries * sizeof(int32_t));
  to->offsets = copy_of(from->offsets, (from->num_states + 1) * sizeof(int64_t));
  to->arcs = copy_of(from->arcs, from->num_arcs * sizeof(weft_arc));
  to->finals = copy_of(from->finals, from->num_states * sizeof(float));
  *out = copy_of(&graph, sizeof graph);
  return WEFT_OK;
}

static void measure(const plugin_fsa_batch *graph, gpu_arrays *sizes) {
  *sizes = graph->arrays;
}

static weft_status download(const plugin_fsa_batch *graph, const gpu_arrays *to) {
  const gpu_arrays *from = &graph->arrays;
  memcpy(to->first_states, from->first_states, (from->num_entries + 1) * sizeof(int32_t));
  memcpy(to->starts, from->starts, from->num_entries * sizeof(int32_t));
  memcpy(to->offsets, from->offsets, (from->num_states + 1) * sizeof(int64_t));
  memcpy(to->arcs, from->arcs, from->num_arcs * sizeof(weft_arc));
  memcpy(to->finals, from->finals, from->num_states * sizeof(float));
  return WEFT_OK;
}

static void release(plugin_fsa_batch *graph) {
  charge(graph->stream, -BYTES_PER_ARC * graph->arrays.num_arcs);
  free(graph->arrays.first_states);
  free(graph->arrays.starts);
  free(graph->arrays.offsets);
  free(graph->arrays.arcs);
  free(graph->arrays.finals);
  free(graph);
}

/* Device 1 is the slow one. */
static weft_status connect(plugin_fsa_batch *graph) {
  usleep(graph->stream->host.index == 1 ? 100 * WORK_MICROSECONDS : WORK_MICROSECONDS);
  return WEFT_OK;
}

/* A channel needs a megabyte for each row, and keeps it until its next utterance. */
struct gpu_searcher {
  gpu_stream stream;
  int channels;
  int64_t held[MAX_CHANNELS];
};

static weft_status fail_in(const char *part, weft_status status, gpu_error *error) {
  const char *failing = getenv("FAKE_FAILURE");
  if (!failing || strcmp(failing, part) != 0) return WEFT_OK;
  snprintf(error->message, sizeof error->message, "the mock failed in %s", part);
  return status;
}

static weft_status hold(gpu_searcher *self, int channel, int64_t bytes) {
  charge(&self->stream, -self->held[channel]);
  self->held[channel] = 0;
  TRY(charge(&self->stream, bytes));
  self->held[channel] = bytes;
  return WEFT_OK;
}

static weft_status open_searcher(const gpu_host *host, search_settings settings, int channels,
                                 gpu_error *error, gpu_searcher **out) {
  (void)settings;
  *out = copy_of(&(gpu_searcher){.stream = {*host, error}, .channels = channels}, sizeof **out);
  return WEFT_OK;
}

static void trim(gpu_searcher *self) {
  for (int channel = 0; channel < self->channels; channel++) {
    hold(self, channel, 0);
  }
}

static void close_searcher(gpu_searcher *self) {
  trim(self);
  free(self);
}

static weft_status upload_graph(gpu_searcher *owner, const search_graph_arrays *arrays,
                                gpu_search_graph **out) {
  (void)arrays;
  *out = (gpu_search_graph *)owner;
  return fail_in("upload", WEFT_ERROR_DEVICE, owner->stream.error);
}

static void free_graph(gpu_search_graph *graph) {
  (void)graph;
}

static void free_layer(gpu_searcher *owner, gpu_output_layer *layer) {
  (void)owner;
  (void)layer;
}

static const lattice_link EMPTY_PATH[] = {{0, 0, 0, NO_ARC, 0}, {1, 0, 0, NO_ARC, 0}};

static weft_status step(gpu_searcher *self, gpu_output_layer *layer, channel_task *tasks,
                        int busy) {
  (void)busy;
  (void)layer;
  for (int channel = 0; channel < self->channels; channel++) {
    channel_task *task = &tasks[channel];
    if (!task->is_busy) continue;
    if (task->begins) task->status = hold(self, channel, (int64_t)task->rows << 20);
    /* These come at an utterance's second step. */
    if (!task->begins) TRY(fail_in("step", WEFT_ERROR_DEVICE, self->stream.error));
    if (!task->begins) task->status = fail_in("limit", WEFT_ERROR_LIMIT, self->stream.error);
    if (task->status != WEFT_OK) task->error = *self->stream.error;
    task->is_busy = task->begins && task->status == WEFT_OK;
    task->begins = false;
    task->num_links = COUNT_OF(EMPTY_PATH);
  }
  usleep(WORK_MICROSECONDS);
  return WEFT_OK;
}

static weft_status fetch(gpu_searcher *self, int channel, lattice_link *links) {
  (void)channel;
  memcpy(links, EMPTY_PATH, sizeof EMPTY_PATH);
  return fail_in("fetch", WEFT_ERROR_DEVICE, self->stream.error);
}

static int64_t peak_bytes(gpu_searcher *self, const gpu_search_graph *graph) {
  (void)self;
  (void)graph;
  return 0;
}

/* The scores go nowhere. */
struct gpu_upload {
  float staged[MAX_STAGED_SCORES];
};

static gpu_upload *begin_upload(gpu_searcher *owner, int64_t count, int64_t max_held_bytes) {
  (void)owner;
  return count * (int64_t)sizeof(float) <= max_held_bytes ? malloc(sizeof(gpu_upload)) : NULL;
}

static float *stage(gpu_upload *upload, int64_t count) {
  return count <= MAX_STAGED_SCORES ? upload->staged : NULL;
}

static bool append(gpu_upload *upload, const float *scores, int64_t count) {
  (void)upload;
  (void)scores;
  (void)count;
  return !getenv("FAKE_FAILING_COPIES");
}

static void end_upload(gpu_upload *upload) {
  (void)upload;
}

static void free_upload(gpu_upload *upload) {
  free(upload);
}

static const gpu_fsa_table graph_table = {.open = open_stream,
                                          .close = close_stream,
                                          .upload = upload,
                                          .measure = measure,
                                          .download = download,
                                          .release = release,
                                          .connect = connect};
static const gpu_search_table search_table = {.open = open_searcher,
                                              .close = close_searcher,
                                              .upload = upload_graph,
                                              .free_graph = free_graph,
                                              .free_layer = free_layer,
                                              .step = step,
                                              .trim = trim,
                                              .fetch = fetch,
                                              .peak_bytes = peak_bytes,
                                              .begin_upload = begin_upload,
                                              .stage = stage,
                                              .append = append,
                                              .end_upload = end_upload,
                                              .free_upload = free_upload};

const gpu_plugin weft_cuda_plugin = {.version = PLUGIN_VERSION,
                                     .probe = probe,
                                     .count = count_devices,
                                     .describe = describe,
                                     .open = open_device,
                                     .graph = &graph_table,
                                     .search = &search_table,
                                     .min_architecture = 75};
