/* Asking for memory ahead of its use. */
#ifndef WEFT_BASE_PREFETCH_H
#define WEFT_BASE_PREFETCH_H

/* GCC takes a function that only prefetches for one without effect, and deletes the calls to it.
 * The empty statement prevents that. */
static inline void prefetch(const void *address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

#endif
