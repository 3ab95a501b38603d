/* The options that say which column of the scores each input label reads. */
#ifndef WEFT_CLI_LABEL_MAP_H
#define WEFT_CLI_LABEL_MAP_H

#include "cli/cli.h"

typedef struct {
  const char *model;
  const char *file;
} cli_label_map;

#define CLI_LABEL_MAP(names)                                                                \
  CLI_STRING("model", &(names)->model, "Kaldi model whose transition-ids label the graph"), \
      CLI_STRING("label-map", &(names)->file, "File of 'label column' lines")

/* Leaves `*out` alone if neither option was given. */
static inline weft_status cli_read_label_map(cli_app *app, const cli_label_map *names,
                                             const weft_ints **out) {
  weft_context *ctx = cli_context(app);
  if (names->model && names->file) {
    return weft_fail(ctx, WEFT_ERROR_ARGUMENT, "give --model or --label-map, not both");
  }
  if (names->model) return weft_read_transition_model(ctx, names->model, (weft_ints **)out);
  return names->file ? weft_read_label_map(ctx, names->file, (weft_ints **)out) : WEFT_OK;
}

#endif
