#include "cli/cli.h"

static const char usage[] =
    "Remove the states and arcs that lie on no path from the start to a final state.\n"
    "An arc of infinite cost is no path. What stays keeps its order.\n"
    "Usage: fsa-connect [options] [in [out]]\n"
    " e.g.: fsa-connect G.fst G.trimmed.fst\n";

static weft_status trim(weft_context *ctx, const weft_fsa *in, weft_fsa **out, void *user) {
  (void)user;
  return weft_connect(ctx, in, NULL, out);
}

int main(int argc, char **argv) {
  return cli_map_fsas(argc, argv, usage, NULL, trim, NULL);
}
