#include "cli/cli.h"

static const char usage[] =
    "Copy an FSA or a table of them, checking it and changing its form on the way.\n"
    "Usage: fsa-copy [options] [in [out]]\n"
    " e.g.: fsa-copy --fst-type=const graph.fst graph.const.fst\n"
    "       fsa-copy 'ark:gunzip -c lat.1.gz |' ark,scp:1.lats,1.scp\n";

static weft_status copy(weft_context *ctx, const weft_fsa *in, weft_fsa **out, void *user) {
  (void)ctx;
  (void)user;
  *out = weft_retain(in);
  return WEFT_OK;
}

int main(int argc, char **argv) {
  return cli_map_fsas(argc, argv, usage, NULL, copy, NULL);
}
