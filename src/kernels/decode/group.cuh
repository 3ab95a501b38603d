/* The group of threads that decodes one channel. It is a block, or a cluster of blocks in a file
 * that defines CLUSTERED.
 *
 * Each block of a cluster has its own copy of the job, and changes it as the others do. Atomics go
 * to the first block's counters, of which sync_group() gives each block a copy in `now`. Functions
 * that take a `block` are called by the whole group, unless they say that one block runs them. */
#ifndef WEFT_KERNELS_DECODE_GROUP_CUH
#define WEFT_KERNELS_DECODE_GROUP_CUH

#include "decode/block.cuh"

#ifdef CLUSTERED

constexpr bool IS_CLUSTER = true;

/* A power of 2. */
DEVICE_INLINE uint32_t group_blocks() {
  return cg::this_cluster().num_blocks();
}

DEVICE_INLINE uint32_t block_rank() {
  return cg::this_cluster().block_rank();
}

/* The same place in the shared memory of another block of the group. */
template <typename T>
DEVICE_INLINE T *in_block(T *own, uint32_t rank) {
  return cg::this_cluster().map_shared_rank(own, rank);
}

DEVICE_INLINE frame_counters &counters(block &self) {
  return *self.shared_counters;
}

/* Only waits until all threads have read what they need, and so spares a cluster a memory fence. */
DEVICE_INLINE void sync_reads() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" : : : "memory");
}

/* In CUDA's own barrier every warp makes a fence, where one for the block is enough. */
DEVICE_INLINE void sync_memory() {
  __syncthreads();
  if (threadIdx.x < WARP) asm volatile("fence.acq_rel.cluster;" : : : "memory");
  sync_reads();
}

/* A faster block may already be changing other counters than those that are read next. */
DEVICE_INLINE void sync_group(block &self) {
  sync_memory();
  if (threadIdx.x < sizeof self.now / sizeof(uint32_t)) {
    reinterpret_cast<uint32_t *>(&self.now)[threadIdx.x] =
        reinterpret_cast<const volatile uint32_t *>(self.shared_counters)[threadIdx.x];
  }
  __syncthreads();
}

#else

constexpr bool IS_CLUSTER = false;

DEVICE_INLINE uint32_t group_blocks() {
  return 1;
}

DEVICE_INLINE uint32_t block_rank() {
  return 0;
}

template <typename T>
DEVICE_INLINE T *in_block(T *own, uint32_t) {
  return own;
}

DEVICE_INLINE frame_counters &counters(block &self) {
  return self.now;
}

DEVICE_INLINE void sync_memory() {
  __syncthreads();
}

DEVICE_INLINE void sync_reads() {
  __syncthreads();
}

DEVICE_INLINE void sync_group(block &) {
  __syncthreads();
}

#endif

DEVICE_INLINE uint32_t group_size() {
  return group_blocks() * blockDim.x;
}

/* Consecutive warps lie in different blocks, so that even a short loop spreads over all. */
DEVICE_INLINE uint32_t group_thread() {
  if (!IS_CLUSTER) return threadIdx.x;
  return (threadIdx.x / WARP * group_blocks() + block_rank()) * WARP + lane_index();
}

/* Gives the group cleared counters. A cluster takes two sets in turn, since a slow block may still
 * be reading the old one. clear_spare_counters() follows, between two barriers of the group. */
DEVICE_INLINE void renew_counters(block &self) {
  if (!is_leader()) return;
  self.now = {};
  if (IS_CLUSTER) self.shared_counters = in_block(&self.both_counters[self.turn ^= 1], 0);
}

DEVICE_INLINE void clear_spare_counters(block &self) {
  if (IS_CLUSTER && is_leader()) self.both_counters[self.turn ^ 1] = {};
}

#endif
