#include "cli/cli.h"

static const char usage[] =
    "Sort each state's arcs by label. Arcs with equal labels keep their order.\n"
    "Usage: fsa-arcsort [options] [in [out]]\n"
    " e.g.: fsa-arcsort --sort-type=olabel L.fst L.sorted.fst\n";

static weft_status sort(weft_context *ctx, const weft_fsa *in, weft_fsa **out, void *options) {
  return weft_arcsort(ctx, in, options, out);
}

int main(int argc, char **argv) {
  weft_arcsort_options options = weft_arcsort_defaults();
  const cli_option table[] = {
      CLI_CHOICE("sort-type", &options.side, "ilabel|olabel", "The label to sort by"), CLI_END};
  return cli_map_fsas(argc, argv, usage, table, sort, &options);
}
