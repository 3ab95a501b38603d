/* A program with a GPU pool of its own. Usage: allocator graph scores
 * It decodes and determinizes through that pool, then again with a pool that gives nothing, and
 * prints what happened. */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "weft.h"

typedef struct {
  cudaMemPool_t pool;
  bool refuses;
  std::atomic_llong calls;
  std::atomic_llong bytes;
} source;

static void *allocate(void *user, int gpu, size_t bytes, void *stream) {
  auto *self = static_cast<source *>(user);
  void *memory;
  if (self->refuses || gpu != 0 ||
      cudaMallocFromPoolAsync(&memory, bytes, self->pool, cudaStream_t(stream))) {
    return NULL;
  }
  self->calls++;
  self->bytes += (long long)bytes;
  return memory;
}

static void release(void *user, int gpu, void *memory, size_t bytes, void *stream) {
  auto *self = static_cast<source *>(user);
  if (gpu == 0 && cudaFreeAsync(memory, cudaStream_t(stream)) == cudaSuccess)
    self->bytes -= (long long)bytes;
}

static int64_t available(void *user, int gpu) {
  (void)user;
  return gpu == 0 ? 40 << 20 : 0;
}

static void note_batch_size(void *size, weft_measure kind, const char *name, double value) {
  if (kind == WEFT_MEASURE_PEAK && strcmp(name, "gpu_batch_size") == 0) *(double *)size = value;
}

static weft_status decode(weft_context *ctx, const weft_fsa *graph, const weft_matrix *scores,
                          weft_fsa **out) {
  weft_decoder *decoder = NULL;
  weft_decoding *decoding = NULL;
  weft_status status = weft_decoder_create(ctx, graph, NULL, &decoder);
  if (status == WEFT_OK) status = weft_decoder_submit(ctx, decoder, NULL, scores, &decoding);
  if (status == WEFT_OK) status = weft_decoding_wait(ctx, decoding, NULL, out);
  weft_release(decoding);
  weft_release(decoder);
  return status;
}

static void require(weft_context *ctx, weft_status status) {
  if (status == WEFT_OK) return;
  fprintf(stderr, "%s\n", weft_error(ctx));
  exit(1);
}

int main(int argc, char **argv) {
  source own = {};
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  weft_context *ctx = weft_context_create();
  if (argc != 3 || !ctx || cudaMemPoolCreate(&own.pool, &properties) != cudaSuccess) return 2;
  const weft_gpu_allocator allocator = {sizeof allocator, &own, allocate, release, available};
  weft_fsa *graph;
  weft_matrix *scores;
  weft_fsa *lattice;
  weft_fsa *determinized;
  double batch_size = 0;
  weft_context_set_measure(ctx, note_batch_size, &batch_size);
  require(ctx, weft_context_set_device(ctx, "cuda"));
  require(ctx, weft_gpu_set_allocator(ctx, &allocator));
  require(ctx, weft_read(ctx, argv[1], WEFT_TYPE_FSA, NULL, &graph));
  require(ctx, weft_read(ctx, argv[2], WEFT_TYPE_MATRIX, NULL, &scores));
  require(ctx, decode(ctx, graph, scores, &lattice));
  require(ctx, weft_determinize(ctx, graph, NULL, &determinized));
  require(ctx, weft_write(ctx, "lattice", WEFT_TYPE_FSA, NULL, lattice));
  require(ctx, weft_write(ctx, "determinized", WEFT_TYPE_FSA, NULL, determinized));

  cudaMemPool_t usual;
  uint64_t usual_bytes = 1;
  cudaDeviceGetDefaultMemPool(&usual, 0);
  cudaMemPoolGetAttribute(usual, cudaMemPoolAttrUsedMemHigh, &usual_bytes);
  printf("%lld calls\n%lld bytes kept\n%llu bytes from CUDA's pool\n", own.calls.load(),
         own.bytes.load(), (unsigned long long)usual_bytes);
  printf("batches of %g\n", batch_size);
  own.refuses = true;
  if (decode(ctx, graph, scores, &lattice) == WEFT_ERROR_MEMORY) puts(weft_error(ctx));
  return 0;
}
