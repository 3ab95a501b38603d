#include "algo/rmepsilon_local.h"

#include "algo/connect.h"
#include "base/context.h"
#include "ops/merging.h"
#include "weft/recipes.h"

weft_status weft_rmepsilon_local(weft_context *ctx, const weft_fsa *in,
                                 const weft_rmepsilon_local_options *given, weft_fsa **out) {
  weft_rmepsilon_local_options options = weft_rmepsilon_local_defaults();
  TAKE_OPTIONS(options, given);
  TRY(refuse_lattice(ctx, in, "remove epsilons locally from"));
  const double started = clock_seconds();
  const bool is_log = fsa_sums_in_log(in, options.semiring);
  OWNED weft_fsa *connected = NULL;
  TRY(algo_connect(ctx, in, NULL, &connected));
  TRY(algo_rmepsilon_local(ctx, connected, is_log, is_log || options.stochastic_in_log, out));
  report_phase(ctx, "rmepsilon_local", started);
  inherit_from(ctx, *out, in);
  return WEFT_OK;
}
