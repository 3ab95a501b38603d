/* Error rates, printed as Kaldi's compute-wer prints them. */
#ifndef WEFT_CLI_ERROR_RATES_H
#define WEFT_CLI_ERROR_RATES_H

#include "cli/fields.h"

/* Appends the lines %WER and %SER. */
weft_status cli_format_error_rates(weft_context *ctx, const weft_error_counts *counts,
                                   weft_text *text);
/* Appends one object, which ends with the caller's two fields. */
weft_status cli_format_error_json(weft_context *ctx, const weft_error_counts *counts,
                                  const cli_field more[2], weft_text *text);

#endif
