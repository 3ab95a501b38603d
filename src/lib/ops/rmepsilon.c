#include "algo/rmepsilon.h"

#include "algo/distance.h"
#include "base/context.h"
#include "ops/merging.h"
#include "weft/reshape.h"

weft_status weft_rmepsilon(weft_context *ctx, const weft_fsa *in,
                           const weft_rmepsilon_options *given, weft_fsa **out) {
  weft_rmepsilon_options options = weft_rmepsilon_defaults();
  TAKE_OPTIONS(options, given);
  TRY(check_scales(ctx, options.scales));
  rmepsilon_input input = {.is_log = fsa_sums_in_log(in, options.semiring),
                           .scales = options.scales};
  if (input.is_log) TRY(refuse_lattice(ctx, in, "take log sums in"));
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  OWNED weft_fsa *held = NULL;
  TRY(rmepsilon_prepare(&memory, in, &input, &held));
  TRY(algo_rmepsilon(ctx, &input, out));
  inherit_from(ctx, *out, in);
  report_phase(ctx, "rmepsilon", started);
  return WEFT_OK;
}
