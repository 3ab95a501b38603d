/* The shared memory and helpers of a thread block of the search. Functions that take a `block` are
 * called by all of its threads, and return the same value in each. */
#ifndef WEFT_KERNELS_DECODE_BLOCK_CUH
#define WEFT_KERNELS_DECODE_BLOCK_CUH

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <cub/util_type.cuh>

#include "decode/channel.cuh"

#define DEVICE_INLINE static __device__ __forceinline__

namespace cg = cooperative_groups;

/* A block has this many threads, or half as many so that two share a multiprocessor. */
constexpr uint32_t MAX_THREADS = 1024;
constexpr uint32_t BINS = MAX_THREADS;
constexpr uint32_t WARP = 32;
/* Loads that a thread has in flight: the search waits on memory far more than it computes. */
constexpr uint32_t BATCH = 4;
/* What one prefetch brings. */
constexpr uint32_t LINE_BYTES = 64;
/* An empty slot has this as its key and as its cost rank. */
constexpr uint32_t EMPTY = UINT32_MAX;

using cuda_u64 = unsigned long long;

/* Changed by atomics, and reset for each frame. */
struct frame_counters {
  uint32_t least = EMPTY; /* rank of the least candidate */
  uint32_t candidates = 0;
  uint32_t candidates_needed = 0; /* if epsilons overflow, since that count may then wrap */
  uint32_t is_table_full = 0;
  uint32_t best = EMPTY;   /* rank of the best token */
  uint32_t ending = EMPTY; /* rank of the least cost + final cost */
  uint32_t best_key = EMPTY;
  uint32_t tokens = 0;
  uint32_t within = 0;
  uint32_t last = 0; /* rank of the costliest token that is expanded */
  uint32_t links = 0;
  uint32_t epsilon_links = 0;
  uint32_t epsilon_arcs = 0;
  uint32_t active_arcs = 0;
  uint32_t best_slot = 0;
  uint32_t best_first_arc = 0;
  uint32_t best_arcs = 0;
  uint32_t is_late = 0;  /* the launch has had its time */
  uint32_t gathered = 0; /* keys of the last bin of a selection */
  cuda_u64 active = 0;   /* active tokens << 32 | their quads */
};

struct block {
  channel_job job;
  search_settings settings;
  uint32_t area_slots; /* the dynamic shared memory has two words for each */
  float width;         /* the current frame's beam, or less as in decode/core/narrowing_rule.h */
  long long deadline;
  frame_counters now;
  /* These three serve a cluster; see decode/group.cuh. */
  frame_counters *shared_counters;
  frame_counters both_counters[2];
  uint32_t turn;
  uint32_t cursor;
  uint32_t in_bin;
  cuda_u64 choice;
  union {
    uint32_t bins[BINS];
    uint64_t gathered[BINS / 2];
  };
  uint32_t warp_sums[MAX_THREADS / WARP];
};

/* Dynamic shared memory. It holds in turn the active tokens with the row of scores, the hash table,
 * and the extra costs. */
extern __shared__ __align__(16) uint32_t area[];

/* Functions that are not inlined call this rather than take a reference, so that the compiler still
 * knows the memory to be shared. */
DEVICE_INLINE block &shared_block() {
  __shared__ cub::Uninitialized<block> storage;
  return storage.Alias();
}

DEVICE_INLINE cg::thread_block_tile<WARP> this_warp() {
  return cg::tiled_partition<WARP>(cg::this_thread_block());
}

DEVICE_INLINE bool is_leader() {
  return threadIdx.x == 0;
}

DEVICE_INLINE uint32_t lane_index() {
  return threadIdx.x % WARP;
}

DEVICE_INLINE uint32_t lanes_below(uint32_t mask) {
  return __popc(mask & ((1U << lane_index()) - 1));
}

/* The job's pointers are read from shared memory, so the compiler must be told that they point to
 * global memory. */
template <typename T>
DEVICE_INLINE T *in_global(T *pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

DEVICE_INLINE void prefetch(const void *address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/* Called by a whole warp: gives each item that wants one the next place in a list. Returns the end
 * of the places taken, or 0. */
template <uint32_t N>
DEVICE_INLINE uint32_t take_places(uint32_t *count, const bool (&wants)[N], uint32_t (&places)[N]) {
  uint32_t taken = 0;
#pragma unroll
  for (uint32_t i = 0; i < N; i++) {
    const uint32_t wanting = this_warp().ballot(wants[i]);
    places[i] = taken + lanes_below(wanting);
    taken += __popc(wanting);
  }
  if (taken == 0) return 0;
  const uint32_t first = this_warp().shfl(lane_index() == 0 ? atomicAdd(count, taken) : 0, 0);
#pragma unroll
  for (uint32_t i = 0; i < N; i++) {
    places[i] += first;
  }
  return first + taken;
}

DEVICE_INLINE void block_min(uint32_t *least, uint32_t value) {
  value = cg::reduce(this_warp(), value, cg::less<uint32_t>());
  if (lane_index() == 0) atomicMin(least, value);
}

DEVICE_INLINE void block_add(uint32_t *sum, uint32_t value) {
  value = cg::reduce(this_warp(), value, cg::plus<uint32_t>());
  if (lane_index() == 0) atomicAdd(sum, value);
}

/* `count` is a multiple of 4. */
DEVICE_INLINE void fill_words(uint32_t *words, uint32_t count, uint32_t value) {
  for (uint32_t i = threadIdx.x; i < count / 4; i += blockDim.x) {
    reinterpret_cast<uint4 *>(words)[i] = make_uint4(value, value, value, value);
  }
}

/* Of the frame that is being made. */
DEVICE_INLINE bool may_be_last_frame(const channel_job &job) {
  return job.rows_done + 1 >= job.rows && !job.is_continued;
}

/* Whether the buffer holds `count` items. If not, records the shortage for the host. */
DEVICE_INLINE bool has_room(block &self, channel_buffer buffer, uint64_t count) {
  if (count <= self.job.buffers.capacity[buffer]) return true;
  if (is_leader()) {
    self.job.short_buffer = buffer;
    self.job.needed = count;
  }
  return false;
}

#endif
