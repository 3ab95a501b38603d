/* A channel's output to the host: the lattice's links, or the newest part of the best path. One
 * block runs these. An export returns false if a buffer is too small, and can then be run again. */
#ifndef WEFT_KERNELS_DECODE_RESULTS_CUH
#define WEFT_KERNELS_DECODE_RESULTS_CUH

#include "decode/prune.cuh"
#include "decode/table.cuh"

DEVICE_INLINE uint32_t end_of_frame(const block &self, uint32_t frame) {
  const channel_state &state = self.job.state;
  return frame + 1 < state.frames ? self.job.buffers.frames[frame + 1].first : state.links;
}

DEVICE_INLINE uint32_t arc_of_link(const block &self, uint32_t frame, uint32_t index) {
  const uint32_t arc = self.job.buffers.links[index].arc;
  const bool is_epsilon = index >= self.job.buffers.frames[frame].first_epsilon;
  return is_epsilon ? self.job.graph.epsilon_arcs[arc] : arc;
}

DEVICE_INLINE lattice_link exported(const block &self, uint32_t frame, uint32_t index) {
  const device_link link = self.job.buffers.links[index];
  return {frame, link.source, link.target, arc_of_link(self, frame, index),
          self.job.buffers.link_acoustics[index]};
}

/* The cost of ending at a slot of the last frame. */
DEVICE_INLINE float ending_cost(const block &self, uint32_t slot, bool is_partial) {
  const channel_state &state = self.job.state;
  const token_table table = table_at(self.job.buffers.table, state.slots);
  if (table.ranks[slot] == EMPTY) return INFINITY;
  const float cost = float_from_rank(table.ranks[slot]);
  return is_partial ? cost : cost + self.job.graph.finals[table.keys[slot] / 2];
}

DEVICE_INLINE float best_ending(block &self, bool is_partial) {
  if (is_leader()) self.now = {};
  __syncthreads();
  float best = INFINITY;
  for (uint32_t slot = threadIdx.x; slot < self.job.state.slots; slot += blockDim.x) {
    best = fminf(best, ending_cost(self, slot, is_partial));
  }
  block_min(&self.now.best, float_rank(best));
  __syncthreads();
  best = float_from_rank(self.now.best);
  __syncthreads();
  return best;
}

static __device__ __noinline__ bool export_lattice() {
  block &self = shared_block();
  channel_state &state = self.job.state;
  const channel_buffers &buffers = self.job.buffers;
  constexpr uint32_t SLOTS_PER_CANDIDATE = sizeof(device_link) / (2 * sizeof(uint32_t));
  if (!has_room(self, CANDIDATES, state.peak_slots / SLOTS_PER_CANDIDATE)) return false;
  uint32_t *spill = reinterpret_cast<uint32_t *>(buffers.candidates);
  const bool is_partial = state.stats.is_stuck || best_ending(self, false) == INFINITY;
  const float best = best_ending(self, is_partial);
  uint32_t *extras = extras_of(self, spill, state.frames - 1, state.slots);
  uint32_t finals = 0;
  for (uint32_t slot = threadIdx.x; slot < state.slots; slot += blockDim.x) {
    const float extra = ending_cost(self, slot, is_partial) - best;
    extras[slot] = float_bits(extra);
    finals += extra <= self.settings.lattice_beam;
  }
  block_add(&self.now.tokens, finals);
  prune_links(spill, 0);
  if (!has_room(self, RESULTS, static_cast<uint64_t>(state.links) + self.now.tokens)) return false;
  for (uint32_t frame = threadIdx.x / WARP; frame < state.frames; frame += blockDim.x / WARP) {
    const uint32_t end = end_of_frame(self, frame);
    for (uint32_t i = buffers.frames[frame].first + lane_index(); i < end; i += WARP) {
      buffers.results[i] = exported(self, frame, i);
    }
  }
  for (uint32_t slot = threadIdx.x; slot < state.slots; slot += blockDim.x) {
    if (ending_cost(self, slot, is_partial) - best > self.settings.lattice_beam) continue;
    buffers.results[state.links + atomicAdd(&self.now.links, 1)] = {state.frames, slot, 0, NO_ARC,
                                                                    0};
  }
  if (is_leader()) {
    state.stats.is_partial = is_partial;
    self.job.num_results = state.links + self.now.tokens;
  }
  return true;
}

DEVICE_INLINE uint32_t best_link_into(block &self, uint32_t frame, uint32_t slot) {
  const uint32_t begin = self.job.buffers.frames[frame].first;
  const uint32_t end = end_of_frame(self, frame);
  __syncthreads();
  if (is_leader()) self.choice = ~0ULL;
  __syncthreads();
  for (uint32_t i = begin + threadIdx.x; i < end; i += blockDim.x) {
    const device_link link = self.job.buffers.links[i];
    if (link.target != slot || link.slack != 0) continue;
    atomicMin(&self.choice, static_cast<cuda_u64>(arc_of_link(self, frame, i)) << 32 | i);
  }
  __syncthreads();
  return static_cast<uint32_t>(self.choice);
}

/* As link_store_trace. The frames' `traced` is set only once the whole path fits in `results`. */
static __device__ __noinline__ bool export_best_path() {
  block &self = shared_block();
  const channel_buffers &buffers = self.job.buffers;
  uint32_t slot = self.job.state.best_slot;
  uint32_t count = 0;
  for (uint32_t index = self.job.state.frames; index-- > 0;) {
    const device_frame frame = buffers.frames[index];
    if (frame.traced == slot) break;
    uint32_t link;
    do {
      if (!has_room(self, RESULTS, count + 1)) return false;
      link = best_link_into(self, index, slot);
      if (is_leader()) buffers.results[count] = exported(self, index, link);
      count++;
      slot = buffers.links[link].source;
    } while (link >= frame.first_epsilon);
  }
  __syncthreads();
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
    const lattice_link link = buffers.results[i];
    const bool leaves_frame = i == 0 || buffers.results[i - 1].frame != link.frame;
    if (leaves_frame) buffers.frames[link.frame].traced = link.target;
  }
  if (is_leader()) self.job.num_results = count;
  return true;
}

DEVICE_INLINE void send_results(block &self, const host_results &host) {
  __syncthreads();
  const uint64_t count = self.job.num_results;
  if (is_leader()) self.choice = atomicAdd(host.taken, count);
  __syncthreads();
  if (self.choice + count > host.capacity) return;
  lattice_link *place = host.links + self.choice;
  const auto *words = reinterpret_cast<const uint32_t *>(in_global(self.job.buffers.results));
  for (uint32_t i = threadIdx.x; i < count * sizeof *place / sizeof *words; i += blockDim.x) {
    reinterpret_cast<uint32_t *>(place)[i] = words[i];
  }
  if (is_leader()) self.job.results_on_host = place;
}

#endif
