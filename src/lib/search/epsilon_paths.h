/* What a search must know about a graph's paths of input epsilons. */
#ifndef WEFT_SEARCH_EPSILON_PATHS_H
#define WEFT_SEARCH_EPSILON_PATHS_H

#include "search/graph.h"

/* Refuses a cycle, and sets the graph's `epsilon_gain`. */
weft_status survey_epsilon_paths(weft_context *ctx, search_graph *graph);

#endif
