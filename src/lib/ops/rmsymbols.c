#include "algo/rmsymbols.h"

#include "base/context.h"
#include "ops/carry.h"

weft_status weft_rmsymbols(weft_context *ctx, const weft_fsa *in,
                           const weft_rmsymbols_options *given, weft_fsa **out) {
  weft_rmsymbols_options options = weft_rmsymbols_defaults();
  TAKE_OPTIONS(options, given);
  TRY(check_side(ctx, options.side));
  if (!(options.penalty > -INFINITY)) {
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "the penalty cannot be %g", options.penalty);
  }
  const double started = clock_seconds();
  OWNED weft_fsa *result = NULL;
  TRY(algo_rmsymbols(ctx, in, &options, &result));
  report_phase(ctx, "rmsymbols", started);
  if (options.penalty != INFINITY) return carry_over(ctx, result, in, NULL, out);
  OWNED weft_fsa *unconnected = NULL;
  TRY(carry_over(ctx, result, in, NULL, &unconnected));
  return weft_connect(ctx, unconnected, NULL, out);
}
