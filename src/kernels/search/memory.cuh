/* The host's hold on a channel's buffers. */
#ifndef WEFT_KERNELS_SEARCH_MEMORY_CUH
#define WEFT_KERNELS_SEARCH_MEMORY_CUH

#include "primitives/buffer.cuh"
#include "search/channel.cuh"

class channel_memory {
 public:
  /* Sets the usual sizes for a new utterance, giving back what an earlier one grew. */
  weft_status reset(gpu_lane &lane);
  /* Keeps the contents. */
  weft_status grow(gpu_lane &lane, channel_buffer which, uint64_t needed);
  channel_buffers view() const;

  buffer<lattice_link> results;

 private:
  weft_status resize(gpu_lane &lane, channel_buffer which, int64_t count);

  int64_t capacity_[NUM_BUFFERS] = {};
  buffer<device_link> links_;
  buffer<float> link_acoustics_;
  buffer<device_frame> frames_;
  buffer<device_link> candidates_;
  buffer<float> candidate_acoustics_;
  buffer<improvement> queue_;
  buffer<uint32_t> tables_[2];
  buffer<active_token> active_;
};

#endif
