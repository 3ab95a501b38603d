/* A CUDA stream with its allocator and its copies. One thread uses a stream at a time. */
#ifndef WEFT_KERNELS_PRIMITIVES_STREAM_CUH
#define WEFT_KERNELS_PRIMITIVES_STREAM_CUH

#include "primitives/status.cuh"

/* The GPU's stream-ordered pool, or NULL if it has none, as virtual GPUs often do not. */
weft_status find_pool(int gpu, cudaMemPool_t *pool, gpu_error *error);

/* Pinning costs 0.4 s a GiB, so large copies go through a small pinned ring buffer. Each copying
 * thread has a slot, and takes its own share of the page faults. */
constexpr int64_t RING_SLOT_BYTES = 2 << 20;
constexpr int MAX_RING_SLOTS = 16;

struct gpu_stream {
  gpu_host host = {};
  gpu_error *error = nullptr; /* where the next failure is described */
  cudaStream_t handle = nullptr;
  cudaMemPool_t pool = nullptr; /* NULL without one, or with a program's allocator */
  int multiprocessors = 0;
  char *ring = nullptr; /* pinned, once a large copy has needed it */
  bool is_borrowed = false;

  gpu_stream() = default;
  gpu_stream(const gpu_stream &) = delete;
  gpu_stream &operator=(const gpu_stream &) = delete;
  /* The stream's buffers must have been freed first. */
  ~gpu_stream();

  /* Also makes the GPU the calling thread's current one. */
  weft_status open(const gpu_host &callbacks, gpu_error *failures);
  /* In place of `open`, for another thread that uses the same CUDA stream. */
  void borrow(const gpu_stream &owner, gpu_error *failures);
  /* Waits for the stream, and reports a launch that failed. */
  weft_status wait();

  /* In stream order, and counted against the budget. */
  weft_status allocate(void **pointer, int64_t bytes);
  void release(void *pointer, int64_t bytes);

  int ring_slots() const;
  weft_status provide_ring();
  /* Both follow the work on the stream, and are done with the host's memory when they return. */
  weft_status upload(void *to, const void *from, int64_t bytes);
  weft_status download(void *to, const void *from, int64_t bytes);
};

#endif
