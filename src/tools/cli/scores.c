#include "cli/scores.h"

#include <stdatomic.h>
#include <stdio.h>

/* An entry is loaded whole for this, which a GPU's search otherwise avoids. */
enum { CHECKED_ENTRIES = 16, CHECKED_VALUES = 1 << 19, MESSAGE_BYTES = 512 };

static void warn_once(cli_entry *entry, const weft_matrix *scores,
                      const char *diagnose(const weft_matrix *scores)) {
  static atomic_int checked;
  static atomic_llong values;
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  const int64_t rows = weft_matrix_rows(scores);
  if (rows == 0 || checked >= CHECKED_ENTRIES || values >= CHECKED_VALUES) return;
  checked++;
  values += rows * weft_matrix_columns(scores);
  /* A failure shows when the job itself reads the values. */
  OWNED const weft_matrix *loaded = NULL;
  if (weft_matrix_load(entry->ctx, scores, &loaded) != WEFT_OK) return;
  const char *cause = diagnose(loaded);
  if (!cause || atomic_flag_test_and_set(&has_warned)) return;
  char message[MESSAGE_BYTES];
  snprintf(message, sizeof message, "the rows do not look like log-probabilities: %s", cause);
  cli_flag(entry->app, entry->key, "not_log_probabilities", message);
}

void cli_check_scores(cli_entry *entry, const weft_matrix *scores) {
  warn_once(entry, scores, weft_diagnose_scores);
}

void cli_check_searched_scores(cli_entry *entry, const weft_matrix *scores) {
  warn_once(entry, scores, weft_diagnose_searched_scores);
}
