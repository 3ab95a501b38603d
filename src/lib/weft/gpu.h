/* The GPUs behind a context. They are reached through libweft-cuda.so, which lies beside libweft or
 * on the loader's path, and is opened when first needed. */
#ifndef WEFT_GPU_H
#define WEFT_GPU_H

#include "core.h"

/* Set `size` before the call. */
typedef struct {
  size_t size;
  char name[256];
  int32_t architecture; /* 90 for sm_90 */
  int64_t memory_bytes;
} weft_gpu_info;

/* Fails, with the cause, if there is none. */
WEFT_API weft_status weft_gpu_count(weft_context *ctx, int *count);
WEFT_API weft_status weft_gpu_describe(weft_context *ctx, int index, weft_gpu_info *info);
/* Fails unless the GPUs that the context names exist. */
WEFT_API weft_status weft_gpu_check(weft_context *ctx);
/* Starts the context's first GPU in the background, so that reading an input hides the wait. Fails
 * only where it is plain at once that there is none. */
WEFT_API weft_status weft_gpu_prepare(weft_context *ctx);
/* The name of a GPU that has done work for the context or its forks, or NULL. */
WEFT_API const char *weft_gpu_used(weft_context *ctx);

#endif
