#include "algo/log_distance.h"
#include "base/context.h"
#include "fsa/values.h"
#include "weft/paths.h"

weft_status weft_shortest_distance(weft_context *ctx, const weft_fsa *in,
                                   const weft_distance_options *given, weft_matrix **out) {
  weft_distance_options options = weft_distance_defaults();
  TAKE_OPTIONS(options, given);
  const double started = clock_seconds();
  SCRATCH(memory, ctx);
  distance_plan plan;
  double *distances;
  TRY(plan_all_distances(&memory, in, options.scales, &plan));
  TRY(semiring_distances(&plan, fsa_sums_in_log(in, options.semiring), options.reverse,
                         &distances));
  TRY(weft_matrix_create(ctx, in->num_states, in->num_states > 0, NULL, out));
  for (int32_t state = 0; state < in->num_states; state++) {
    (*out)->data[state] = (float)distances[state] + 0.0F;
  }
  report_phase(ctx, "shortest_distance", started);
  return WEFT_OK;
}

weft_status weft_total_cost(weft_context *ctx, const weft_fsa *in,
                            const weft_distance_options *given, double *out) {
  weft_distance_options options = weft_distance_defaults();
  TAKE_OPTIONS(options, given);
  const double started = clock_seconds();
  TRY(total_distance(ctx, in, options.scales, fsa_sums_in_log(in, options.semiring), out));
  *out += 0.0;
  report_phase(ctx, "shortest_distance", started);
  return WEFT_OK;
}
