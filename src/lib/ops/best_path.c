#include "algo/best_path.h"

#include "base/context.h"
#include "ops/carry.h"
#include "weft/algorithms.h"

weft_status weft_best_path(weft_context *ctx, const weft_fsa *in,
                           const weft_best_path_options *given, weft_fsa **out) {
  weft_best_path_options options = weft_best_path_defaults();
  TAKE_OPTIONS(options, given);
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  arc_map map = {.memory = &memory};
  OWNED weft_fsa *result = NULL;
  TRY(algo_best_path(ctx, in, options.scales, map_if_needed(in, &map), &result));
  report_phase(ctx, "best_path", started);
  warn_if_no_path(ctx, in, result);
  return carry_over(ctx, result, in, &map, out);
}
