/* The graph algorithms, one a file. device/graph_table.h says what they promise. */
#ifndef WEFT_KERNELS_ALGORITHMS_CUH
#define WEFT_KERNELS_ALGORITHMS_CUH

#include "graph.cuh"

weft_status sort_arcs(gpu_graph &graph, weft_side side);
/* In the order of arc_precedes. */
weft_status sort_arcs_wholly(gpu_graph &graph);
weft_status connect_graph(gpu_graph &graph);
weft_status remove_symbols(gpu_graph &graph, const weft_rmsymbols_options &options,
                           bool on_both_sides);
weft_status compose_graphs(gpu_graph &left, gpu_graph &right, gpu_graph &result);
weft_status determinize_graph(gpu_graph &graph, const gpu_determinization &task);
weft_status minimize_graph(gpu_graph &graph, bool is_log, float delta);

extern const gpu_graph_table graph_table;

#endif
