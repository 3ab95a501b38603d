/* Topological order, by Kahn's algorithm (1962). Linear time. */
#ifndef WEFT_ALGO_TOPSORT_H
#define WEFT_ALGO_TOPSORT_H

#include "fsa/fsa.h"

/* Lists all states so that every arc leads to a later one; the states of a top-sorted FSA keep
 * their order. `*order` is NULL if there is a cycle. */
weft_status find_topological_order(arena *memory, const weft_fsa *fsa, int32_t **order);

#endif
