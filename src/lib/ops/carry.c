#include "ops/carry.h"

weft_status carry_over(weft_context *ctx, weft_fsa *result, const weft_fsa *in, const arc_map *map,
                       weft_fsa **out) {
  if (result != in) {
    TRY(fsa_carry_columns(ctx, result, in, map));
    fsa_set_symbols(result, in->symbols[WEFT_INPUT], in->symbols[WEFT_OUTPUT]);
  }
  *out = weft_retain(result);
  return WEFT_OK;
}

void warn_if_no_path(weft_context *ctx, const weft_fsa *in, const weft_fsa *result) {
  if (result->num_states > 0 || in->num_states == 0) return;
  bool has_final = false;
  for (int32_t state = 0; state < in->num_states; state++) {
    has_final |= in->finals[state] != INFINITY;
  }
  const char *cause = "no path of finite cost leads from the start to a final state";
  if (!has_final) cause = "no state is final";
  if (in->start == WEFT_NO_STATE) cause = "there is no start state";
  weft_log(ctx, WEFT_LOG_WARNING, "the result is empty: %s", cause);
}
