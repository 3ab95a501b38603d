#include "algo/topsort.h"

#include "base/context.h"
#include "ops/carry.h"
#include "weft/reshape.h"

weft_status weft_topsort(weft_context *ctx, const weft_fsa *in, const weft_topsort_options *given,
                         weft_fsa **out) {
  weft_topsort_options options = weft_topsort_defaults();
  TAKE_OPTIONS(options, given);
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  arc_map map = {.memory = &memory};
  OWNED weft_fsa *result = NULL;
  const weft_status status = algo_topsort(ctx, in, map_if_needed(in, &map), &result);
  if (status == WEFT_ERROR_INPUT && options.allow_cycles) {
    weft_log(ctx, WEFT_LOG_WARNING, "%s; they stay as they are", weft_error(ctx));
    *out = weft_retain(in);
    return WEFT_OK;
  }
  TRY(status);
  report_phase(ctx, "topsort", started);
  return carry_over(ctx, result, in, &map, out);
}
