#include "cli/lattices.h"

#include <stdio.h>

weft_status cli_determinize_lattice(const cli_entry *entry, const weft_fsa *in,
                                    const weft_determinize_lattice_options *options,
                                    weft_fsa **out) {
  float beam;
  TRY(weft_determinize_lattice(entry->ctx, in, options, &beam, out));
  if (beam == options->beam) return WEFT_OK;
  char change[96] = "kept only the best path";
  if (beam >= 0) {
    snprintf(change, sizeof change, "narrowed the beam from %g to %g", options->beam, beam);
  }
  char message[192];
  snprintf(message, sizeof message, "%s, to fit in --max-mem and in 1/8 of --max-memory", change);
  cli_flag(entry->app, entry->key, "narrowed", message);
  return WEFT_OK;
}
