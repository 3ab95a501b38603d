/* Token expansion on the CPU (steps 1 and 2 of decode/core/rule.h): the active tokens' emitting
 * arcs become candidates. */
#include "decode/wfst/beam_steps.h"

enum { FETCHED_ARCS = 32, FETCH_STEPS = 8 };
/* So many arcs are read in the time of one binary search. */
enum { ARCS_PER_LOOKUP = 24 };
enum { LANES = 4, RUN_ARCS = 32, MAX_RUNS = 64 };

typedef float float_lanes __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t bit_lanes __attribute__((vector_size(sizeof(float_lanes))));

/* Up to RUN_ARCS arcs of a token, with a bit for each that is within the cutoff so far. */
typedef struct {
  const active_token *from;
  uint32_t first_arc;
  uint32_t survivors;
} arc_run;

float least_from_best_token(const beam_search *search) {
  const state_offsets *offsets = offsets_of(search, search->tokens.data[search->best_token].state);
  float least = INFINITY;
  for (uint32_t index = offsets[0].arc; index < offsets[1].arc; index++) {
    const weft_arc *arc = &search->arcs[index];
    least = MIN(least, candidate_cost(0, arc->cost, search->labels.by_label.data[arc->ilabel]));
  }
  return least;
}

/* A fixed number of places, evenly spread, needs no branch. The hardware prefetcher takes over on a
 * longer run of arcs. */
static inline void fetch_arcs(const weft_arc *arcs, active_token owner) {
  const size_t count = MIN(owner.end_arc - owner.first_arc, FETCHED_ARCS);
  const size_t step_bytes = (count - (count > 0)) * sizeof *arcs / FETCH_STEPS;
  const char *first = (const char *)(arcs + owner.first_arc);
#pragma GCC unroll 9
  for (size_t step = 0; step <= FETCH_STEPS; step++) {
    prefetch(first + step * step_bytes);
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

static inline candidate candidate_of(const beam_search *search, const active_token *from,
                                     uint32_t index) {
  const weft_arc *arc = &search->arcs[index];
  const float acoustic = search->labels.by_label.data[arc->ilabel];
  return (candidate){index, from->token, candidate_cost(from->above_best, arc->cost, acoustic),
                     arc->next, arc->ilabel};
}

/* This and take_runs append candidates, and lower `*least` to the cheapest. */
static weft_status look_up_arcs(beam_search *search, const active_token *from, float limit,
                                float *least) {
  TRY(VEC_RESERVE(memory_of(search), search->candidates, from->end_arc - from->first_arc));
  const weft_arc *arcs = search->arcs;
  const costed_label *live = search->labels.cheapest;
  candidate *found = search->candidates.data + search->candidates.count;
  for (; may_survive(search, *from, *live, limit); live++) {
    uint32_t arc = first_arc_from(arcs, *from, live->label);
    for (; arc < from->end_arc && arcs[arc].ilabel == live->label; arc++) {
      *found = candidate_of(search, from, arc);
      *least = MIN(*least, found->cost);
      found += found->cost <= limit;
    }
  }
  search->candidates.count = found - search->candidates.data;
  return WEFT_OK;
}

/* One loop for all runs, since the number of survivors in each could not be predicted. */
static weft_status take_runs(beam_search *search, arc_run *run, const arc_run *end, float *least) {
  TRY(VEC_RESERVE(memory_of(search), search->candidates, (end - run) * RUN_ARCS));
  candidate *found = search->candidates.data + search->candidates.count;
  float lowest = *least;
  while (run < end) {
    const candidate item =
        candidate_of(search, run->from, run->first_arc + __builtin_ctz(run->survivors));
    run->survivors &= run->survivors - 1;
    run += run->survivors == 0;
    lowest = MIN(lowest, item.cost);
    *found++ = item;
  }
  search->candidates.count = found - search->candidates.data;
  *least = lowest;
  return WEFT_OK;
}

/* A bit for each of `count` arcs whose candidate_cost() is at most `limit`. Reads whole groups of
 * LANES arcs. */
static inline uint32_t test_arcs(const weft_arc *arcs, uint32_t count, const float *costs,
                                 float above_best, float limit) {
  bit_lanes survivors = {0};
  bit_lanes bits = {1, 2, 4, 8};
  for (const weft_arc *arc = arcs; arc < arcs + count; arc += LANES, bits <<= LANES) {
    const float_lanes graph = {arc[0].cost, arc[1].cost, arc[2].cost, arc[3].cost};
    const float_lanes acoustic = {costs[arc[0].ilabel], costs[arc[1].ilabel], costs[arc[2].ilabel],
                                  costs[arc[3].ilabel]};
    survivors |= bits & (bit_lanes)((above_best + graph) + acoustic <= limit);
  }
  return (survivors[0] | survivors[1] | survivors[2] | survivors[3]) &
         UINT32_MAX >> (RUN_ARCS - count);
}

static inline arc_run read_run(const beam_search *search, const active_token *from, int64_t first,
                               float limit) {
  const uint32_t count = (uint32_t)MIN(from->end_arc - first, RUN_ARCS);
  const weft_arc *arcs = search->arcs + first;
  weft_arc padded[RUN_ARCS + LANES];
  if (first + count + LANES > search->num_arcs) {
    memset(padded + count, 0, LANES * sizeof *arcs);
    arcs = memcpy(padded, arcs, count * sizeof *arcs);
  }
  return (arc_run){from, (uint32_t)first,
                   test_arcs(arcs, count, search->labels.by_label.data, from->above_best, limit)};
}

weft_status gather_candidates(beam_search *search, float width, float *least_known) {
  const active_token *end = search->active.data + search->active.count;
  arc_run runs[MAX_RUNS];
  arc_run *run = runs;
  float least = *least_known;
  search->candidates.count = 0;
  TRY(VEC_RESERVE(memory_of(search), search->candidates, 1));
  for (const active_token *from = search->active.data; from < end; from++) {
    fetch_arcs(search->arcs, from[LOOK_AHEAD]);
    const float limit = frame_cutoff(least, width);
    if (has_few_live_labels(search, *from, limit)) {
      TRY(look_up_arcs(search, from, limit, &least));
      continue;
    }
    for (int64_t first = from->first_arc; first < from->end_arc; first += RUN_ARCS) {
      *run = read_run(search, from, first, limit);
      run += run->survivors != 0;
      if (run < runs + MAX_RUNS) continue;
      TRY(take_runs(search, runs, run, &least));
      run = runs;
    }
  }
  TRY(take_runs(search, runs, run, &least));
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
