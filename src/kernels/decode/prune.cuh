/* Lattice-beam pruning of a channel's links, going backwards as in decode/core/links.c. One block
 * runs it. Extra costs are never negative, so their bits can be compared as integers. */
#ifndef WEFT_KERNELS_DECODE_PRUNE_CUH
#define WEFT_KERNELS_DECODE_PRUNE_CUH

#include "decode/block.cuh"

/* Where a frame's extra costs are kept; neighbouring frames get different halves. `spill` is a
 * buffer that is idle, with two words for each slot. */
DEVICE_INLINE uint32_t *extras_of(const block &self, uint32_t *spill, uint32_t frame,
                                  uint32_t slots) {
  if (slots <= self.area_slots) return area + frame % 2 * self.area_slots;
  return spill + frame % 2 * self.job.state.peak_slots;
}

DEVICE_INLINE uint32_t *clear_extras(const block &self, uint32_t *spill, uint32_t frame,
                                     uint32_t slots) {
  uint32_t *extras = extras_of(self, spill, frame, slots);
  fill_words(extras, slots, float_bits(INFINITY));
  return extras;
}

struct held_link {
  device_link link;
  float acoustic;
};

/* The thread's link among the last of [begin, end). One that is missing never survives. */
DEVICE_INLINE held_link hold_link(const block &self, uint32_t begin, uint32_t end) {
  if (threadIdx.x >= end - begin) return {{0, 0, 0, INFINITY}, 0};
  const uint32_t index = end - 1 - threadIdx.x;
  return {in_global(self.job.buffers.links)[index],
          in_global(self.job.buffers.link_acoustics)[index]};
}

/* `held` is from hold_link, here and in keep_links. */
DEVICE_INLINE void spread_over_epsilons(block &self, uint32_t begin, uint32_t end,
                                        const device_link &held, uint32_t *extras) {
  const auto spread = [&](const device_link &link) {
    /* An atomic read, since other threads may be lowering it. */
    const float extra = link.slack + float_from_bits(atomicOr(&extras[link.target], 0));
    return extra <= self.settings.lattice_beam &&
           atomicMin(&extras[link.source], float_bits(extra)) > float_bits(extra);
  };
  for (bool changed = begin < end; changed;) {
    changed = threadIdx.x < end - begin && spread(held);
#pragma unroll 1
    for (uint32_t i = begin + threadIdx.x; i + blockDim.x < end; i += blockDim.x) {
      changed |= spread(in_global(self.job.buffers.links)[i]);
    }
    changed = __syncthreads_or(changed);
  }
}

/* Moves the survivors of [begin, end) up to end at `top`, and returns where they begin. They never
 * land below the tile that is being read. `source_extras` may be NULL. */
DEVICE_INLINE uint32_t keep_links(block &self, uint32_t begin, uint32_t end, held_link coming,
                                  uint32_t top, const uint32_t *extras, uint32_t *source_extras) {
#pragma unroll 1
  while (end > begin) {
    const held_link held = coming;
    const bool is_mine = threadIdx.x < end - begin;
    end -= MIN(end - begin, blockDim.x);
    coming = hold_link(self, begin, end);
    const float extra =
        is_mine ? held.link.slack + float_from_bits(extras[held.link.target]) : INFINITY;
    const bool is_kept = extra <= self.settings.lattice_beam;
    top -= __syncthreads_count(is_kept);
    if (!is_kept) continue;
    const uint32_t at = self.job.state.links - 1 - atomicAdd(&self.cursor, 1);
    if (source_extras) atomicMin(&source_extras[held.link.source], float_bits(extra));
    in_global(self.job.buffers.links)[at] = held.link;
    in_global(self.job.buffers.link_acoustics)[at] = held.acoustic;
  }
  return top;
}

/* Closes the gap of `gap` links that pruning left before frame `oldest`, which begins at `from`. */
DEVICE_INLINE void move_down(block &self, uint32_t oldest, uint32_t from, uint32_t gap) {
  const channel_buffers &buffers = self.job.buffers;
  channel_state &state = self.job.state;
  for (uint32_t first = from; first < state.links && gap > 0; first += blockDim.x) {
    const uint32_t index = MIN(first + threadIdx.x, state.links - 1);
    const device_link link = buffers.links[index];
    const float acoustic = buffers.link_acoustics[index];
    __syncthreads();
    if (index != first + threadIdx.x) continue;
    buffers.links[index - gap] = link;
    buffers.link_acoustics[index - gap] = acoustic;
  }
  for (uint32_t frame = oldest + threadIdx.x; frame < state.frames; frame += blockDim.x) {
    buffers.frames[frame].first -= gap;
    buffers.frames[frame].first_epsilon -= gap;
  }
  __syncthreads();
  if (is_leader()) {
    state.pruned_links = state.links -= gap;
    state.pruned_frames = state.frames;
  }
  __syncthreads();
}

/* Starts from the last frame's extra costs, in extras_of(). May stop early once it is among the
 * first `old_frames` frames. */
static __device__ __noinline__ void prune_links(uint32_t *spill, uint32_t old_frames) {
  block &self = shared_block();
  device_frame *frames = in_global(self.job.buffers.frames);
  uint32_t index = self.job.state.frames;
  uint32_t end = self.job.state.links;
  uint32_t top = end;
  /* Each is read a frame before it is needed. */
  device_frame earlier = frames[index - 1];
  device_frame before_earlier = frames[index - MIN(index, 2U)];
  held_link next_epsilon = hold_link(self, earlier.first_epsilon, end);
  if (is_leader()) self.cursor = 0;
  __syncthreads();
  for (int settled = 0; index > 0 && settled < SETTLED_FRAMES;) {
    const device_frame frame = earlier;
    const held_link epsilon = next_epsilon;
    const held_link emitting = hold_link(self, frame.first, frame.first_epsilon);
    uint32_t *extras = extras_of(self, spill, --index, frame.slots);
    earlier = before_earlier;
    if (index > 1) before_earlier = frames[index - 2];
    if (index > 0) next_epsilon = hold_link(self, earlier.first_epsilon, frame.first);
    spread_over_epsilons(self, frame.first_epsilon, end, epsilon.link, extras);
    uint32_t *source_extras =
        index > 0 ? clear_extras(self, spill, index - 1, earlier.slots) : nullptr;
    const uint32_t first_epsilon =
        keep_links(self, frame.first_epsilon, end, epsilon, top, extras, nullptr);
    const uint32_t first = keep_links(self, frame.first, frame.first_epsilon, emitting,
                                      first_epsilon, extras, source_extras);
    if (is_leader()) frames[index] = {first, first_epsilon, frame.slots, frame.traced};
    settled =
        index < old_frames && lost_few_links(end - frame.first, top - first) ? settled + 1 : 0;
    end = frame.first;
    top = first;
    __syncthreads();
  }
  move_down(self, index, top, top - end);
}

/* Prunes between two frames. Only the sources of the next frame's candidates get the extra cost 0.
 * If that frame is narrowed, all active tokens do, as any of them may yet give a candidate. */
DEVICE_INLINE void prune_early(block &self, uint32_t candidates, float cutoff) {
  const channel_state &state = self.job.state;
  uint32_t *extras = clear_extras(self, self.job.buffers.table, state.frames - 1, state.slots);
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < candidates; i += blockDim.x) {
    const device_link link = self.job.buffers.candidates[i];
    if (link.slack <= cutoff) atomicMin(&extras[link.source], 0);
  }
  for (uint32_t i = threadIdx.x; self.width < state.beam && i < state.active; i += blockDim.x) {
    atomicMin(&extras[self.job.buffers.active[i].slot], 0);
  }
  prune_links(self.job.buffers.table, state.pruned_frames);
}

#endif
