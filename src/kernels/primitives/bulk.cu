/* The one file that instantiates CUB's device-wide algorithms, which are slow to compile. */
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "primitives/bulk.cuh"

namespace {

/* CUB is called twice: to size its scratch memory, and to work. */
template <typename Call>
weft_status call_cub(gpu_lane &lane, Call call) {
  size_t bytes = 0;
  CUDA_TRY(lane.error, call(nullptr, bytes));
  buffer<char> scratch;
  TRY(scratch.allocate(lane, static_cast<int64_t>(bytes) + 1));
  CUDA_TRY(lane.error, call(scratch.data(), bytes));
  return WEFT_OK;
}

}  // namespace

weft_status exclusive_sum(gpu_lane &lane, const buffer<int64_t> &values, int64_t count,
                          int64_t *total) {
  CUDA_TRY(lane.error, cudaMemsetAsync(values.data() + count, 0, sizeof(int64_t), lane.stream));
  TRY(call_cub(lane, [&](void *scratch, size_t &bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), count + 1, lane.stream);
  }));
  return values.download(total, count, 1);
}

weft_status sort_by_key(gpu_lane &lane, buffer<int32_t> &keys, buffer<int32_t> &values,
                        int64_t count, int32_t num_keys) {
  buffer<int32_t> sorted_keys;
  buffer<int32_t> sorted_values;
  TRY(sorted_keys.allocate(lane, count));
  TRY(sorted_values.allocate(lane, count));
  const int key_bits = 32 - __builtin_clz(num_keys | 1);
  TRY(call_cub(lane, [&](void *scratch, size_t &bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), sorted_keys.data(),
                                           values.data(), sorted_values.data(),
                                           static_cast<int32_t>(count), 0, key_bits, lane.stream);
  }));
  keys = std::move(sorted_keys);
  values = std::move(sorted_values);
  return WEFT_OK;
}

weft_status number_from_zero(gpu_lane &lane, buffer<int32_t> &values, int32_t count) {
  TRY(values.allocate(lane, count));
  return tabulate(lane, values.data(), count,
                  [] __device__(int64_t i) { return static_cast<int32_t>(i); });
}
