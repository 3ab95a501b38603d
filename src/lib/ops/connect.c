#include "algo/connect.h"

#include "base/context.h"
#include "ops/carry.h"
#include "weft/algorithms.h"

weft_status weft_connect(weft_context *ctx, const weft_fsa *in, const weft_connect_options *given,
                         weft_fsa **out) {
  (void)given;
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  arc_map map = {.memory = &memory};
  OWNED weft_fsa *result = NULL;
  TRY(algo_connect(ctx, in, map_if_needed(in, &map), &result));
  report_phase(ctx, "connect", started);
  warn_if_no_path(ctx, in, result);
  return carry_over(ctx, result, in, &map, out);
}
