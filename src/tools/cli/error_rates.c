#include "cli/error_rates.h"

#include <inttypes.h>

static int64_t errors_in(const weft_error_counts *n) {
  return n->insertions + n->deletions + n->substitutions;
}

static double percent(int64_t part, int64_t whole) {
  return 100.0 * (double)part / (double)whole;
}

weft_status cli_format_error_rates(weft_context *ctx, const weft_error_counts *n, weft_text *text) {
  return weft_text_printf(
      ctx, text,
      "%%WER %.2f [ %" PRId64 " / %" PRId64 ", %" PRId64 " ins, %" PRId64 " del, %" PRId64
      " sub ]%s\n"
      "%%SER %.2f [ %" PRId64 " / %" PRId64 " ]\n",
      (float)percent(errors_in(n), n->words), errors_in(n), n->words, n->insertions, n->deletions,
      n->substitutions, n->missing_hypotheses > 0 ? " [PARTIAL]" : "",
      (float)percent(n->wrong_sentences, n->sentences), n->wrong_sentences, n->sentences);
}

weft_status cli_format_error_json(weft_context *ctx, const weft_error_counts *n,
                                  const cli_field more[2], weft_text *text) {
  const cli_field fields[] = {CLI_NUMBER("wer", percent(errors_in(n), n->words)),
                              CLI_NUMBER("errors", errors_in(n)),
                              CLI_NUMBER("words", n->words),
                              CLI_NUMBER("insertions", n->insertions),
                              CLI_NUMBER("deletions", n->deletions),
                              CLI_NUMBER("substitutions", n->substitutions),
                              CLI_NUMBER("ser", percent(n->wrong_sentences, n->sentences)),
                              CLI_NUMBER("wrong_sentences", n->wrong_sentences),
                              CLI_NUMBER("sentences", n->sentences),
                              more[0],
                              more[1],
                              CLI_NO_MORE_FIELDS};
  return cli_format_json(ctx, fields, text);
}
