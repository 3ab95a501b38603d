/* Labels move away from the anchors: the final states, or else the start. Of an arc's two states,
 * the near one is on the anchors' side, and labels move to the far one. */
#include "algo/push_labels.h"

#include "algo/reverse.h"
#include "algo/select.h"

enum { UNSEEN = -1, EMPTY = 0 };

/* A string, as a list that shares its tail. */
typedef struct {
  int32_t label;
  int32_t tail;
  int32_t length;
  int32_t jump; /* further down the list, to skip in logarithmic time (Myers 1983) */
} cell;

typedef struct {
  int32_t string; /* the output of one path from the state to an anchor */
  int32_t loan;   /* how many of its labels move past the state */
} state_record;

typedef struct {
  const weft_fsa *fsa;
  bool to_final;
  entering_arcs entering;
  state_record *states;
  cell *cells; /* a state makes at most one */
  int32_t num_cells;
  int32_t *queue; /* a ring, in which no state stands twice */
  uint8_t *is_queued;
  int64_t taken;
  int64_t added;
} pusher;

typedef struct {
  int32_t state;
  int32_t label;
} neighbour;

static inline const int64_t *neighbour_offsets(const pusher *work, bool are_far) {
  return are_far == work->to_final ? work->fsa->offsets : work->entering.offsets;
}

static inline neighbour neighbour_at(const pusher *work, bool are_far, int64_t i) {
  const weft_arc *arcs = work->fsa->arcs;
  if (are_far == work->to_final) return (neighbour){arcs[i].next, arcs[i].olabel};
  return (neighbour){work->entering.sources[i], arcs[work->entering.arcs[i]].olabel};
}

static void lower_loan(pusher *work, int32_t state, int32_t loan) {
  if (loan >= work->states[state].loan) return;
  work->states[state].loan = loan;
  if (work->is_queued[state]) return;
  work->is_queued[state] = 1;
  work->queue[work->added++ % work->fsa->num_states] = state;
}

static int32_t take_state(pusher *work) {
  const int32_t state = work->queue[work->taken++ % work->fsa->num_states];
  work->is_queued[state] = 0;
  return state;
}

static int32_t prepend(pusher *work, int32_t label, int32_t tail) {
  if (label == WEFT_EPSILON) return tail;
  const cell *cells = work->cells;
  const cell first = cells[tail];
  const cell second = cells[first.jump];
  const bool doubles = first.length - second.length == second.length - cells[second.jump].length;
  work->cells[work->num_cells] =
      (cell){label, tail, first.length + 1, doubles ? second.jump : tail};
  return work->num_cells++;
}

static int32_t label_at(const cell *cells, int32_t string, int32_t position) {
  const int32_t length = cells[string].length - position;
  while (cells[string].length > length) {
    const int32_t jump = cells[string].jump;
    string = cells[jump].length >= length ? jump : cells[string].tail;
  }
  return cells[string].label;
}

/* How much of the far state's loan the arc can pay, from its own label and the near state's loan.
 */
static int32_t common_loan(const cell *cells, state_record far, int32_t label, state_record near) {
  const int32_t most = LESSER(far.loan, near.loan + (label != WEFT_EPSILON));
  int32_t common = 0;
  if (label != WEFT_EPSILON) {
    if (cells[far.string].label != label) return 0;
    far.string = cells[far.string].tail;
    common = 1;
  }
  for (; common < most && far.string != near.string; common++) {
    if (cells[far.string].label != cells[near.string].label) return common;
    far.string = cells[far.string].tail;
    near.string = cells[near.string].tail;
  }
  return most;
}

static void limit_far_states(pusher *work, int32_t state) {
  const int64_t *offsets = neighbour_offsets(work, true);
  for (int64_t i = offsets[state]; i < offsets[state + 1]; i++) {
    const neighbour far = neighbour_at(work, true, i);
    const state_record near = work->states[state];
    state_record *record = &work->states[far.state];
    if (record->string == UNSEEN) record->string = prepend(work, far.label, near.string);
    lower_loan(work, far.state, common_loan(work->cells, *record, far.label, near));
  }
}

/* An arc writes its own label and the near state's loan, less the far state's. */
static void limit_near_states(pusher *work, int32_t state) {
  const int64_t *offsets = neighbour_offsets(work, false);
  for (int64_t i = offsets[state]; i < offsets[state + 1]; i++) {
    const neighbour near = neighbour_at(work, false, i);
    lower_loan(work, near.state, work->states[state].loan + (near.label == WEFT_EPSILON));
  }
}

static void find_loans(pusher *work) {
  const weft_fsa *fsa = work->fsa;
  for (int32_t state = 0; state < fsa->num_states; state++) {
    const bool is_anchor = work->to_final ? state == fsa->start : fsa->finals[state] != INFINITY;
    work->states[state] = (state_record){is_anchor ? EMPTY : UNSEEN, INT32_MAX};
    if (is_anchor) lower_loan(work, state, 0);
  }
  while (work->taken < work->added) {
    limit_far_states(work, take_state(work));
  }
  for (int32_t state = 0; state < fsa->num_states; state++) {
    const bool is_end = work->to_final ? fsa->finals[state] != INFINITY : state == fsa->start;
    if (is_end) lower_loan(work, state, 0);
    limit_near_states(work, state);
  }
  while (work->taken < work->added) {
    const int32_t state = take_state(work);
    limit_near_states(work, state);
    limit_far_states(work, state);
  }
}

static int32_t new_label(const pusher *work, int32_t source, weft_arc arc) {
  const state_record near = work->states[work->to_final ? source : arc.next];
  const int32_t lent = work->states[work->to_final ? arc.next : source].loan;
  const int32_t position = lent - (arc.olabel != WEFT_EPSILON);
  if (position < 0) return arc.olabel;
  return position < near.loan ? label_at(work->cells, near.string, position) : WEFT_EPSILON;
}

static weft_status list_entering_arcs(arena *memory, pusher *work) {
  uint8_t *all;
  TRY(ALLOC(memory, all, work->fsa->num_states));
  memset(all, 1, work->fsa->num_states);
  return find_entering_arcs(memory, work->fsa, all, &work->entering);
}

weft_status algo_push_labels(weft_context *ctx, const weft_fsa *in, bool to_final, weft_fsa **out) {
  SCRATCH(memory, ctx);
  SCRATCH(search, ctx);
  pusher work = {.fsa = in, .to_final = to_final, .num_cells = EMPTY + 1};
  TRY(ALLOC(&memory, work.states, in->num_states));
  TRY(ALLOC_ZERO(&memory, work.cells, (int64_t)in->num_states + 1));
  TRY(ALLOC(&search, work.queue, in->num_states));
  TRY(ALLOC_ZERO(&search, work.is_queued, in->num_states));
  TRY(list_entering_arcs(&search, &work));
  find_loans(&work);
  arena_free(&search);
  OWNED weft_fsa *result = NULL;
  TRY(select_all(ctx, in, &result));
  for (int32_t state = 0; state < in->num_states; state++) {
    for (int64_t i = in->offsets[state]; i < in->offsets[state + 1]; i++) {
      result->arcs[i].olabel = new_label(&work, state, in->arcs[i]);
    }
  }
  TRY(fsa_finish(ctx, result));
  *out = weft_retain(result);
  return WEFT_OK;
}
