/* Allocates and grows the GPU buffers of a channel. */
#include "decode/memory.cuh"

namespace {

/* A buffer is an array of items, and for links a second one, of acoustic costs. */
struct buffer_kind {
  const char *name;
  int64_t usual_capacity;
  int64_t item_bytes;
  int64_t acoustic_bytes;

  constexpr int64_t bytes(int64_t capacity) const {
    return capacity * (item_bytes + acoustic_bytes);
  }
};

/* By channel_buffer; about 5 MiB in all. With --max-active=7000, few utterances need more. */
constexpr buffer_kind KINDS[NUM_BUFFERS] = {
    {"links", 128 << 10, sizeof(device_link), sizeof(float)},
    {"frames", 1 << 10, sizeof(device_frame), 0},
    {"links in one frame", 76 << 10, sizeof(device_link), sizeof(float)},
    {"hash slots", 72 << 10, 2 * sizeof(uint32_t), 0},
    {"active tokens", 7 << 10, sizeof(active_token), 0},
    {"lattice arcs", 14 << 10, sizeof(lattice_link), 0}};
/* The kernel adds and doubles its 32-bit indices. */
constexpr int64_t MAX_CAPACITY = 1 << 30;

weft_status copy_on_device(gpu_stream &stream, char *to, const char *from, int64_t bytes) {
  if (bytes == 0) return WEFT_OK;
  CUDA_TRY(stream.error, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream.handle));
  return WEFT_OK;
}

}  // namespace

weft_status channel_memory::reset(gpu_stream &stream) {
  int64_t bytes = 0;
  for (const buffer_kind &kind : KINDS) {
    bytes += kind.bytes(kind.usual_capacity);
  }
  if (!usual_.data()) TRY(usual_.allocate(stream, bytes));
  char *next = usual_.data();
  for (int which = 0; which < NUM_BUFFERS; which++) {
    grown_[which].release();
    begin_[which] = next;
    capacity_[which] = KINDS[which].usual_capacity;
    next += KINDS[which].bytes(capacity_[which]);
  }
  return WEFT_OK;
}

weft_status channel_memory::grow(gpu_stream &stream, channel_buffer which, uint64_t needed) {
  const buffer_kind &kind = KINDS[which];
  if (needed <= static_cast<uint64_t>(capacity_[which])) return WEFT_OK;
  if (needed > MAX_CAPACITY) {
    return GPU_FAIL(stream.error, WEFT_ERROR_LIMIT,
                    "the search needs %" PRIu64 " %s, and a GPU takes 2^30; narrow the beams",
                    needed, kind.name);
  }
  /* Few distinct sizes, so that the pool can use its blocks again. */
  const int64_t old_capacity = capacity_[which];
  int64_t capacity = old_capacity;
  while (capacity < static_cast<int64_t>(needed)) {
    capacity = std::min(2 * capacity, MAX_CAPACITY);
  }
  buffer<char> larger;
  TRY(larger.allocate(stream, kind.bytes(capacity)));
  /* The others are filled anew when the frame or the export starts again. */
  const bool is_kept = which != CANDIDATES && which != RESULTS;
  const int64_t item_bytes = is_kept ? old_capacity * kind.item_bytes : 0;
  TRY(copy_on_device(stream, larger.data(), begin_[which], item_bytes));
  TRY(copy_on_device(stream, larger.data() + capacity * kind.item_bytes, begin_[which] + item_bytes,
                     is_kept ? old_capacity * kind.acoustic_bytes : 0));
  begin_[which] = larger.data();
  capacity_[which] = capacity;
  grown_[which] = std::move(larger);
  return WEFT_OK;
}

channel_buffers channel_memory::view() const {
  channel_buffers buffers = {};
  buffers.links = reinterpret_cast<device_link *>(begin_[LINKS]);
  buffers.link_acoustics = reinterpret_cast<float *>(buffers.links + capacity_[LINKS]);
  buffers.frames = reinterpret_cast<device_frame *>(begin_[FRAMES]);
  buffers.candidates = reinterpret_cast<device_link *>(begin_[CANDIDATES]);
  buffers.candidate_acoustics =
      reinterpret_cast<float *>(buffers.candidates + capacity_[CANDIDATES]);
  buffers.table = reinterpret_cast<uint32_t *>(begin_[SLOTS]);
  buffers.active = reinterpret_cast<active_token *>(begin_[ACTIVE]);
  buffers.results = reinterpret_cast<lattice_link *>(begin_[RESULTS]);
  std::copy(capacity_, capacity_ + NUM_BUFFERS, buffers.capacity);
  return buffers;
}
