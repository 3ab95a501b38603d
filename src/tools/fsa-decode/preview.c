#include <string.h>
#include <sys/stat.h>

#include "fsa-decode/decoding.h"

/* 0 unless the name, or the table, is a regular file. */
static int64_t file_size(const char *name) {
  struct stat file;
  if (weft_is_table(name)) name = strchr(name, ':') + 1;
  return stat(name, &file) == 0 && S_ISREG(file.st_mode) ? file.st_size : 0;
}

/* From the share of the table that its first entries take. Errors show when it is read in earnest.
 */
static double estimate_frames(weft_context *ctx, const char *name) {
  enum { SAMPLED_ENTRIES = 4 };
  OWNED weft_reader *reader = NULL;
  if (weft_reader_open(ctx, name, WEFT_TYPE_MATRIX, NULL, &reader) != WEFT_OK) return 0;
  double frames = 0;
  for (int entry = 0; entry < SAMPLED_ENTRIES; entry++) {
    const char *key;
    OWNED weft_matrix *scores = NULL;
    if (weft_reader_next(reader, &key, &scores) != WEFT_OK || !key) break;
    frames += weft_matrix_rows(scores);
  }
  const double share = weft_reader_progress(reader);
  return share > 0 ? frames / share : 0;
}

void preview_work(cli_app *app) {
  const char *graph = cli_argument(app, GRAPH);
  const char *scores = cli_argument(app, SCORES);
  if (weft_context_device(cli_context(app)) != WEFT_DEVICE_AUTO || weft_is_table(graph) ||
      strncmp(scores, "ark", 3) != 0 || file_size(scores) == 0) {
    return;
  }
  weft_context *quiet = weft_context_fork(cli_context(app));
  if (!quiet) return;
  weft_context_set_log(quiet, NULL, NULL);
  weft_context_allow_commands(quiet, false);
  weft_decoder_expect(quiet, file_size(graph), (int64_t)estimate_frames(quiet, scores));
  weft_context_destroy(quiet);
}
