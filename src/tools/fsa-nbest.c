#include "cli/paths.h"

static const char usage[] =
    "Write the paths of least cost, best first, exactly.\n"
    "A table gets them under the keys KEY-1, KEY-2, ...; a single file gets them as one FSA.\n"
    "Usage: fsa-nbest [options] [in [out]]\n"
    " e.g.: fsa-nbest --n=100 --unique --acoustic-scale=0.1 ark:1.lats ark:nbest.lats\n"
    "       fsa-nbest --n=5 G.fst | fsa-to-strings --symbols=words.txt --costs\n";

static weft_status nbest(cli_entry *entry, weft_paths **out, void *options) {
  return weft_nbest(entry->ctx, entry->in[0], options, out);
}

int main(int argc, char **argv) {
  weft_nbest_options options = weft_nbest_defaults();
  const cli_option table[] = {
      CLI_INT("n", &options.count, "How many paths"),
      CLI_BOOL("unique", &options.unique, "Give only the best path of each output string"),
      CLI_SCALES(&options.scales), CLI_ARC_MAP, CLI_END};
  return cli_map_paths(argc, argv, usage, table, nbest, &options);
}
