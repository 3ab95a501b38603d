/* weft_determinize and weft_minimize. */
#include "algo/connect.h"
#include "algo/determinize.h"
#include "algo/minimize.h"
#include "algo/push.h"
#include "base/context.h"

static weft_status check_request(weft_context *ctx, const weft_fsa *in, const char *verb,
                                 float delta) {
  if (!(delta >= 0 && delta < INFINITY)) {
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "--delta is %g; expected 0 or a positive number", delta);
  }
  if (!is_lattice_type(in->arc_type)) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "cannot %s a lattice: merging its paths would lose their acoustic costs and "
              "alignments; expected an FSA with standard or log arcs",
              verb);
}

static weft_fsa *inherit(weft_context *ctx, weft_fsa *result, const weft_fsa *in) {
  if (result->num_states == 0 && in->num_states > 0) {
    weft_log(ctx, WEFT_LOG_WARNING,
             "the result is empty: no path of finite cost leads from the start to a final state");
  }
  result->arc_type = in->arc_type;
  fsa_set_symbols(result, in->symbols[WEFT_INPUT], in->symbols[WEFT_OUTPUT]);
  return result;
}

weft_status weft_determinize(weft_context *ctx, const weft_fsa *in,
                             const weft_determinize_options *given, weft_fsa **out) {
  weft_determinize_options options = weft_determinize_defaults();
  TAKE_OPTIONS(options, given);
  TRY(check_request(ctx, in, "determinize", options.delta));
  if (options.max_states < 0) {
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "--max-states is %d; expected a count, or 0 for no limit",
                options.max_states);
  }
  const double started = clock_seconds();
  det_input input = {.is_log = fsa_sums_in_log(in, options.semiring),
                     .delta = options.delta,
                     .max_states = options.max_states,
                     .symbols = {options.isymbols ? options.isymbols : in->symbols[WEFT_INPUT],
                                 options.osymbols ? options.osymbols : in->symbols[WEFT_OUTPUT]}};
  SCRATCH(memory, ctx);
  OWNED weft_fsa *prepared = NULL;
  TRY(det_prepare(&memory, in, &input, &prepared));
  weft_fsa *result;
  TRY(algo_determinize(ctx, &input, &result));
  *out = inherit(ctx, result, in);
  report_phase(ctx, "determinize", started);
  return WEFT_OK;
}

weft_status weft_minimize(weft_context *ctx, const weft_fsa *in, const weft_minimize_options *given,
                          weft_fsa **out) {
  weft_minimize_options options = weft_minimize_defaults();
  TAKE_OPTIONS(options, given);
  TRY(check_request(ctx, in, "minimize", options.delta));
  const double started = clock_seconds();
  OWNED weft_fsa *connected = NULL;
  OWNED weft_fsa *pushed = NULL;
  TRY(algo_connect(ctx, in, NULL, &connected));
  if (options.push) TRY(algo_push(ctx, connected, &pushed));
  weft_fsa *result;
  TRY(algo_minimize(ctx, pushed ? pushed : connected, fsa_sums_in_log(in, options.semiring),
                    options.delta, &result));
  *out = inherit(ctx, result, in);
  report_phase(ctx, "minimize", started);
  return WEFT_OK;
}
