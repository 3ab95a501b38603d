/* The search with a block for each channel. */
#include "decode/search.cuh"

namespace {

/* The rest of a multiprocessor's on-chip memory is worth more as L1 cache. */
constexpr int MAX_SHARED_BYTES = 164 << 10;

}  // namespace

weft_status prepare_search_kernel(int device, search_launch *launch, gpu_error *error) {
  int available;
  int reserved;
  cudaFuncAttributes kernel;
  CUDA_TRY(error,
           cudaDeviceGetAttribute(&available, cudaDevAttrMaxSharedMemoryPerMultiprocessor, device));
  CUDA_TRY(error,
           cudaDeviceGetAttribute(&reserved, cudaDevAttrReservedSharedMemoryPerBlock, device));
  CUDA_TRY(error, cudaFuncGetAttributes(&kernel, search_channels));
  launch->shared_bytes = MIN(available, MAX_SHARED_BYTES);
  launch->carveout = 100 * launch->shared_bytes / available;
  launch->fixed_bytes = reserved + static_cast<int>(kernel.sharedSizeBytes);
  return grant_shared_memory(*launch, error);
}

void launch_search_kernel(const search_launch &launch, channel_job *jobs, int count, int sharing,
                          cudaStream_t stream) {
  const int bytes = area_bytes(launch, sharing);
  search_channels<<<count, MAX_THREADS / sharing, bytes, stream>>>(launch.settings, launch.results,
                                                                   bytes / 8, jobs);
}
