#include "cli/cli.h"

static const char usage[] =
    "Compose two FSAs, matching the left's output labels with the right's input labels.\n"
    "Neither needs to be sorted. Either may be a table, and two tables are joined by key.\n"
    "A lattice keeps its acoustic costs and alignments; the other's costs add to its graph costs.\n"
    "Usage: fsa-compose [options] left right [out]\n"
    " e.g.: fsa-compose L.fst G.fst LG.fst\n"
    "       fsa-compose ark:1.lats G.fst ark:composed.lats\n";

/* Sorts an FSA that is paired with every entry once, and not for each. */
static weft_status sort_shared(cli_app *app, const void **shared, void *user) {
  (void)user;
  const bool is_on_gpu = weft_context_device(cli_context(app)) == WEFT_DEVICE_CUDA;
  if (is_on_gpu && !cli_is_table(app)) return WEFT_OK;
  for (int port = 0; port < 2; port++) {
    if (!shared[port]) continue;
    weft_arcsort_options options = weft_arcsort_defaults();
    options.side = port == 0 ? WEFT_OUTPUT : WEFT_INPUT;
    weft_fsa *sorted;
    TRY(weft_arcsort(cli_context(app), shared[port], &options, &sorted));
    weft_release(shared[port]);
    shared[port] = sorted;
  }
  return WEFT_OK;
}

int main(int argc, char **argv) {
  weft_compose_options options = weft_compose_defaults();
  const cli_option table[] = {
      CLI_BOOL("connect", &options.connect, "Remove the states that reach no final state"),
      CLI_ARC_MAPS, CLI_END};
  const cli_job job = {.usage = usage,
                       .options = table,
                       .inputs = {{.type = WEFT_TYPE_FSA}, {.type = WEFT_TYPE_FSA}},
                       .outputs = {{.type = WEFT_TYPE_FSA}},
                       .min_arguments = 2,
                       .start = sort_shared};
  return cli_run_operation(argc, argv, &job, WEFT_OPERATION_COMPOSE, &options);
}
