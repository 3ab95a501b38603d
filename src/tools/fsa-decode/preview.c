#include <string.h>
#include <sys/stat.h>

#include "fsa-decode/decoding.h"

/* 0 unless the name, or the table, is a regular file. */
static int64_t file_size(const char *name) {
  struct stat file;
  name = cli_without_specifier(name);
  /* Opening /dev/stdin again may share its position. */
  return strncmp(name, "/dev/", 5) != 0 && stat(name, &file) == 0 && S_ISREG(file.st_mode)
             ? file.st_size
             : 0;
}

/* From the share of the table that its first entries take. Errors show when it is read in earnest.
 */
static double frames_in_archive(weft_context *ctx, const char *name) {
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

/* A guess from the lines alone, since one of them may name a pipe. */
static double frames_in_script(weft_context *ctx, const char *name) {
  enum { USUAL_FRAMES = 250, USUAL_LINE_BYTES = 100, MOST_BYTES_TO_HOLD = 4 << 20 };
  const int64_t size = file_size(name);
  if (size > MOST_BYTES_TO_HOLD) return (double)size / USUAL_LINE_BYTES * USUAL_FRAMES;
  OWNED weft_text *text = NULL;
  if (weft_read(ctx, cli_without_specifier(name), WEFT_TYPE_TEXT, NULL, &text) != WEFT_OK) return 0;
  size_t length;
  const char *bytes = weft_text_data(text, &length);
  double lines = 0;
  for (size_t i = 0; i < length; i++) {
    lines += bytes[i] == '\n';
  }
  return lines * USUAL_FRAMES;
}

void preview_work(cli_app *app) {
  const char *graph = cli_argument(app, GRAPH);
  const char *scores = cli_argument(app, SCORES);
  if (weft_context_device(cli_context(app)) != WEFT_DEVICE_AUTO || weft_is_table(graph) ||
      !weft_is_table(scores) || file_size(scores) == 0) {
    return;
  }
  weft_context *quiet = weft_context_fork(cli_context(app));
  if (!quiet) return;
  weft_context_set_log(quiet, NULL, NULL);
  weft_context_allow_commands(quiet, false);
  const bool is_script = memmem(scores, strcspn(scores, ":"), "scp", 3);
  const double frames =
      is_script ? frames_in_script(quiet, scores) : frames_in_archive(quiet, scores);
  weft_decoder_expect(quiet, file_size(graph), (int64_t)(frames / cli_shard_count(app)));
  weft_context_destroy(quiet);
}
