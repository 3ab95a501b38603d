/* What the algorithms on a lattice's words share. */
#ifndef WEFT_LATTICE_WORD_PATHS_H
#define WEFT_LATTICE_WORD_PATHS_H

#include "ops/operation.h"

/* The tokens of an arc or final weight: a compact lattice's string, or else the input label. */
static inline const int32_t *slot_tokens(const weft_fsa *fsa, int64_t slot, int32_t *count) {
  if (fsa->token_offsets) {
    *count = (int32_t)(fsa->token_offsets[slot + 1] - fsa->token_offsets[slot]);
    return fsa->tokens + fsa->token_offsets[slot];
  }
  static const int32_t none = WEFT_EPSILON;
  const int32_t *label = slot < fsa->num_arcs ? &fsa->arcs[slot].ilabel : &none;
  *count = *label != WEFT_EPSILON;
  return label;
}

/* weft_topsort on this thread, whatever the device. */
static inline weft_status sort_states(weft_context *ctx, const weft_fsa *in, weft_fsa **out) {
  const operation_options options = {.topsort = weft_topsort_defaults()};
  return run_on_cpu(ctx, &topsort_operation, &(request){&options, {in}}, out);
}

#endif
