#include "algo/arcsort.h"

#include "base/context.h"
#include "ops/carry.h"
#include "weft/algorithms.h"

weft_status weft_arcsort(weft_context *ctx, const weft_fsa *in, const weft_arcsort_options *given,
                         weft_fsa **out) {
  weft_arcsort_options options = weft_arcsort_defaults();
  TAKE_OPTIONS(options, given);
  TRY(check_side(ctx, options.side));
  if (fsa_is_sorted(in, options.side)) {
    *out = weft_retain(in);
    return WEFT_OK;
  }
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  arc_map map = {.memory = &memory};
  OWNED weft_fsa *result = NULL;
  TRY(algo_arcsort(ctx, in, options.side, map_if_needed(in, &map), &result));
  report_phase(ctx, "arcsort", started);
  return carry_over(ctx, result, in, &map, out);
}
