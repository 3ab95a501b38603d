/* The hash table of a frame's tokens, with a state's key and a cost rank in each slot. */
#ifndef WEFT_KERNELS_DECODE_TABLE_CUH
#define WEFT_KERNELS_DECODE_TABLE_CUH

#include "decode/group.cuh"

/* More count as a full table. No table has fewer slots. */
constexpr uint32_t MAX_PROBES = 48;
/* A warp reads this many slots at once, four in each lane. */
constexpr uint32_t WARP_SLOTS = 4 * WARP;

/* In shared memory if it fits. A cluster then deals the slots to its blocks as it does its warps,
 * so a pass over the table finds each slot in the block that reads it. */
struct token_table {
  uint32_t *keys;
  uint32_t *ranks;
  uint32_t slots; /* a multiple of 4 */
  bool is_dealt;

  /* Within the block that has the slot. */
  __device__ uint32_t index_of(uint32_t slot) const {
    if (!is_dealt) return slot;
    return (slot / WARP_SLOTS >> (31 - __clz(group_blocks()))) * WARP_SLOTS + slot % WARP_SLOTS;
  }

  __device__ uint32_t *word_at(uint32_t *words, uint32_t slot) const {
    if (!is_dealt) return words + slot;
    return in_block(words + index_of(slot), slot / WARP_SLOTS & (group_blocks() - 1));
  }

  __device__ uint32_t *key_at(uint32_t slot) const {
    return word_at(keys, slot);
  }

  __device__ uint32_t *rank_at(uint32_t slot) const {
    return word_at(ranks, slot);
  }
};

DEVICE_INLINE token_table table_at(uint32_t *words, uint32_t slots) {
  return {words, words + slots, slots, false};
}

DEVICE_INLINE uint32_t most_shared_slots(const block &self) {
  return IS_CLUSTER ? self.area_slots / WARP_SLOTS * WARP_SLOTS * group_blocks() : self.area_slots;
}

DEVICE_INLINE token_table shared_table(const block &self, uint32_t slots) {
  return {area, area + (IS_CLUSTER ? self.area_slots : slots), slots, IS_CLUSTER};
}

DEVICE_INLINE void store_words(uint32_t *to, const uint32_t (&words)[4]) {
  *reinterpret_cast<uint4 *>(to) = make_uint4(words[0], words[1], words[2], words[3]);
}

DEVICE_INLINE void clear_table(const token_table &table) {
  for (uint32_t first = 4 * group_thread(); first < table.slots; first += 4 * group_size()) {
    store_words(table.keys + table.index_of(first), {EMPTY, EMPTY, EMPTY, EMPTY});
    store_words(table.ranks + table.index_of(first), {EMPTY, EMPTY, EMPTY, EMPTY});
  }
}

struct slot_batch {
  uint32_t keys[4];
  uint32_t ranks[4];
};

/* Four slots from `first` on, which is 4 * group_thread() + a multiple of 4 * group_size(). They
 * are empty past the table's end. */
DEVICE_INLINE slot_batch load_slots(const token_table &table, uint32_t first) {
  uint4 keys = make_uint4(EMPTY, EMPTY, EMPTY, EMPTY);
  uint4 ranks = keys;
  if (first < table.slots) {
    keys = *reinterpret_cast<const uint4 *>(table.keys + table.index_of(first));
    ranks = *reinterpret_cast<const uint4 *>(table.ranks + table.index_of(first));
  }
  return {{keys.x, keys.y, keys.z, keys.w}, {ranks.x, ranks.y, ranks.z, ranks.w}};
}

/* The key's slot, or NO_TOKEN if the table is full. The probing is quadratic, since a warp waits
 * for the longest run among its lanes. */
DEVICE_INLINE uint32_t find_slot(block &self, const token_table &table, uint32_t key) {
  uint32_t slot = __umulhi(key * 0x9E3779B1U, table.slots);
#pragma unroll 1
  for (uint32_t step = 1; step <= MAX_PROBES; step++) {
    const uint32_t found = atomicCAS(table.key_at(slot), EMPTY, key);
    if (found == EMPTY || found == key) return slot;
    slot += step;
    slot = min(slot, slot - table.slots);
  }
  atomicOr(&counters(self).is_table_full, 1);
  return NO_TOKEN;
}

#endif
