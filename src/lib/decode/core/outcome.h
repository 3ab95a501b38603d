/* The result of a beam search on either device: its links and statistics. */
#ifndef WEFT_DECODE_CORE_OUTCOME_H
#define WEFT_DECODE_CORE_OUTCOME_H

#include "decode/core/rule.h"

typedef struct {
  int64_t tokens;
  int64_t arcs;             /* looked at */
  int64_t clustered_frames; /* that several blocks of a GPU searched together */
  /* No path could read some frame, so the search ended before it. */
  bool is_stuck;
  /* Stuck, or no token is in a final state. All tokens then count as final, at no cost. */
  bool is_partial;
} search_stats;

typedef struct {
  const lattice_link *links;
  int64_t num_links;
  search_stats stats;
} search_outcome;

#endif
