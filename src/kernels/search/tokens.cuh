/* Step 3 of search/rule.h: candidates meet in a hash table, whose slots are the frame's tokens, and
 * input epsilons are followed round by round. */
#ifndef WEFT_KERNELS_SEARCH_TOKENS_CUH
#define WEFT_KERNELS_SEARCH_TOKENS_CUH

#include "search/block.cuh"

/* A longer run of taken slots counts as a full table. */
constexpr int MOST_PROBES = 96;
/* A state with more input epsilons is shared out over its warp. */
constexpr uint32_t FEW_EPSILONS = 8;

/* In shared memory if it fits. The number of slots is a multiple of 4. */
struct token_table {
  uint32_t *keys;
  uint32_t *ranks;
  uint32_t slots;
};

DEVICE_INLINE token_table table_at(uint32_t *words, uint32_t slots) {
  return {words, words + slots, slots};
}

/* The key's slot, or NO_TOKEN if the table is full. */
DEVICE_INLINE uint32_t reach(block &self, const token_table &table, uint32_t key, float cost) {
  uint32_t slot = __umulhi(key * 0x9E3779B1U, table.slots);
  for (int probes = 0;; probes++) {
    const uint32_t found = atomicCAS(&table.keys[slot], EMPTY, key);
    if (found == EMPTY || found == key) break;
    if (probes == MOST_PROBES) {
      atomicOr(&self.now.is_table_full, 1);
      return NO_TOKEN;
    }
    slot = slot + 1 == table.slots ? 0 : slot + 1;
  }
  const uint32_t rank = float_rank(cost);
  if (atomicMin(&table.ranks[slot], rank) > rank && key % 2 == 1) {
    self.job.buffers.queue[atomicAdd(&self.now.queued, 1)] = {slot, rank};
  }
  return slot;
}

DEVICE_INLINE void insert_candidates(block &self, const token_table &table, uint32_t count,
                                     float cutoff) {
  device_link *candidates = self.job.buffers.candidates;
  for (uint32_t first = threadIdx.x; first < count; first += BATCH * THREADS) {
    device_link batch[BATCH];
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      if (first + i * THREADS < count) batch[i] = candidates[first + i * THREADS];
    }
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      if (first + i * THREADS >= count) break;
      candidates[first + i * THREADS].target =
          batch[i].slack <= cutoff ? reach(self, table, batch[i].target, batch[i].slack) : NO_TOKEN;
    }
  }
}

/* As on the CPU, the candidate keeps its source's cost where the acoustic cost would be. */
DEVICE_INLINE void follow_epsilon(block &self, const token_table &table, improvement from,
                                  uint32_t index, float cutoff) {
  const channel_buffers &buffers = self.job.buffers;
  const epsilon_arc *arc = &self.job.graph.epsilons[index];
  const uint32_t number = __ldg(&arc->arc);
  const uint32_t key = __ldg(&arc->next);
  const float cost = float_from_rank(from.rank) + __ldg(&arc->cost);
  if (cost > cutoff) return;
  const uint32_t at = atomicAdd(&self.now.candidates, 1);
  if (at >= buffers.capacity[CANDIDATES]) return;
  buffers.candidates[at] = {from.slot, reach(self, table, key, cost), number, cost};
  buffers.candidate_acoustics[at] = float_from_rank(from.rank);
  /* Only a negative cost can beat the least candidate. */
  if (float_rank(cost) < self.now.least) atomicMin(&self.now.best, float_rank(cost));
}

/* Takes up to 32 improvements, one a lane. */
DEVICE_INLINE uint32_t follow_improvements(block &self, const token_table &table, uint32_t index,
                                           bool is_mine, float cutoff) {
  const uint32_t *offsets = self.job.graph.epsilon_offsets;
  improvement from = {};
  uint32_t first = 0;
  uint32_t count = 0;
  if (is_mine) from = self.job.buffers.queue[index];
  /* These atomics change nothing: they read words that other threads may be updating. */
  if (is_mine && atomicMin(&table.ranks[from.slot], from.rank) == from.rank) {
    const uint32_t state = atomicOr(&table.keys[from.slot], 0) / 2;
    first = __ldg(&offsets[state]);
    count = __ldg(&offsets[state + 1]) - first;
  }
  for (uint32_t i = 0; i < count && count <= FEW_EPSILONS; i++) {
    follow_epsilon(self, table, from, first + i, cutoff);
  }
  for (uint32_t lanes = this_warp().ballot(count > FEW_EPSILONS); lanes; lanes &= lanes - 1) {
    const uint32_t lane = __ffs(lanes) - 1;
    const improvement shared_from = this_warp().shfl(from, lane);
    const uint32_t shared_first = this_warp().shfl(first, lane);
    const uint32_t shared_count = this_warp().shfl(count, lane);
    for (uint64_t i = threadIdx.x % WARP; i < shared_count; i += WARP) {
      follow_epsilon(self, table, shared_from, shared_first + i, cutoff);
    }
  }
  return count;
}

/* Stops early if the table or the candidates run out of room. */
DEVICE_INLINE void follow_epsilons(block &self, const token_table &table, float cutoff) {
  const uint32_t lane = threadIdx.x % WARP;
  uint32_t visited = 0;
  for (uint32_t begin = 0;;) {
    __syncthreads();
    const uint32_t end = self.now.queued;
    const bool is_short =
        self.now.is_table_full || self.now.candidates > self.job.buffers.capacity[CANDIDATES];
    if (begin == end || is_short) break;
    __syncthreads();
    for (uint32_t first = begin + threadIdx.x - lane; first < end; first += THREADS) {
      visited += follow_improvements(self, table, first + lane, first + lane < end, cutoff);
    }
    begin = end;
  }
  block_add(&self.now.epsilon_arcs, visited);
}

/* Appends the candidates from `begin` up to `end` to the links, unless too slack or out of date. */
template <bool are_epsilons>
DEVICE_INLINE void settle_links(block &self, const token_table &table, uint32_t begin, uint32_t end,
                                uint32_t first_link, uint32_t *counter) {
  const channel_buffers &buffers = self.job.buffers;
#pragma unroll 2
  for (uint32_t i = begin + threadIdx.x; i < end; i += THREADS) {
    device_link link = buffers.candidates[i];
    const float acoustic = buffers.candidate_acoustics[i];
    if (link.target == NO_TOKEN) continue;
    if (are_epsilons && float_rank(acoustic) != table.ranks[link.source]) continue;
    link.slack -= float_from_rank(table.ranks[link.target]);
    if (link.slack > self.settings.lattice_beam) continue;
    const uint32_t at = first_link + atomicAdd(counter, 1);
    buffers.links[at] = link;
    buffers.link_acoustics[at] = are_epsilons ? 0 : acoustic;
  }
}

#endif
