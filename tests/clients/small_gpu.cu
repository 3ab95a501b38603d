/* Makes any GPU answer the plug-in as a virtual T4 would: with 64 KB of shared memory, and without
 * memory pools or clusters. The linker's --wrap puts these functions between the plug-in and CUDA's
 * runtime. */
namespace {

constexpr int SHARED_BYTES = 64 << 10;

}  // namespace

extern "C" {

cudaError_t __real_cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int gpu);
cudaError_t __real_cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);

cudaError_t __wrap_cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int gpu) {
  switch (attribute) {
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor:
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
      *value = SHARED_BYTES;
      return cudaSuccess;
    case cudaDevAttrReservedSharedMemoryPerBlock:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrClusterLaunch:
      *value = 0;
      return cudaSuccess;
    default:
      return __real_cudaDeviceGetAttribute(value, attribute, gpu);
  }
}

/* A launch fails if it asks for more than is set here. */
cudaError_t __wrap_cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute,
                                        int value) {
  cudaFuncAttributes known;
  const cudaError_t code = cudaFuncGetAttributes(&known, kernel);
  if (code != cudaSuccess) return code;
  const bool is_too_much = attribute == cudaFuncAttributeMaxDynamicSharedMemorySize &&
                           value + known.sharedSizeBytes > SHARED_BYTES;
  return is_too_much ? cudaErrorInvalidValue
                     : __real_cudaFuncSetAttribute(kernel, attribute, value);
}

cudaError_t __wrap_cudaDeviceGetDefaultMemPool(cudaMemPool_t *, int) {
  return cudaErrorNotSupported;
}

cudaError_t __wrap_cudaMallocAsync(void **, size_t, cudaStream_t) {
  return cudaErrorNotSupported;
}
}
