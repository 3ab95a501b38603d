#include "cli/cli.h"

static const char usage[] =
    "Remove the arcs that have epsilon on both sides, keeping every string's cost.\n"
    "In a lattice, the best of the paths that become one arc gives its costs and tokens.\n"
    "Usage: fsa-rmepsilon [options] [in [out]]\n"
    " e.g.: fsa-rmepsilon --semiring=log LG.fst LG.noeps.fst\n"
    "       fsa-project --side=output ark:1.lats ark:- | fsa-rmepsilon ark:- ark:words.lats\n";

static weft_status rmepsilon(weft_context *ctx, const weft_fsa *in, weft_fsa **out, void *options) {
  return weft_rmepsilon(ctx, in, options, out);
}

int main(int argc, char **argv) {
  weft_rmepsilon_options options = weft_rmepsilon_defaults();
  const cli_option table[] = {CLI_SEMIRING(&options.semiring), CLI_SCALES(&options.scales),
                              CLI_END};
  return cli_map_fsas(argc, argv, usage, table, rmepsilon, &options);
}
