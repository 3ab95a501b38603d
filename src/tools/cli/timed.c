#include "cli/timed.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/files.h"

#define TEXTGRID_ENDING ".TextGrid"

static bool has_ending(const char *name, const char *ending) {
  size_t length = strlen(name);
  if (length > 3 && strcmp(name + length - 3, ".gz") == 0) length -= 3;
  const size_t wanted = strlen(ending);
  return length >= wanted && strncasecmp(name + length - wanted, ending, wanted) == 0;
}

static weft_timed_format choose_format(cli_timed_format asked, const char *name) {
  if (asked != CLI_TIMED_AUTO) return (weft_timed_format)(asked - CLI_TIMED_CTM);
  if (has_ending(name, ".json") || has_ending(name, ".jsonl")) return WEFT_TIMED_JSON;
  const bool is_for_praat = has_ending(name, TEXTGRID_ENDING) || has_ending(name, "/");
  return is_for_praat ? WEFT_TIMED_TEXTGRID : WEFT_TIMED_CTM;
}

/* So that a wrong option shows before any input is read. */
static weft_status try_options(weft_context *ctx, const weft_timed_options *options) {
  OWNED weft_timed_words *none = NULL;
  OWNED weft_text *text = NULL;
  TRY(weft_timed_words_create(ctx, 0, &none));
  return weft_timed_words_text(ctx, none, "key", options, &text);
}

weft_status cli_timed_prepare(cli_app *app, cli_timed *timed, int argument, bool is_table,
                              cli_port *port) {
  static const char *const unused = NULL;
  weft_context *ctx = cli_context(app);
  const char *name = cli_argument(app, argument);
  if (weft_is_table(name)) {
    return weft_fail(ctx, WEFT_ERROR_ARGUMENT, "%s: times go to a plain name, not to a table",
                     name);
  }
  weft_timed_options *options = &timed->options;
  *options = weft_timed_defaults();
  options->format = choose_format(timed->format, name);
  options->tier = timed->tier;
  if (timed->channel) options->channel = timed->channel;
  if (timed->frame_shift == 0) {
    weft_log(ctx, WEFT_LOG_WARNING,
             "taking frames to be %g s apart; set --frame-shift, such as 0.02 for wav2vec 2.0",
             options->frame_shift);
  } else {
    /* The float's error would add up over hours. */
    options->frame_shift = round(timed->frame_shift * 1e8) / 1e8;
  }
  TRY(try_options(ctx, options));
  if (options->format != WEFT_TIMED_TEXTGRID || !(is_table || has_ending(name, "/")))
    return WEFT_OK;
  if (has_ending(name, TEXTGRID_ENDING) || strcmp(name, "-") == 0) {
    return weft_fail(ctx, WEFT_ERROR_ARGUMENT,
                     "a TextGrid holds one utterance, so the output of a table must be a folder");
  }
  TRY(cli_check_folder(app, name));
  timed->folder = name;
  port->option = &unused;
  return weft_symbols_create(ctx, name, &timed->keys);
}

weft_status cli_timed_encode(cli_entry *entry, const cli_timed *timed,
                             const weft_timed_words *words) {
  return weft_timed_words_text(entry->ctx, words, entry->key, &timed->options,
                               (weft_text **)&entry->out[0]);
}

/* Escapes as in a URL, so that no key leaves the folder, hides its file, or takes another's. */
static bool name_file(const char *key, char name[NAME_MAX + 1]) {
  char *at = name;
  for (const char *byte = key; *byte; byte++) {
    if (at - name + strlen("%2F" TEXTGRID_ENDING) > NAME_MAX) return false;
    const bool is_special = *byte == '/' || *byte == '%' || (*byte == '.' && byte == key);
    at += snprintf(at, sizeof "%2F", is_special ? "%%%02X" : "%c", *byte);
  }
  memcpy(at, TEXTGRID_ENDING, sizeof TEXTGRID_ENDING);
  return true;
}

weft_status cli_timed_collect(cli_entry *entry, const cli_timed *timed) {
  if (!timed->folder || !entry->out[0]) return WEFT_OK;
  char name[NAME_MAX + 1];
  if (!name_file(entry->key, name) || strlen(timed->folder) + strlen(name) + 2 > PATH_MAX) {
    return weft_fail(entry->ctx, WEFT_ERROR_INPUT, "the key is too long for the name of a file");
  }
  if (weft_symbols_find(timed->keys, entry->key) != WEFT_NO_LABEL) {
    return weft_fail(entry->ctx, WEFT_ERROR_INPUT,
                     "an earlier entry has this key, and so its file");
  }
  TRY(weft_symbols_add(entry->ctx, timed->keys, entry->key, weft_symbols_count(timed->keys)));
  const cli_file file = {name, WEFT_TYPE_TEXT, entry->out[0]};
  return cli_write_folder(entry->app, timed->folder, &file, 1);
}

void cli_timed_close(const cli_timed *timed) {
  weft_release(timed->keys);
}
