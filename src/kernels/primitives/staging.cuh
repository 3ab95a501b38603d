/* Many uploads through a little pinned memory, since pinning is slow. One half is filled while the
 * GPU reads the other. */
#ifndef WEFT_KERNELS_PRIMITIVES_STAGING_CUH
#define WEFT_KERNELS_PRIMITIVES_STAGING_CUH

#include <algorithm>

#include "primitives/event.cuh"
#include "primitives/stream.cuh"

class staging_ring {
 public:
  /* The stream and the memory must outlive the ring. */
  weft_status open(gpu_stream &stream, char *pinned, int64_t bytes) {
    for (gpu_event &event : is_read_) {
      TRY(event.create(cudaEventDefault, stream.error));
    }
    stream_ = &stream;
    memory_ = pinned;
    half_bytes_ = bytes / 2;
    return WEFT_OK;
  }

  /* Gives a place for up to half the memory, from which the next upload needs no copy. */
  weft_status reserve(int64_t bytes, char **place) {
    if (used_ + bytes > half_bytes_) {
      TRY(flush());
      CUDA_TRY(stream_->error, cudaEventRecord(is_read_[half_], stream_->handle));
      half_ ^= 1;
      used_ = 0;
      CUDA_TRY(stream_->error, cudaEventSynchronize(is_read_[half_]));
    }
    *place = memory_ + half_ * half_bytes_ + used_;
    return WEFT_OK;
  }

  /* Is done with `from` when it returns, but may hold the copy back until `flush`. Adjacent copies
   * then become one, which matters as all threads share about 100,000 calls to CUDA a second. */
  weft_status append(void *to, const void *from, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += half_bytes_) {
      const int64_t part = std::min(bytes - done, half_bytes_);
      const char *source = static_cast<const char *>(from) + done;
      char *target = static_cast<char *>(to) + done;
      char *place;
      TRY(reserve(part, &place));
      if (place != source) memcpy(place, source, part);
      if (target != held_to_ + held_) TRY(flush());
      if (held_ == 0) held_to_ = target;
      held_ += part;
      used_ += part;
    }
    return WEFT_OK;
  }

  bool holds_back(const void *begin, const void *end) const {
    return held_ > 0 && begin < held_to_ + held_ && end > held_to_;
  }

  weft_status flush() {
    if (held_ == 0) return WEFT_OK;
    const char *from = memory_ + half_ * half_bytes_ + used_ - held_;
    CUDA_TRY(stream_->error,
             cudaMemcpyAsync(held_to_, from, held_, cudaMemcpyHostToDevice, stream_->handle));
    held_ = 0;
    return WEFT_OK;
  }

  weft_status upload(void *to, const void *from, int64_t bytes) {
    TRY(append(to, from, bytes));
    return flush();
  }

 private:
  gpu_stream *stream_ = nullptr;
  char *memory_ = nullptr;
  int64_t half_bytes_ = 0;
  gpu_event is_read_[2];
  int half_ = 0;
  int64_t used_ = 0;
  int64_t held_ = 0; /* the last of those bytes, which are not queued yet */
  char *held_to_ = nullptr;
};

#endif
