/* Token expansion on the CPU (steps 1 and 2 of decode/core/rule.h): the active tokens' emitting
 * arcs become candidates. */
#include "decode/wfst/beam_steps.h"

enum { ARCS_PER_LINE = 4, FETCHED_ARCS = 48 };
/* So many arcs are read in the time of one binary search. */
enum { ARCS_PER_LOOKUP = 24 };

float least_from_best_token(const beam_search *search) {
  const state_offsets *offsets = offsets_of(search, search->tokens.data[search->best_token].state);
  float least = INFINITY;
  for (uint32_t index = offsets[0].arc; index < offsets[1].arc; index++) {
    const weft_arc *arc = &search->arcs[index];
    least = MIN(least, candidate_cost(0, arc->cost, search->labels.by_label.data[arc->ilabel]));
  }
  return least;
}

/* The hardware prefetcher takes over on a longer run of arcs. */
static inline void fetch_arcs(const weft_arc *arcs, active_token owner) {
  const uint32_t count = MIN(owner.end_arc - owner.first_arc, FETCHED_ARCS);
  const weft_arc *first = arcs + owner.first_arc;
  prefetch(first);
  prefetch(first + count - (count > 0));
  for (uint32_t i = ARCS_PER_LINE; i < count; i += ARCS_PER_LINE) {
    prefetch(first + i);
  }
}

/* Whether any arc of a wide state with that label may cost at most `limit`. */
static inline bool may_survive(const beam_search *search, active_token from, costed_label label,
                               float limit) {
  return candidate_cost(from.above_best, search->least_wide_cost, label.cost) <= limit;
}

static inline bool has_few_live_labels(const beam_search *search, active_token from, float limit) {
  const uint32_t count = from.end_arc - from.first_arc;
  if (count < WIDE_STATE || search->least_wide_cost == -INFINITY) return false;
  const uint32_t affordable = MIN(count / ARCS_PER_LOOKUP, MAX_CHEAPEST);
  return !may_survive(search, from, search->labels.cheapest[affordable], limit);
}

static inline uint32_t first_arc_from(const weft_arc *arcs, active_token from, int32_t label) {
  uint32_t first = from.first_arc;
  for (uint32_t count = from.end_arc - first; count > 1; count -= count / 2) {
    first += arcs[first + count / 2 - 1].ilabel < label ? count / 2 : 0;
  }
  return first + (arcs[first].ilabel < label);
}

/* Both append the token's candidates up to `limit` at `found`, return their end, and lower `*least`
 * to the cheapest. */
static inline candidate *look_up_arcs(const beam_search *search, active_token from, float limit,
                                      candidate *found, float *least) {
  const weft_arc *arcs = search->arcs;
  const costed_label *live = search->labels.cheapest;
  for (; may_survive(search, from, *live, limit); live++) {
    uint32_t arc = first_arc_from(arcs, from, live->label);
    for (; arc < from.end_arc && arcs[arc].ilabel == live->label; arc++) {
      *found =
          (candidate){arc, from.token, candidate_cost(from.above_best, arcs[arc].cost, live->cost)};
      *least = MIN(*least, found->cost);
      found += found->cost <= limit;
    }
  }
  return found;
}

static inline candidate *read_arcs(const beam_search *search, active_token from, float limit,
                                   candidate *found, float *least) {
  const weft_arc *arcs = search->arcs;
  const float *costs = search->labels.by_label.data;
  for (uint32_t arc = from.first_arc; arc < from.end_arc; arc++) {
    const float cost = candidate_cost(from.above_best, arcs[arc].cost, costs[arcs[arc].ilabel]);
    /* Stored without a branch, which would often be mispredicted. */
    *found = (candidate){arc, from.token, cost};
    found += cost <= limit;
    *least = MIN(*least, cost);
  }
  return found;
}

weft_status gather_candidates(beam_search *search, float width, float *least_known) {
  const active_token *active = search->active.data;
  float least = *least_known;
  search->candidates.count = 0;
  TRY(VEC_RESERVE(memory_of(search), search->candidates, 1));
  for (int64_t i = 0; i < search->active.count; i++) {
    fetch_arcs(search->arcs, active[i + LOOK_AHEAD]);
    const active_token from = active[i];
    const float limit = frame_cutoff(least, width);
    TRY(VEC_RESERVE(memory_of(search), search->candidates, from.end_arc - from.first_arc));
    candidate *end = search->candidates.data + search->candidates.count;
    end = has_few_live_labels(search, from, limit) ? look_up_arcs(search, from, limit, end, &least)
                                                   : read_arcs(search, from, limit, end, &least);
    search->candidates.count = end - search->candidates.data;
  }
  search->stats.arcs += search->active_arcs;
  *least_known = least;
  const float cutoff = frame_cutoff(least, width);
  candidate *found = search->candidates.data;
  int64_t count = 0;
  for (int64_t i = 0; i < search->candidates.count; i++) {
    const candidate item = found[i];
    found[count] = item;
    count += item.cost <= cutoff;
  }
  search->candidates.count = count;
  return WEFT_OK;
}
