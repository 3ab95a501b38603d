/* What the programs on paths and strings share. */
#ifndef WEFT_CLI_PATHS_H
#define WEFT_CLI_PATHS_H

#include "cli/cli.h"

#define CLI_TOKEN_TYPE(value)                           \
  CLI_CHOICE("token-type", value, "symbols|bytes|utf8", \
             "A label is a symbol or an integer, a byte, or a Unicode character")

typedef weft_status cli_paths_fn(cli_entry *entry, weft_paths **out, void *user);

/* The job "[in [out]]" from FSAs to their paths. A table gets each path under KEY-1, KEY-2, ...; a
 * single file gets all as one FSA. */
int cli_map_paths(int argc, char **argv, const char *usage, const cli_option *options,
                  cli_paths_fn *find, void *user);
/* What that job does with one entry's paths. */
weft_status cli_write_paths(cli_entry *entry, const weft_paths *paths);

#endif
