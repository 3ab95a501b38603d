/* What the programs that determinize lattices share. */
#ifndef WEFT_CLI_LATTICES_H
#define WEFT_CLI_LATTICES_H

#include "cli/cli.h"

#define CLI_MAX_MEM(options)                                                                 \
  CLI_BYTES("max-mem", &(options)->max_bytes,                                                \
            "Narrow the beam until a lattice's determinization fits in this, and in 1/8 of " \
            "--max-memory")

/* Warns, and flags the key as "narrowed" in the report, if the beam had to narrow. */
weft_status cli_determinize_lattice(const cli_entry *entry, const weft_fsa *in,
                                    const weft_determinize_lattice_options *options,
                                    weft_fsa **out);

#endif
