/* Getting a large array's pages ahead of a parallel loop that fills it. */
#ifndef WEFT_BASE_PREFAULT_H
#define WEFT_BASE_PREFAULT_H

#include "base/error.h"

/* Threads that first write to one huge page together each clear a page for it, and all but one in
 * vain. Here each thread takes pages of its own. The contents are left undefined. */
void prefault(weft_context *ctx, void *array, int64_t bytes);

#endif
