#include "algo/epsilon_order.h"

enum { FINISHED = INT32_MAX };

typedef struct {
  int32_t state;
  int32_t position; /* on the stack of open states, from 1 */
  int64_t arc;
} frame;

typedef struct {
  arena *memory;
  const weft_fsa *fsa;
  int32_t *ranks;
  int32_t *lowest; /* the lowest open position that a state reaches; 0 before its visit */
  VEC(int32_t) open;
  VEC(frame) frames;
  int32_t components;
  bool has_cycle;
} search;

/* Moves the frame to its next epsilon arc, if there is one. */
static bool find_epsilon(const weft_fsa *fsa, frame *at) {
  const int64_t end = fsa->offsets[at->state + 1];
  while (at->arc < end && fsa->arcs[at->arc].ilabel != WEFT_EPSILON) {
    at->arc++;
  }
  return at->arc < end;
}

static weft_status enter(search *work, int32_t state) {
  frame entered = {state, (int32_t)work->open.count + 1, work->fsa->offsets[state]};
  work->lowest[state] = FINISHED;
  if (!find_epsilon(work->fsa, &entered)) return WEFT_OK;
  work->lowest[state] = entered.position;
  TRY(VEC_PUSH(work->memory, work->open, state));
  return VEC_PUSH(work->memory, work->frames, entered);
}

static void leave(search *work) {
  const frame left = work->frames.data[--work->frames.count];
  if (work->lowest[left.state] < left.position) return;
  work->components++;
  while (work->open.count >= left.position) {
    const int32_t member = work->open.data[--work->open.count];
    work->ranks[member] = work->components;
    work->lowest[member] = FINISHED;
  }
}

static weft_status search_from(search *work, int32_t root) {
  TRY(enter(work, root));
  while (work->frames.count > 0) {
    frame *top = &work->frames.data[work->frames.count - 1];
    if (!find_epsilon(work->fsa, top)) {
      leave(work);
      continue;
    }
    const int32_t next = work->fsa->arcs[top->arc].next;
    if (work->lowest[next] == 0) {
      TRY(enter(work, next));
      continue;
    }
    work->has_cycle |= work->lowest[next] != FINISHED;
    work->lowest[top->state] = LESSER(work->lowest[top->state], work->lowest[next]);
    top->arc++;
  }
  return WEFT_OK;
}

weft_status rank_epsilons(arena *memory, const weft_fsa *fsa, int32_t **ranks, bool *has_cycle) {
  SCRATCH(scratch, memory->ctx);
  search work = {.memory = &scratch, .fsa = fsa};
  TRY(ALLOC_ZERO(memory, work.ranks, fsa->num_states));
  TRY(ALLOC_ZERO(&scratch, work.lowest, fsa->num_states));
  for (int32_t state = 0; state < fsa->num_states; state++) {
    if (work.lowest[state] == 0) TRY(search_from(&work, state));
  }
  *ranks = work.ranks;
  *has_cycle = work.has_cycle;
  return WEFT_OK;
}
