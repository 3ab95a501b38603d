/* Scores that the threads which read them send to the GPU, before they have a channel. All use one
 * stream, since the hardware has few queues and a copy would else wait behind a search. */
#ifndef WEFT_KERNELS_DECODE_UPLOADS_CUH
#define WEFT_KERNELS_DECODE_UPLOADS_CUH

#include <atomic>
#include <mutex>

#include "decode/gpu/table.h"
#include "primitives/buffer.cuh"
#include "primitives/staging.cuh"

/* Uploads share these, since threads that allocate for each utterance wait for CUDA's lock most of
 * the time. Utterances end roughly in order, so a slab is soon free as a whole. */
struct score_slab {
  buffer<float> scores;
  int64_t used = 0;
  std::atomic<int> users{1}; /* its uploads, and the uploader that is filling it */
};

/* What one thread needs. It has a slab to itself, so that one copy can take several utterances. */
struct uploader {
  gpu_error error;
  gpu_stream stream;
  std::mutex lock; /* for the ring and `error`, since a searcher may flush the ring */
  staging_ring ring;
  score_slab *slab = nullptr;
  std::atomic<bool> is_taken{false};

  ~uploader() {
    delete slab;
  }
};

/* No lock of the pool is held while an utterance calls CUDA, which may take milliseconds. */
struct upload_pool {
  gpu_stream *stream = nullptr; /* of a graph owner, whose ring of pinned memory is idle */
  std::mutex lock;              /* for opening uploaders */
  std::atomic<int64_t> held{0}; /* the size of all slabs */
  uploader uploaders[MAX_RING_SLOTS];
};

struct gpu_upload {
  upload_pool *pool;
  uploader *sender;
  score_slab *slab;
  float *scores;
  int64_t count; /* of those that have been appended */
};

/* Queues what is left of an ended upload on the pool's stream. */
weft_status flush_upload(const gpu_upload &upload, gpu_error *error);

/* These are described in decode/gpu/table.h. */
gpu_upload *begin_upload_in(upload_pool &pool, int64_t count, int64_t max_held_bytes);
float *stage_scores(gpu_upload *upload, int64_t count);
bool append_scores(gpu_upload *upload, const float *scores, int64_t count);
void end_upload(gpu_upload *upload);
void free_upload(gpu_upload *upload);

#endif
