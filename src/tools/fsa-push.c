#include "cli/cli.h"

static const char usage[] =
    "Move an FSA's costs or output labels as far towards the start as they go.\n"
    "Usage: fsa-push [options] [in [out]]\n"
    " e.g.: fsa-push --semiring=log --remove-total-weight ark:1.lats ark:stochastic.lats\n"
    "       fsa-push --labels --to-final L.fst L.late.fst\n";

static weft_status push(weft_context *ctx, const weft_fsa *in, weft_fsa **out, void *user) {
  weft_push_options options = *(const weft_push_options *)user;
  options.weights |= !options.labels;
  return weft_push(ctx, in, &options, out);
}

int main(int argc, char **argv) {
  weft_push_options options = weft_push_defaults();
  options.weights = false;
  const cli_option table[] = {
      CLI_BOOL("labels", &options.labels, "Push output labels in place of costs"),
      CLI_BOOL("weights", &options.weights, "With --labels, push the costs too"),
      CLI_BOOL("to-final", &options.to_final, "Push towards the final states instead"),
      CLI_BOOL("remove-total-weight", &options.remove_total, "Make the sum of all paths cost 0"),
      CLI_SEMIRING(&options.semiring),
      CLI_END};
  return cli_map_fsas(argc, argv, usage, table, push, &options);
}
