/* For programs whose results are short, and mostly read by people. */
#ifndef WEFT_CLI_TEXT_OUTPUTS_H
#define WEFT_CLI_TEXT_OUTPUTS_H

#include "cli/cli.h"

/* For `prepare`: makes a plain name mean text for the first `count` outputs, and a text archive if
 * the first argument is a table. The job has its own `write`. */
static inline void cli_default_to_text(const cli_app *app, cli_job *job, int count) {
  const bool is_table = weft_is_table(cli_argument(app, 0));
  for (int port = 0; port < count; port++) {
    job->outputs[port].always_table = is_table;
  }
  job->write->text = !is_table;
}

#endif
