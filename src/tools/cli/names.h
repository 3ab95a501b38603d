/* What the names on a command line stand for. */
#ifndef WEFT_CLI_NAMES_H
#define WEFT_CLI_NAMES_H

#include <stdbool.h>

/* The name itself, if it is no table's. */
const char *cli_without_specifier(const char *name);
/* Standard input or output, also as a table. */
bool cli_is_standard_stream(const char *name);
/* For choosing an output's form by its name. Case and a last ".gz" do not count. */
bool cli_has_ending(const char *name, const char *ending);
/* What goes between a folder and a name in it: "/", or nothing. */
const char *cli_slash_after(const char *folder);

#endif
