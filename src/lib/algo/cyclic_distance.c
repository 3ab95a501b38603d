#include "algo/cyclic_distance.h"

#include "algo/candidates.h"
#include "base/context.h"

enum { TURNS_PER_REPORT = 1 << 16 };
/* The relative gain below which a cycle of cost 0 could seem negative through rounding. */
#define ROUNDING 1e-14

typedef struct {
  int32_t parent; /* the state whose arc gave the distance */
  uint32_t round; /* the last in which it had its turn */
} state_record;

typedef struct {
  const distance_plan *plan;
  const entering_arcs *entering;
  arena *memory;
  double *distances;
  int64_t *last_arcs;
  state_record *records;
  candidate_heap heap; /* a candidate whose state has improved since is skipped */
  VEC(candidate) deferred;
  uint32_t round;
  int64_t turns;
} search;

static weft_status take_turn(search *work, candidate from) {
  const weft_fsa *fsa = work->plan->fsa;
  const entering_arcs *entering = work->entering;
  const int64_t *offsets = entering ? entering->offsets : fsa->offsets;
  work->records[from.state].round = work->round;
  for (int64_t i = offsets[from.state]; i < offsets[from.state + 1]; i++) {
    const int64_t arc = entering ? entering->arcs[i] : i;
    const candidate to = {from.distance + planned_arc_cost(work->plan, arc),
                          entering ? entering->sources[i] : fsa->arcs[i].next};
    const double gain = work->distances[to.state] - to.distance;
    if (!(gain > 0) || !work->plan->useful[to.state]) continue;
    state_record *record = &work->records[to.state];
    if (record->round > 0 && gain < ROUNDING * (1 + fabs(from.distance))) continue;
    work->distances[to.state] = to.distance;
    record->parent = from.state;
    if (work->last_arcs) work->last_arcs[to.state] = arc;
    TRY(record->round == work->round ? VEC_PUSH(work->memory, work->deferred, to)
                                     : heap_push(work->memory, &work->heap, to));
  }
  if (++work->turns % TURNS_PER_REPORT == 0) {
    report_progress(work->memory->ctx, "states searched", work->turns, 0);
  }
  return WEFT_OK;
}

static weft_status name_cycle(const search *work, int32_t member) {
  int32_t lowest = member;
  int64_t length = 1;
  for (int32_t state = work->records[member].parent; state != member; length++) {
    lowest = LESSER(lowest, state);
    state = work->records[state].parent;
  }
  if (work->plan->on_negative_cycle) *work->plan->on_negative_cycle = lowest;
  return FAIL(work->memory->ctx, WEFT_ERROR_INPUT,
              "state %d lies on a cycle of negative cost (%" PRId64 " arc%s), so no path is best",
              lowest, length, length == 1 ? "" : "s");
}

static weft_status refuse_parent_cycle(const search *work) {
  const int32_t num_states = work->plan->fsa->num_states;
  SCRATCH(memory, work->memory->ctx);
  int32_t *walks; /* by state: 1 + the state from which the first walk to meet it began */
  TRY(ALLOC_ZERO(&memory, walks, num_states));
  for (int32_t first = 0; first < num_states; first++) {
    int32_t state = first;
    for (; state != WEFT_NO_STATE && walks[state] == 0; state = work->records[state].parent) {
      walks[state] = first + 1;
    }
    if (state != WEFT_NO_STATE && walks[state] == first + 1) return name_cycle(work, state);
  }
  return WEFT_OK;
}

static weft_status run_round(search *work) {
  work->round++;
  while (work->deferred.count > 0) {
    TRY(heap_push(work->memory, &work->heap, work->deferred.data[--work->deferred.count]));
  }
  while (work->heap.count > 0) {
    const candidate next = heap_pop(&work->heap);
    if (next.distance == work->distances[next.state]) TRY(take_turn(work, next));
  }
  return WEFT_OK;
}

weft_status settle_distances(const distance_plan *plan, const entering_arcs *entering,
                             double *distances, int64_t *last_arcs) {
  const int32_t num_states = plan->fsa->num_states;
  SCRATCH(memory, plan->memory->ctx);
  search work = {.plan = plan,
                 .entering = entering,
                 .memory = &memory,
                 .distances = distances,
                 .last_arcs = last_arcs};
  TRY(ALLOC(&memory, work.records, num_states));
  for (int32_t state = 0; state < num_states; state++) {
    work.records[state] = (state_record){WEFT_NO_STATE, 0};
    if (!plan->useful[state] || distances[state] == INFINITY) continue;
    TRY(heap_push(&memory, &work.heap, (candidate){distances[state], state}));
  }
  /* Looking for a cycle takes a pass over the states, so as many turns must pay for it. */
  int64_t next_look = 0;
  do {
    TRY(run_round(&work));
    if (work.round == 1 && work.deferred.count == 0) break;
    if (work.turns < next_look && work.deferred.count > 0) continue;
    TRY(refuse_parent_cycle(&work));
    next_look = work.turns + num_states;
  } while (work.deferred.count > 0);
  return WEFT_OK;
}
