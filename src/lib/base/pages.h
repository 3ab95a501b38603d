/* Getting fresh memory from the kernel on all threads. Threads that fill a new array side by side
 * first touch each huge page together, and every one of them then waits while it is cleared. */
#ifndef WEFT_BASE_PAGES_H
#define WEFT_BASE_PAGES_H

#include "base/memory.h"

/* Deals the pages of a large range out to the threads. Changes no byte. */
void fault_in(weft_context *ctx, void *begin, int64_t bytes);

/* VEC_RESERVE for elements that a parallel loop is about to write. It may reserve a little more. */
#define VEC_RESERVE_SHARED(memory, vec, extra)                                     \
  vec_reserve_shared((memory), &(vec).data, &(vec).capacity, (vec).count, (extra), \
                     sizeof *(vec).data)

weft_status vec_reserve_shared(arena *memory, void *data, int64_t *capacity, int64_t count,
                               int64_t extra, size_t size);

#endif
