/* Histogram pruning (--max-active and --min-active): chooses the tokens that the next frame
 * expands, and lists them with a prefix sum of their quads of arcs. */
#ifndef WEFT_KERNELS_DECODE_SELECT_CUH
#define WEFT_KERNELS_DECODE_SELECT_CUH

#include "decode/table.cuh"

/* So few keys are compared with each other sooner than another histogram is made. */
constexpr uint32_t MAX_GATHERED = 128;
static_assert(MAX_GATHERED <= MAX_THREADS / MAX_SHARING);

DEVICE_INLINE void count_tokens(block &self, const token_table &table, uint32_t best,
                                uint32_t limit) {
  uint32_t tokens = 0;
  uint32_t within = 0;
  for (uint32_t first = 4 * group_thread(); first < table.slots; first += 4 * group_size()) {
    const slot_batch batch = load_slots(table, first);
#pragma unroll
    for (uint32_t i = 0; i < 4; i++) {
      tokens += batch.ranks[i] != EMPTY;
      within += batch.ranks[i] <= limit;
      if (batch.ranks[i] == best) atomicMin(&counters(self).best_key, batch.keys[i]);
    }
  }
  block_add(&counters(self).tokens, tokens);
  block_add(&counters(self).within, within);
}

DEVICE_INLINE uint32_t count_of_bin(block &self, uint32_t bin) {
  uint32_t count = 0;
#pragma unroll
  for (uint32_t rank = 0; rank < MAX_CLUSTER_BLOCKS; rank++) {
    if (rank < group_blocks()) count += *in_block(&self.bins[bin], rank);
  }
  return count;
}

/* Leaves in `choice` the bin that has the `wanted`th key, in `in_bin` its count, and in `cursor`
 * that key's rank in the bin, or 0 if it is the last. */
DEVICE_INLINE void choose_bin(block &self, uint32_t wanted) {
  const uint32_t share = BINS / blockDim.x;
  const uint32_t first = threadIdx.x * share;
  const uint32_t warp = threadIdx.x / WARP;
  static_assert(MAX_SHARING == 2);
  const uint32_t counts[] = {count_of_bin(self, first),
                             share > 1 ? count_of_bin(self, first + 1) : 0};
  const uint32_t own = counts[0] + counts[1];
  const uint32_t through_own = cg::inclusive_scan(this_warp(), own);
  if (lane_index() == WARP - 1) self.warp_sums[warp] = through_own;
  __syncthreads();
  const uint32_t of_warp = lane_index() < warp ? self.warp_sums[lane_index()] : 0;
  uint32_t before = cg::reduce(this_warp(), of_warp, cg::plus<uint32_t>()) + through_own - own;
#pragma unroll
  for (uint32_t i = 0; i < 2; i++) {
    const uint32_t count = counts[i];
    if (before < wanted && wanted <= before + count) {
      self.choice = first + i;
      self.in_bin = count;
      self.cursor = wanted == before + count ? 0 : wanted - before;
    }
    before += count;
  }
}

/* The `wanted`th of the `count` keys in [low, high]. */
DEVICE_INLINE uint64_t select_among_few(block &self, const token_table &table, uint64_t low,
                                        uint64_t high, uint32_t count, uint32_t wanted) {
  for (uint32_t first = 4 * group_thread(); first < table.slots; first += 4 * group_size()) {
    const slot_batch batch = load_slots(table, first);
#pragma unroll
    for (uint32_t i = 0; i < 4; i++) {
      const uint64_t key = token_key(batch.ranks[i], batch.keys[i]);
      if (key - low > high - low) continue;
      uint64_t *place = &self.gathered[atomicAdd(&counters(self).gathered, 1)];
      for (uint32_t rank = 0; rank < group_blocks(); rank++) {
        *in_block(place, rank) = key;
      }
    }
  }
  sync_memory();
  if (threadIdx.x < count) {
    const uint64_t own = self.gathered[threadIdx.x];
    uint32_t rank = 0;
    for (uint32_t i = 0; i < count; i++) {
      rank += self.gathered[i] <= own;
    }
    if (rank == wanted) self.choice = own;
  }
  __syncthreads();
  return self.choice;
}

/* Radix selection: returns a bound such that exactly `wanted` token keys are at most the bound.
 * Those keys lie in [low, high], which each histogram narrows to one of its bins. */
DEVICE_INLINE uint64_t select_bound(block &self, const token_table &table, uint64_t low,
                                    uint64_t high, uint32_t wanted) {
  const int bin_bits = 31 - __clz(BINS);
  for (;;) {
    const int shift = MAX(64 - __clzll(high - low) - bin_bits, 0);
    for (uint32_t bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
      self.bins[bin] = 0;
    }
    __syncthreads();
    for (uint32_t first = 4 * group_thread(); first < table.slots; first += 4 * group_size()) {
      const slot_batch batch = load_slots(table, first);
#pragma unroll
      for (uint32_t i = 0; i < 4; i++) {
        const uint64_t above_low = token_key(batch.ranks[i], batch.keys[i]) - low;
        if (above_low <= high - low) atomicAdd(&self.bins[above_low >> shift], 1);
      }
    }
    sync_memory();
    choose_bin(self, wanted);
    sync_memory();
    wanted = self.cursor;
    low += self.choice << shift;
    high = low + MIN(high - low, (1ULL << shift) - 1);
    if (wanted == 0) return high;
    const uint32_t count = self.in_bin;
    if (count <= MAX_GATHERED) return select_among_few(self, table, low, high, count, wanted);
  }
}

/* Appends the tokens within `bound` that have arcs to the active list. One atomic gives a warp both
 * its place in the list and the count of quads before it, so the two rise together. */
DEVICE_INLINE void list_batch(block &self, const slot_batch &batch, uint32_t first_slot,
                              uint64_t bound, float best) {
  const state_offsets *offsets = self.job.graph.offsets;
  uint32_t firsts[4];
  uint32_t ends[4];
  uint32_t last = 0;
#pragma unroll
  for (uint32_t i = 0; i < 4; i++) {
    const bool is_kept = token_key(batch.ranks[i], batch.keys[i]) <= bound;
    firsts[i] = is_kept ? __ldg(&offsets[batch.keys[i] / 2].arc) : 0;
    ends[i] = is_kept ? __ldg(&offsets[batch.keys[i] / 2 + 1].arc) : 0;
    last = is_kept ? MAX(last, batch.ranks[i]) : last;
  }
  last = cg::reduce(this_warp(), last, cg::greater<uint32_t>());
  if (last == 0) return;
  cuda_u64 sizes[4];
  cuda_u64 own = 0;
  uint32_t arcs = 0;
#pragma unroll
  for (uint32_t i = 0; i < 4; i++) {
    sizes[i] = ends[i] > firsts[i] ? 1ULL << 32 | ((ends[i] - 1) / QUAD - firsts[i] / QUAD + 1) : 0;
    own += sizes[i];
    arcs += ends[i] - firsts[i];
  }
  block_add(&counters(self).active_arcs, arcs);
  const cuda_u64 through_own = cg::inclusive_scan(this_warp(), own);
  cuda_u64 place = 0;
  if (lane_index() == WARP - 1) {
    place = atomicAdd(&counters(self).active, through_own);
    atomicMax(&counters(self).last, last);
  }
  place = this_warp().shfl(place, WARP - 1) + through_own - own;
#pragma unroll
  for (uint32_t i = 0; i < 4; i++) {
    if (batch.keys[i] == self.now.best_key) {
      atomicExch(&counters(self).best_slot, first_slot + i);
      atomicExch(&counters(self).best_first_arc, firsts[i]);
      atomicExch(&counters(self).best_arcs, ends[i] - firsts[i]);
    }
    if (ends[i] == firsts[i]) continue;
    in_global(self.job.buffers.active)[place >> 32] = {static_cast<uint32_t>(place), firsts[i],
                                                       first_slot + i, (ends[i] - 1) % QUAD,
                                                       float_from_rank(batch.ranks[i]) - best};
    place += sizes[i];
  }
}

/* Also copies the table to `saved` unless that is NULL. The search may get stuck after any frame,
 * but then it needs only the costs. */
DEVICE_INLINE void list_active(block &self, const token_table &table, uint64_t bound, float best,
                               uint32_t *saved) {
  const uint32_t lane = lane_index();
  const bool saves_keys = may_be_last_frame(self.job);
  for (uint32_t first = 4 * group_thread(); first - 4 * lane < table.slots;
       first += 4 * group_size()) {
    const slot_batch batch = load_slots(table, first);
    if (saved && first < table.slots) {
      if (saves_keys) store_words(saved + first, batch.keys);
      store_words(saved + table.slots + first, batch.ranks);
    }
    list_batch(self, batch, first, bound, best);
  }
}

#endif
