#include "search/graph.cuh"

namespace {

constexpr int THREADS = 256;

__host__ __device__ uint32_t key_of_state(const uint32_t *epsilon_offsets, int32_t state) {
  return 2U * state + (epsilon_offsets[state + 1] > epsilon_offsets[state]);
}

struct conversion {
  int64_t num_offsets;
  int64_t num_arcs;
  int64_t num_epsilons;
  const int64_t *wide_offsets;
  const int32_t *label_map;
  const uint32_t *epsilon_offsets;
  uint32_t *offsets;
  weft_arc *arcs;
  epsilon_arc *epsilons;
};

__global__ void convert_graph(conversion work) {
  const int64_t index = static_cast<int64_t>(blockIdx.x) * THREADS + threadIdx.x;
  if (index < work.num_offsets) work.offsets[index] = work.wide_offsets[index];
  if (index < work.num_epsilons) {
    work.epsilons[index].next = key_of_state(work.epsilon_offsets, work.epsilons[index].next);
  }
  if (index >= work.num_arcs) return;
  weft_arc &arc = work.arcs[index];
  arc.ilabel = work.label_map && arc.ilabel > 0 ? work.label_map[arc.ilabel] : arc.ilabel - 1;
  arc.next = key_of_state(work.epsilon_offsets, arc.next);
}

template <typename T>
int64_t bytes_of(const buffer<T> &array) {
  return array.size() * static_cast<int64_t>(sizeof(T));
}

}  // namespace

weft_status gpu_search_graph::upload(gpu_lane &lane, const search_graph_arrays &from) {
  const int64_t states = from.num_states;
  buffer<int64_t> wide_offsets;
  buffer<int32_t> label_map;
  TRY(arcs.upload(lane, from.arcs, from.offsets[states]));
  TRY(finals.upload(lane, from.finals, states));
  TRY(epsilon_offsets.upload(lane, from.epsilon_offsets, states + 1));
  TRY(epsilons.upload(lane, from.epsilons, from.epsilon_offsets[states]));
  TRY(offsets.allocate(lane, states + 1));
  TRY(wide_offsets.upload(lane, from.offsets, states + 1));
  if (from.label_map && from.max_label > 0) {
    TRY(label_map.upload(lane, from.label_map, from.max_label + 1L));
  }
  const conversion work = {states + 1,          arcs.size(),      epsilons.size(),
                           wide_offsets.data(), label_map.data(), epsilon_offsets.data(),
                           offsets.data(),      arcs.data(),      epsilons.data()};
  const int64_t blocks = std::max(states, arcs.size()) / THREADS + 1;
  convert_graph<<<blocks, THREADS, 0, lane.stream>>>(work);
  view = {key_of_state(from.epsilon_offsets, from.start),
          offsets.data(),
          arcs.data(),
          finals.data(),
          epsilon_offsets.data(),
          epsilons.data()};
  return lane.wait();
}

int64_t gpu_search_graph::bytes() const {
  return bytes_of(offsets) + bytes_of(arcs) + bytes_of(finals) + bytes_of(epsilon_offsets) +
         bytes_of(epsilons);
}
