/* The search with a cluster of blocks for each channel, which needs sm_90. */
#define CLUSTERED
#include "decode/search.cuh"

namespace {

struct cluster_config {
  cudaLaunchAttribute cluster = {};
  cudaLaunchConfig_t launch = {};

  cluster_config(const search_launch &sizes, int count, int blocks, cudaStream_t stream) {
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(blocks), 1, 1};
    launch.gridDim = count * blocks;
    launch.blockDim = MAX_THREADS;
    launch.dynamicSmemBytes = area_bytes(sizes, 1);
    launch.stream = stream;
    launch.attrs = &cluster;
    launch.numAttrs = 1;
  }
};

}  // namespace

weft_status prepare_cluster_kernel(int device, search_launch *launch, gpu_error *error) {
  int has_clusters;
  CUDA_TRY(error, cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, device));
  if (!has_clusters) return WEFT_OK;
  TRY(grant_shared_memory(*launch, error));
  const cluster_config config(*launch, 1, MAX_CLUSTER_BLOCKS, nullptr);
  int clusters;
  CUDA_TRY(error, cudaOccupancyMaxActiveClusters(&clusters, search_channels, &config.launch));
  launch->clustered_blocks = clusters * MAX_CLUSTER_BLOCKS;
  return WEFT_OK;
}

void launch_cluster_kernel(const search_launch &launch, channel_job *jobs, int count, int blocks,
                           cudaStream_t stream) {
  const cluster_config config(launch, count, blocks, stream);
  cudaLaunchKernelEx(&config.launch, search_channels, launch.settings, launch.results,
                     config.launch.dynamicSmemBytes / 8, jobs);
}
