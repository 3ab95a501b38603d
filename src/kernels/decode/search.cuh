/* Token-passing beam search on the GPU: a group of threads decodes one channel, frame after frame,
 * without the host. This is compiled once for each kind of group. */
#ifndef WEFT_KERNELS_DECODE_SEARCH_CUH
#define WEFT_KERNELS_DECODE_SEARCH_CUH

#include "decode/core/narrowing_rule.h"
#include "decode/expand.cuh"
#include "decode/results.cuh"
#include "decode/select.cuh"
#include "decode/tokens.cuh"

namespace {

/* About 3 ms. Then the group returns, and the host refills the channels that have finished. */
constexpr long long TIME_SLICE_CYCLES = 6000000;
constexpr int AREA_UNIT = 128; /* bytes: 16 slots */
constexpr uint32_t SPARE_SLOTS = 512;
/* Epsilons can add several tokens for each candidate, most of all when no beam stops them. */
constexpr float FIRST_RATIO = 1.5F;
constexpr float FIRST_RATIO_WITHOUT_BEAM = 4;
constexpr float RATIO_DECAY = 0.875F;

enum frame_result { FRAME_DONE, FRAME_SHORT, FRAME_TABLE_FULL, FRAME_TOO_NARROW };

__device__ __forceinline__ void commit_frame(block &self, uint32_t slots, uint32_t first_epsilon,
                                             uint32_t emitted, float best) {
  channel_state &state = self.job.state;
  const frame_counters &now = self.now;
  if (block_rank() == 0) {
    self.job.buffers.frames[state.frames] = {state.links, first_epsilon, slots, NO_TOKEN};
  }
  state.frames++;
  state.stats.tokens += now.tokens;
  state.stats.clustered_frames += IS_CLUSTER;
  state.stats.arcs += static_cast<int64_t>(state.active_arcs) + now.epsilon_arcs;
  state.links += now.links + now.epsilon_links;
  state.active = static_cast<uint32_t>(now.active >> 32);
  state.active_quads = static_cast<uint32_t>(now.active);
  state.active_arcs = now.active_arcs;
  state.best_slot = now.best_slot;
  state.best_first_arc = now.best_first_arc;
  state.best_arcs = now.best_arcs;
  float &ratio = state.tokens_per_candidate[state.beam == INFINITY];
  if (state.frames > 1) ratio = fmaxf(__fdividef(now.tokens, emitted), RATIO_DECAY * ratio);
  state.slots = slots;
  state.peak_slots = MAX(state.peak_slots, slots);
  state.beam_before = state.beam;
  state.beam = next_beam(self.settings, now.tokens, now.within, float_from_rank(now.last) - best);
}

/* Of the frame that is being made. */
__device__ __forceinline__ bool ends_utterance(const channel_job &job) {
  return job.goal == GOAL_FINISH && job.has_last_row && job.rows_done + 1 == job.rows;
}

__device__ __forceinline__ float least_ending(block &self, const token_table &table) {
  float least = INFINITY;
  for (uint32_t slot = group_thread(); slot < table.slots; slot += group_size()) {
    const uint32_t key = *table.key_at(slot);
    if (key == EMPTY) continue;
    const float cost = float_from_rank(*table.rank_at(slot));
    least = fminf(least, cost + __ldg(&self.job.graph.finals[key / 2]));
  }
  block_min(&counters(self).ending, float_rank(least));
  sync_group(self);
  return float_from_rank(self.now.ending);
}

/* Says whether a narrowed frame must be made again, and if so sets its next width. */
__device__ __forceinline__ bool widen(block &self, const token_table &table, float best,
                                      uint64_t bound) {
  const decode_graph_view &graph = self.job.graph;
  const narrowed_frame frame = {self.width, float_from_rank(self.now.least), best,
                                float_from_rank(bound >> 32), self.now.tokens};
  const float width = ends_utterance(self.job)
                          ? last_width(self.settings, graph.epsilon_gain, graph.least_final, frame,
                                       least_ending(self, table))
                          : next_width(self.settings, graph.epsilon_gain, frame);
  if (width == frame.width) return false;
  sync_memory();
  if (is_leader()) self.width = width;
  return true;
}

/* Makes a frame's tokens and links from the first `emitted` candidates, and follows epsilons. */
__device__ __forceinline__ frame_result close_frame(block &self, const token_table &table,
                                                    uint32_t emitted, float cutoff,
                                                    uint32_t *saved) {
  const frame_counters &now = self.now;
  const uint32_t first_link = self.job.state.links;
  clear_table(table);
  clear_spare_counters(self);
  sync_memory();
  insert_candidates(self, table, emitted, cutoff);
  follow_epsilons(self, table, emitted, cutoff);
  if (!has_room(self, CANDIDATES, now.candidates_needed)) return FRAME_SHORT;
  if (now.is_table_full) return FRAME_TABLE_FULL;
  if (!has_room(self, LINKS, static_cast<uint64_t>(first_link) + now.candidates))
    return FRAME_SHORT;

  const uint32_t best_rank = MIN(now.least, now.best);
  const float best = float_from_rank(best_rank);
  const uint32_t limit = float_rank(frame_cutoff(best, self.settings.beam));
  settle_links<false>(self, table, 0, emitted, first_link, &counters(self).links);
  count_tokens(self, table, best_rank, limit);
  sync_group(self);
  const uint32_t first_epsilon = first_link + now.links;
  const uint32_t wanted = tokens_to_expand(self.settings, now.tokens, now.within);
  if (!has_room(self, ACTIVE, wanted)) return FRAME_SHORT;
  settle_links<true>(self, table, emitted, now.candidates, first_epsilon,
                     &counters(self).epsilon_links);

  uint64_t bound = token_key(wanted > now.within ? float_rank(cutoff) : limit, EMPTY);
  if (wanted != now.within && wanted != now.tokens) {
    const bool is_beyond = wanted > now.within;
    const uint64_t low = is_beyond ? token_key(limit, EMPTY) + 1 : token_key(best_rank, 0);
    bound = select_bound(self, table, low, bound, wanted - (is_beyond ? now.within : 0));
  }
  if (self.width < self.job.state.beam && widen(self, table, best, bound)) return FRAME_TOO_NARROW;
  list_active(self, table, bound, best, saved);
  if (group_thread() == 0 && clock64() > self.deadline) atomicOr(&counters(self).is_late, 1);
  sync_group(self);
  if (is_leader()) commit_frame(self, table.slots, first_epsilon, emitted, best);
  return FRAME_DONE;
}

__device__ __forceinline__ void follow_pruning(block &self) {
  channel_state &state = self.job.state;
  sync_memory();
  if (is_leader() && block_rank() > 0) {
    state.pruned_links = state.links = *in_block(&state.links, 0);
    state.pruned_frames = state.frames;
  }
  sync_memory();
}

/* Prunes the links when is_pruning_due says so, as on the CPU, or sooner if they would not fit. A
 * cluster waits until then, as all but one of its blocks idle meanwhile. */
__device__ __forceinline__ bool make_room_for_links(block &self, uint32_t emitted, float cutoff) {
  const channel_state &state = self.job.state;
  const uint64_t capacity = self.job.buffers.capacity[LINKS];
  const uint64_t expected = emitted + emitted / 2 + SPARE_SLOTS;
  const bool is_due = !IS_CLUSTER && is_pruning_due(state.links - state.pruned_links,
                                                    state.frames - state.pruned_frames);
  if (state.frames == state.pruned_frames || (!is_due && state.links + expected <= capacity)) {
    return true;
  }
  if (block_rank() == 0) prune_early(self, emitted, cutoff);
  if (IS_CLUSTER) follow_pruning(self);
  /* In a buffer that stays nearly full, every frame would prune. */
  return has_room(self, LINKS, state.links + state.links / 3 + expected);
}

/* Gathers the candidates: the link into the start token, or the arcs that read the next row. */
__device__ __forceinline__ void open_frame(block &self) {
  channel_job &job = self.job;
  __syncthreads();
  renew_counters(self);
  if (is_leader() && job.state.frames == 0) {
    job.state.tokens_per_candidate[0] = FIRST_RATIO;
    job.state.tokens_per_candidate[1] = FIRST_RATIO_WITHOUT_BEAM;
    self.width = job.state.beam = self.settings.beam;
  }
  if (group_thread() == 0 && job.state.frames == 0) {
    job.buffers.candidates[0] = {0, float_bits(0), NO_ARC, 0};
    counters(self).least = float_rank(0);
    counters(self).candidates = 1;
  }
  __syncthreads();
  gather_candidates(self, job.scores + static_cast<int64_t>(job.rows_done) * job.columns);
  sync_group(self);
}

/* The hash table's size. A higher load is accepted if it keeps the table in shared memory, or in
 * the current buffer. */
__device__ __forceinline__ uint64_t choose_slots(const block &self, uint64_t emitted,
                                                 uint64_t min_slots) {
  const channel_state &state = self.job.state;
  const float ratio = state.tokens_per_candidate[state.beam == INFINITY];
  const auto expected =
      static_cast<uint64_t>(fminf(ratio, FIRST_RATIO_WITHOUT_BEAM) * static_cast<float>(emitted));
  const uint64_t roomy = MAX((2 * expected + SPARE_SLOTS) & ~3ULL, min_slots);
  const uint64_t tight = MAX(expected + expected / 4, min_slots);
  if (tight <= most_shared_slots(self)) return MIN(roomy, most_shared_slots(self));
  const uint32_t capacity = self.job.buffers.capacity[SLOTS];
  return tight <= capacity ? MIN(roomy, capacity) : roomy;
}

__device__ __forceinline__ float choose_width(const block &self) {
  const channel_job &job = self.job;
  /* After a chunk's last frame, it is not known which of its tokens will matter. */
  const bool is_open = may_be_last_frame(job) && !ends_utterance(job);
  if (is_open || !is_worth_narrowing(job.state.beam, job.state.beam_before)) {
    return job.state.beam;
  }
  return first_width(self.settings, job.graph.epsilon_gain, job.state.beam_before,
                     job.state.active_arcs);
}

/* Returns false if a buffer is too small. Insertion overwrites the candidates, so they are gathered
 * again if the table or the width proves too small. */
__device__ __forceinline__ bool search_frame(block &self) {
  channel_job &job = self.job;
  const bool reads_row = job.state.frames > 0;
  if (!has_room(self, FRAMES, job.state.frames + 1)) return false;
  if (is_leader()) self.width = choose_width(self);
  for (uint64_t min_slots = 0;;) {
    open_frame(self);
    const uint32_t emitted = self.now.candidates;
    const float cutoff = frame_cutoff(float_from_rank(self.now.least), self.width);
    if (emitted == 0) {
      __syncthreads();
      if (is_leader()) job.state.stats.is_stuck = true;
      return true;
    }
    if (!has_room(self, CANDIDATES, emitted) || !make_room_for_links(self, emitted, cutoff)) {
      return false;
    }
    const uint64_t slots = choose_slots(self, emitted, min_slots);
    if (!has_room(self, SLOTS, slots)) return false;
    uint32_t *saved = in_global(job.buffers.table);
    const frame_result result =
        slots <= most_shared_slots(self)
            ? close_frame(self, shared_table(self, slots), emitted, cutoff, saved)
            : close_frame(self, table_at(saved, slots), emitted, cutoff, nullptr);
    if (result == FRAME_DONE && is_leader()) job.rows_done += reads_row;
    if (result == FRAME_DONE || result == FRAME_SHORT) return result == FRAME_DONE;
    if (result == FRAME_TABLE_FULL) min_slots = 2 * slots;
  }
}

/* Returns whether the utterance has no more to search. */
__device__ __forceinline__ bool search_rows(block &self) {
  const channel_job &job = self.job;
  bool is_late = false;
  while (job.state.frames == 0 || (job.rows_done < job.rows && !job.state.stats.is_stuck)) {
    if (is_late || !search_frame(self)) return false;
    is_late = self.now.is_late;
    __syncthreads();
  }
  return job.has_last_row || job.state.stats.is_stuck;
}

__device__ __forceinline__ void finish_job(block &self, const host_results &results) {
  channel_job &job = self.job;
  const bool is_done = job.goal == GOAL_FINISH ? export_lattice() : export_best_path();
  if (is_done) send_results(self, results);
  if (is_leader()) job.is_done = is_done;
}

__device__ __forceinline__ void copy_job(channel_job *to, const channel_job *from) {
  static_assert(sizeof(channel_job) <= MAX_THREADS / MAX_SHARING * sizeof(uint64_t));
  if (threadIdx.x >= sizeof(channel_job) / sizeof(uint64_t)) return;
  reinterpret_cast<uint64_t *>(to)[threadIdx.x] =
      reinterpret_cast<const uint64_t *>(from)[threadIdx.x];
}

__global__ void __launch_bounds__(MAX_THREADS, 1)
    search_channels(search_settings settings, host_results results, uint32_t area_slots,
                    channel_job *jobs) {
  block &self = shared_block();
  channel_job *job = &jobs[blockIdx.x / group_blocks()];
  copy_job(&self.job, job);
  if (is_leader()) {
    self.settings = settings;
    self.area_slots = area_slots;
    self.deadline = clock64() + TIME_SLICE_CYCLES;
    self.turn = 0;
    clear_spare_counters(self);
  }
  sync_memory();
  const bool has_ended = search_rows(self);
  /* No block may leave while another reads its shared memory. */
  sync_memory();
  if (block_rank() > 0) return;
  if (has_ended) finish_job(self, results);
  __syncthreads();
  copy_job(job, &self.job);
}

/* Rounded down, since on most cards this is all that a block can have, padding included. */
int area_bytes(const search_launch &launch, int sharing) {
  return (launch.shared_bytes / sharing - launch.fixed_bytes) / AREA_UNIT * AREA_UNIT;
}

weft_status grant_shared_memory(const search_launch &launch, gpu_error *error) {
  CUDA_TRY(error, cudaFuncSetAttribute(search_channels, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       area_bytes(launch, 1)));
  /* Blocks can share a multiprocessor only if their launches divide its memory alike. */
  CUDA_TRY(error,
           cudaFuncSetAttribute(search_channels, cudaFuncAttributePreferredSharedMemoryCarveout,
                                launch.carveout));
  return WEFT_OK;
}

}  // namespace

#endif
