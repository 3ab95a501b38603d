#include "cli/paths.h"

typedef struct {
  cli_paths_fn *find;
  void *user;
} path_finder;

static weft_status emit_path(cli_entry *entry, const weft_paths *paths, int32_t index) {
  OWNED weft_fsa *chain = NULL;
  OWNED weft_text *key = NULL;
  TRY(weft_paths_chain(entry->ctx, paths, index, &chain));
  TRY(weft_text_create(entry->ctx, &key));
  TRY(weft_text_printf(entry->ctx, key, "%s-%d%c", entry->key, index + 1, '\0'));
  size_t length;
  const char *name = weft_text_data(key, &length);
  TRY(cli_emit(entry, 0, name, chain));
  return cli_emit_arc_maps(entry, name, chain);
}

weft_status cli_write_paths(cli_entry *entry, const weft_paths *paths) {
  if (!cli_is_table(entry->app) && !weft_is_table(cli_argument(entry->app, 1))) {
    return weft_paths_union(entry->ctx, paths, (weft_fsa **)&entry->out[0]);
  }
  if (weft_paths_count(paths) == 0) {
    cli_flag(entry->app, entry->key, "no_path", "no path, so nothing is written");
  }
  for (int32_t index = 0; index < weft_paths_count(paths); index++) {
    TRY(emit_path(entry, paths, index));
  }
  return WEFT_OK;
}

static weft_status write_paths(cli_entry *entry, void *user) {
  const path_finder *finder = user;
  OWNED weft_paths *paths = NULL;
  TRY(finder->find(entry, &paths, finder->user));
  return cli_write_paths(entry, paths);
}

int cli_map_paths(int argc, char **argv, const char *usage, const cli_option *options,
                  cli_paths_fn *find, void *user) {
  const cli_job job = {.usage = usage,
                       .options = options,
                       .inputs = {{.type = WEFT_TYPE_FSA}},
                       .outputs = {{.type = WEFT_TYPE_FSA}},
                       .process = write_paths};
  path_finder finder = {find, user};
  return cli_run_job(argc, argv, &job, &finder);
}
