#include <memory>
#include <new>

#include "decode/uploads.cuh"

namespace {

static_assert(MAX_STAGED_SCORES * sizeof(float) <= RING_SLOT_BYTES / 2);

constexpr int64_t SLAB_SCORES = 2 << 20;

void leave_slab(upload_pool &pool, score_slab *slab) {
  if (!slab || --slab->users > 0) return;
  pool.held -= slab->scores.size();
  cudaSetDevice(pool.stream->host.index);
  delete slab;
}

/* No copy into a slab may be held back once it can be freed. The caller holds its lock. */
bool close_slab(upload_pool &pool, uploader &own) {
  if (own.ring.flush() != WEFT_OK) return false;
  leave_slab(pool, std::exchange(own.slab, nullptr));
  return true;
}

bool provide_slab(upload_pool &pool, uploader &own, int64_t count, int64_t max_held) {
  if (own.slab && own.slab->used + count <= own.slab->scores.size()) return true;
  const std::lock_guard<std::mutex> guard(own.lock);
  if (!close_slab(pool, own)) return false;
  const int64_t size = std::max(count, std::min(SLAB_SCORES, max_held / (2 * MAX_RING_SLOTS)));
  const bool fits = (pool.held += size) <= max_held;
  std::unique_ptr<score_slab> slab(new (std::nothrow) score_slab);
  if (!fits || !slab || slab->scores.allocate(own.stream, size) != WEFT_OK) {
    pool.held -= size;
    return false;
  }
  own.slab = slab.release();
  return true;
}

uploader *take_uploader(upload_pool &pool) {
  gpu_stream &shared = *pool.stream;
  for (int slot = 0; slot < shared.ring_slots(); slot++) {
    uploader &own = pool.uploaders[slot];
    /* One that cannot be opened stays taken. */
    if (own.is_taken.exchange(true)) continue;
    if (own.stream.handle) return &own;
    const std::lock_guard<std::mutex> guard(pool.lock);
    if (shared.provide_ring() != WEFT_OK) return nullptr;
    own.stream.borrow(shared, &own.error);
    char *pinned = shared.ring + slot * RING_SLOT_BYTES;
    return own.ring.open(own.stream, pinned, RING_SLOT_BYTES) == WEFT_OK ? &own : nullptr;
  }
  return nullptr;
}

}  // namespace

gpu_upload *begin_upload_in(upload_pool &pool, int64_t count, int64_t max_held_bytes) {
  if (cudaSetDevice(pool.stream->host.index) != cudaSuccess) return nullptr;
  std::unique_ptr<gpu_upload> upload(new (std::nothrow) gpu_upload);
  uploader *own = upload ? take_uploader(pool) : nullptr;
  if (!own) return nullptr;
  if (!provide_slab(pool, *own, count, max_held_bytes / sizeof(float))) {
    own->is_taken = false;
    return nullptr;
  }
  *upload = {&pool, own, own->slab, own->slab->scores.data() + own->slab->used, 0};
  own->slab->users++;
  return upload.release();
}

float *stage_scores(gpu_upload *upload, int64_t count) {
  const std::lock_guard<std::mutex> guard(upload->sender->lock);
  char *place;
  const weft_status status = upload->sender->ring.reserve(count * sizeof(float), &place);
  return status == WEFT_OK ? reinterpret_cast<float *>(place) : nullptr;
}

bool append_scores(gpu_upload *upload, const float *scores, int64_t count) {
  const std::lock_guard<std::mutex> guard(upload->sender->lock);
  float *to = upload->scores + upload->count;
  upload->count += count;
  return upload->sender->ring.append(to, scores, count * sizeof(float)) == WEFT_OK;
}

void end_upload(gpu_upload *upload) {
  const std::lock_guard<std::mutex> guard(upload->sender->lock);
  upload->slab->used += upload->count;
  /* An uploader that stays idle must not keep a large one. A failure shows in flush_upload. */
  if (upload->slab->scores.size() > SLAB_SCORES) close_slab(*upload->pool, *upload->sender);
  upload->sender->is_taken = false;
}

weft_status flush_upload(const gpu_upload &upload, gpu_error *error) {
  uploader &own = *upload.sender;
  const std::lock_guard<std::mutex> guard(own.lock);
  if (!own.ring.holds_back(upload.scores, upload.scores + upload.count)) return WEFT_OK;
  const weft_status status = own.ring.flush();
  if (status != WEFT_OK) *error = own.error;
  return status;
}

void free_upload(gpu_upload *upload) {
  leave_slab(*upload->pool, upload->slab);
  delete upload;
}
