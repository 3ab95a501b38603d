#include "algo/prune.h"

#include "base/context.h"
#include "ops/carry.h"
#include "weft/algorithms.h"

weft_status weft_prune(weft_context *ctx, const weft_fsa *in, const weft_prune_options *given,
                       weft_fsa **out) {
  weft_prune_options options = weft_prune_defaults();
  TAKE_OPTIONS(options, given);
  if (!(options.beam >= 0)) {
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "the beam must be 0 or more, not %g", options.beam);
  }
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  arc_map map = {.memory = &memory};
  OWNED weft_fsa *result = NULL;
  TRY(algo_prune(ctx, in, options.beam, options.scales, map_if_needed(in, &map), &result));
  report_phase(ctx, "prune", started);
  warn_if_no_path(ctx, in, result);
  return carry_over(ctx, result, in, &map, out);
}
