#include "search/memory.cuh"

namespace {

/* By channel_buffer; 4.3 MB in all. With --max-active=7000, few utterances need more. */
constexpr int64_t USUAL_CAPACITY[NUM_BUFFERS] = {112 << 10, 1 << 10, 32 << 10,
                                                 48 << 10,  8 << 10, 12 << 10};
constexpr const char *BUFFER_NAMES[NUM_BUFFERS] = {"links",      "frames", "links in one frame",
                                                   "hash slots", "tokens", "lattice arcs"};
/* The kernel adds and doubles its 32-bit indices. */
constexpr int64_t MOST_CAPACITY = 1 << 30;

template <typename T>
weft_status resize_buffer(gpu_lane &lane, buffer<T> &array, int64_t count) {
  if (count < array.size()) return array.allocate(lane, count);
  buffer<T> larger;
  TRY(larger.allocate(lane, count));
  if (array.data()) {
    CUDA_TRY(lane.error, cudaMemcpyAsync(larger.data(), array.data(), array.size() * sizeof(T),
                                         cudaMemcpyDeviceToDevice, lane.stream));
  }
  array = std::move(larger);
  return WEFT_OK;
}

}  // namespace

weft_status channel_memory::resize(gpu_lane &lane, channel_buffer which, int64_t count) {
  /* Until all of a kind's arrays have the new size, a later reset must not pass them over. */
  capacity_[which] = 0;
  if (which == LINKS) {
    TRY(resize_buffer(lane, links_, count));
    TRY(resize_buffer(lane, link_acoustics_, count));
  } else if (which == CANDIDATES) {
    TRY(candidates_.allocate(lane, count));
    TRY(candidate_acoustics_.allocate(lane, count));
    TRY(queue_.allocate(lane, count));
  } else if (which == SLOTS) {
    TRY(resize_buffer(lane, tables_[0], 2 * count));
    TRY(resize_buffer(lane, tables_[1], 2 * count));
  } else if (which == FRAMES) {
    TRY(resize_buffer(lane, frames_, count));
  } else {
    TRY(which == ACTIVE ? resize_buffer(lane, active_, count) : results.allocate(lane, count));
  }
  capacity_[which] = count;
  return WEFT_OK;
}

weft_status channel_memory::reset(gpu_lane &lane) {
  for (int which = 0; which < NUM_BUFFERS; which++) {
    if (capacity_[which] == USUAL_CAPACITY[which]) continue;
    TRY(resize(lane, static_cast<channel_buffer>(which), USUAL_CAPACITY[which]));
  }
  return WEFT_OK;
}

weft_status channel_memory::grow(gpu_lane &lane, channel_buffer which, uint64_t needed) {
  if (needed > MOST_CAPACITY) {
    return GPU_FAIL(lane.error, WEFT_ERROR_LIMIT,
                    "the search needs %" PRIu64 " %s, and a GPU takes 2^30; narrow the beams",
                    needed, BUFFER_NAMES[which]);
  }
  /* Few distinct sizes, so that the pool can use its blocks again. */
  int64_t count = 2 * capacity_[which];
  while (count < static_cast<int64_t>(needed)) {
    count *= 2;
  }
  return resize(lane, which, std::min(count, MOST_CAPACITY));
}

channel_buffers channel_memory::view() const {
  channel_buffers buffers = {links_.data(),
                             link_acoustics_.data(),
                             frames_.data(),
                             candidates_.data(),
                             candidate_acoustics_.data(),
                             queue_.data(),
                             {tables_[0].data(), tables_[1].data()},
                             active_.data(),
                             results.data(),
                             {}};
  std::copy(capacity_, capacity_ + NUM_BUFFERS, buffers.capacity);
  return buffers;
}
