/* A decoding graph on the GPU. */
#ifndef WEFT_KERNELS_SEARCH_GRAPH_CUH
#define WEFT_KERNELS_SEARCH_GRAPH_CUH

#include "primitives/buffer.cuh"
#include "search/channel.cuh"

struct gpu_search_graph {
  device_graph view;
  buffer<uint32_t> offsets;
  buffer<weft_arc> arcs;
  buffer<float> finals;
  buffer<uint32_t> epsilon_offsets;
  buffer<epsilon_arc> epsilons;

  /* Ready for any stream when this returns. */
  weft_status upload(gpu_lane &lane, const search_graph_arrays &from);
  int64_t bytes() const;
};

#endif
