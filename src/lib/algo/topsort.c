#include "algo/topsort.h"

weft_status find_topological_order(arena *memory, const weft_fsa *fsa, int32_t **order) {
  int32_t *listed;
  TRY(ALLOC(memory, listed, fsa->num_states));
  *order = listed;
  if (fsa->properties & WEFT_TOP_SORTED) {
    for (int32_t state = 0; state < fsa->num_states; state++) {
      listed[state] = state;
    }
    return WEFT_OK;
  }
  int64_t *unmet; /* by state: the entering arcs whose source is not yet done */
  TRY(ALLOC_ZERO(memory, unmet, fsa->num_states));
  for (int64_t arc = 0; arc < fsa->num_arcs; arc++) {
    unmet[fsa->arcs[arc].next]++;
  }
  int32_t count = 0;
  for (int32_t state = 0; state < fsa->num_states; state++) {
    if (unmet[state] == 0) listed[count++] = state;
  }
  for (int32_t done = 0; done < count; done++) {
    for (int64_t arc = fsa->offsets[listed[done]]; arc < fsa->offsets[listed[done] + 1]; arc++) {
      if (--unmet[fsa->arcs[arc].next] == 0) listed[count++] = fsa->arcs[arc].next;
    }
  }
  arena_drop(unmet);
  if (count == fsa->num_states) return WEFT_OK;
  arena_drop(listed);
  *order = NULL;
  return WEFT_OK;
}
