/* Hash functions, the same on every device. */
#ifndef WEFT_BASE_HASH_H
#define WEFT_BASE_HASH_H

#include "base/portable.h"

/* A bijection in which every input bit reaches every output bit (the SplitMix64 finalizer). */
SHARED_INLINE uint64_t hash_mix(uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9ULL;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EBULL;
  return value ^ (value >> 31);
}

/* Folds one more value into the hash of a sequence. */
SHARED_INLINE uint64_t hash_step(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return (hash ^ (hash >> 32)) + 1;
}

SHARED_INLINE uint64_t hash_bytes(const char *bytes, size_t length) {
  uint64_t hash = length;
  for (; length >= 8; bytes += 8, length -= 8) {
    uint64_t word;
    memcpy(&word, bytes, 8);
    hash = hash_step(hash, word);
  }
  uint64_t tail = 0;
  for (size_t i = 0; i < length; i++) {
    tail = tail << 8 | (uint8_t)bytes[i];
  }
  return hash_mix(hash_step(hash, tail));
}

#endif
