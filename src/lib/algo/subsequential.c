#include "algo/subsequential.h"

#include "base/sort.h"

weft_status run_arc(runner *run, int64_t arc) {
  const weft_fsa *fsa = run->fsa;
  for (;;) {
    const weft_arc taken = fsa->arcs[arc];
    if (taken.olabel != WEFT_EPSILON) TRY(push_label(run->output, taken.olabel));
    run->cost += taken.cost;
    run->state = taken.next;
    if (fsa->properties & WEFT_NO_INPUT_EPSILONS) return WEFT_OK;
    arc = fsa->offsets[run->state];
    if (fsa->offsets[run->state + 1] != arc + 1 || fsa->arcs[arc].ilabel != WEFT_EPSILON) {
      return WEFT_OK;
    }
  }
}

weft_status run_end(runner *run) {
  const int64_t arc = run->fsa->offsets[run->state];
  if (first_reading_arc(run->fsa, run->state) > arc) TRY(run_arc(run, arc));
  run->cost += run->fsa->finals[run->state];
  return WEFT_OK;
}

weft_status run_string(const weft_fsa *fsa, const weft_ints *input, weft_ints *output,
                       bool *is_accepted) {
  runner run = {fsa, fsa->start, 0, output};
  output->values.count = 0;
  *is_accepted = false;
  if (fsa->start == WEFT_NO_STATE) return WEFT_OK;
  for (int64_t i = 0; i < input->values.count; i++) {
    const int64_t end = fsa->offsets[run.state + 1];
    int64_t arc = fsa->offsets[run.state];
    while (arc < end && fsa->arcs[arc].ilabel != input->values.data[i]) {
      arc++;
    }
    if (arc == end) return WEFT_OK;
    TRY(run_arc(&run, arc));
  }
  TRY(run_end(&run));
  *is_accepted = run.cost != INFINITY;
  return WEFT_OK;
}

void reverse_labels(weft_ints *string, int64_t first) {
  reverse_int32(string->values.data, first, string->values.count);
}

weft_status append_ending(weft_context *ctx, const weft_fsa *fsa, int32_t state, weft_ints *input) {
  SCRATCH(memory, ctx);
  int64_t *entries; /* by state: 1 + the arc that first reached it */
  int32_t *queue;
  int32_t count = 0;
  TRY(ALLOC(&memory, queue, fsa->num_states));
  TRY(ALLOC_ZERO(&memory, entries, fsa->num_states));
  int32_t at = state;
  for (int64_t done = 0; fsa->finals[at] == INFINITY; at = queue[done++]) {
    for (int64_t arc = fsa->offsets[at]; arc < fsa->offsets[at + 1]; arc++) {
      const int32_t next = fsa->arcs[arc].next;
      if (entries[next] != 0) continue;
      entries[next] = arc + 1;
      queue[count++] = next;
    }
  }
  const int64_t first = input->values.count;
  for (; at != state; at = fsa_arc_source(fsa, entries[at] - 1)) {
    const int32_t label = fsa->arcs[entries[at] - 1].ilabel;
    if (label != WEFT_EPSILON) TRY(push_label(input, label));
  }
  reverse_labels(input, first);
  return WEFT_OK;
}
