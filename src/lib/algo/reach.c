/* Both directions sweep over the states in parallel while that pays: a sweep reads the arcs in
 * order and needs no reversed graph. Marks only move towards one fixed point, so it does not matter
 * which thread sees which first. A serial search finishes what sweeps would take too long over. */
#include "algo/reach.h"

#include "algo/reverse.h"
#include "base/threads.h"

enum { UNREACHED, USEFUL, REACHED, WAITING /* reached, with its arcs still to follow */ };
enum {
  STATES_PER_TASK = 1 << 13,
  WIDE_SHARE = 128, /* a frontier of 1 / WIDE_SHARE of the states is worth a sweep */
  SWEEP_BUDGET = 4  /* backward sweeps may read the FSA this many times over */
};

typedef struct {
  const weft_fsa *fsa;
  uint8_t *marks;
  atomic_int_fast64_t changed; /* states, in the current sweep */
  atomic_int_fast64_t effort;
  atomic_bool has_infinite_arc;
} search;

typedef VEC(int32_t) state_list;

static inline uint8_t mark_of(const uint8_t *marks, int64_t state) {
  return __atomic_load_n(&marks[state], __ATOMIC_RELAXED);
}

static inline void set_mark(uint8_t *marks, int64_t state, uint8_t mark) {
  __atomic_store_n(&marks[state], mark, __ATOMIC_RELAXED);
}

/* Appends the states that are new to `queue`, which has room, unless it is NULL. */
static inline void follow_arcs(search *work, int64_t state, state_list *queue) {
  uint8_t *marks = work->marks;
  set_mark(marks, state, REACHED);
  const weft_arc *end = work->fsa->arcs + work->fsa->offsets[state + 1];
  for (const weft_arc *arc = work->fsa->arcs + work->fsa->offsets[state]; arc < end; arc++) {
    if (arc->cost == INFINITY) {
      atomic_store_explicit(&work->has_infinite_arc, true, memory_order_relaxed);
    } else if (mark_of(marks, arc->next) == UNREACHED) {
      set_mark(marks, arc->next, WAITING);
      if (queue) queue->data[queue->count++] = arc->next;
    }
  }
}

static weft_status sweep_forward(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  search *work = data;
  int64_t changed = 0;
  for (int64_t state = begin; state < end; state++) {
    if (mark_of(work->marks, state) != WAITING) continue;
    follow_arcs(work, state, NULL);
    changed++;
  }
  atomic_fetch_add(&work->changed, changed);
  return WEFT_OK;
}

static void list_states(const search *work, uint8_t mark, state_list *list) {
  const uint8_t *end = work->marks + work->fsa->num_states;
  list->count = 0;
  for (const uint8_t *at = work->marks; (at = memchr(at, mark, end - at)) != NULL; at++) {
    list->data[list->count++] = (int32_t)(at - work->marks);
  }
}

static weft_status mark_reached(weft_context *ctx, search *work) {
  const weft_fsa *fsa = work->fsa;
  const int64_t wide = fsa->num_states / WIDE_SHARE + 1;
  SCRATCH(memory, ctx);
  state_list queue = {0};
  TRY(VEC_RESERVE(&memory, queue, fsa->num_states));
  work->marks[fsa->start] = WAITING;
  for (;;) {
    do {
      atomic_store(&work->changed, 0);
      TRY(parallel_for(ctx, fsa->num_states, STATES_PER_TASK, sweep_forward, work));
    } while (atomic_load(&work->changed) >= wide);
    list_states(work, WAITING, &queue);
    int64_t done = 0;
    while (done < queue.count && queue.count - done <= wide) {
      follow_arcs(work, queue.data[done++], &queue);
    }
    if (done == queue.count) return WEFT_OK;
  }
}

/* Goes from the last state to the first, because most arcs lead to higher states. */
static weft_status sweep_backward(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  search *work = data;
  const weft_fsa *fsa = work->fsa;
  uint8_t *marks = work->marks;
  int64_t changed = 0;
  int64_t effort = (end - begin) / 8;
  for (int64_t state = fsa->num_states - 1 - begin; state >= fsa->num_states - end; state--) {
    if (mark_of(marks, state) != REACHED) continue;
    bool is_useful = fsa->finals[state] != INFINITY;
    const weft_arc *first = fsa->arcs + fsa->offsets[state];
    for (const weft_arc *arc = fsa->arcs + fsa->offsets[state + 1]; arc > first && !is_useful;) {
      arc--;
      is_useful = mark_of(marks, arc->next) == USEFUL && arc->cost != INFINITY;
      effort++;
    }
    if (is_useful) set_mark(marks, state, USEFUL);
    changed += is_useful;
  }
  atomic_fetch_add(&work->changed, changed);
  atomic_fetch_add(&work->effort, effort);
  return WEFT_OK;
}

/* Reverses only the arcs of the states that are still undecided. */
static weft_status search_backward(weft_context *ctx, search *work, int64_t *count) {
  SCRATCH(memory, ctx);
  entering_arcs entering;
  TRY(find_entering_arcs(&memory, work->fsa, work->marks, REACHED, &entering));
  state_list queue = {0};
  TRY(VEC_RESERVE(&memory, queue, work->fsa->num_states));
  list_states(work, USEFUL, &queue);
  for (int64_t done = 0; done < queue.count; done++) {
    const int32_t state = queue.data[done];
    for (int64_t i = entering.offsets[state]; i < entering.offsets[state + 1]; i++) {
      const int32_t source = entering.sources[i];
      if (work->marks[source] != REACHED) continue;
      work->marks[source] = USEFUL;
      queue.data[queue.count++] = source;
    }
  }
  *count = queue.count;
  return WEFT_OK;
}

static weft_status mark_useful(weft_context *ctx, search *work, int64_t *count) {
  const weft_fsa *fsa = work->fsa;
  const bool needs_one_sweep = fsa->properties & WEFT_TOP_SORTED;
  const int64_t grain = needs_one_sweep ? fsa->num_states : STATES_PER_TASK;
  while (atomic_load(&work->effort) <= SWEEP_BUDGET * fsa_slots(fsa)) {
    atomic_store(&work->changed, 0);
    TRY(parallel_for(ctx, fsa->num_states, grain, sweep_backward, work));
    const int64_t changed = atomic_load(&work->changed);
    *count += changed;
    if (changed == 0 || *count == fsa->num_states || needs_one_sweep) return WEFT_OK;
  }
  return search_backward(ctx, work, count);
}

weft_status find_useful_states(arena *memory, const weft_fsa *fsa, bool is_accessible,
                               useful_states *out) {
  *out = (useful_states){.is_connected = fsa->num_states == 0};
  TRY(ALLOC_ZERO(memory, out->flags, fsa->num_states));
  if (fsa->start == WEFT_NO_STATE) return WEFT_OK;
  search work = {.fsa = fsa, .marks = out->flags};
  if (is_accessible) {
    memset(work.marks, REACHED, fsa->num_states);
  } else {
    TRY(mark_reached(memory->ctx, &work));
  }
  TRY(mark_useful(memory->ctx, &work, &out->count));
  if (out->count == fsa->num_states) {
    out->is_connected = !atomic_load(&work.has_infinite_arc);
    return WEFT_OK;
  }
  for (int32_t state = 0; state < fsa->num_states; state++) {
    work.marks[state] = work.marks[state] == USEFUL;
  }
  return WEFT_OK;
}

weft_status count_reachable_states(weft_context *ctx, const weft_fsa *fsa, int64_t *accessible,
                                   int64_t *coaccessible) {
  *accessible = *coaccessible = 0;
  if (fsa->num_states == 0) return WEFT_OK;
  SCRATCH(memory, ctx);
  search work = {.fsa = fsa};
  TRY(ALLOC_ZERO(&memory, work.marks, fsa->num_states));
  if (fsa->start != WEFT_NO_STATE) TRY(mark_reached(ctx, &work));
  for (int32_t state = 0; state < fsa->num_states; state++) {
    *accessible += work.marks[state] == REACHED;
    work.marks[state] = REACHED;
  }
  return mark_useful(ctx, &work, coaccessible);
}
