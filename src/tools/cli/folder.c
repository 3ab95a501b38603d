#include "cli/folder.h"

#include <stdio.h>
#include <string.h>

#include "cli/files.h"

weft_status cli_folder_open(cli_app *app, const char *name, const char *ending,
                            cli_folder *folder) {
  /* A key must never become part of a command. */
  if (strchr(name, '|')) {
    return weft_fail(cli_context(app), WEFT_ERROR_ARGUMENT,
                     "%s: expected the name of a folder, not a command", name);
  }
  TRY(cli_check_folder(app, name));
  folder->name = name;
  folder->ending = ending;
  return weft_symbols_create(cli_context(app), name, &folder->keys);
}

/* Escapes as in a URL, so that no key leaves the folder, hides its file, takes another's, or reads
 * as a command. */
static bool name_file(const char *key, const char *ending, char name[NAME_MAX + 1]) {
  char *at = name;
  for (const char *byte = key; *byte; byte++) {
    if (at - name + strlen("%2F") + strlen(ending) > NAME_MAX) return false;
    const bool is_special = strchr("/%|", *byte) || (*byte == '.' && byte == key);
    at += snprintf(at, sizeof "%2F", is_special ? "%%%02X" : "%c", *byte);
  }
  memcpy(at, ending, strlen(ending) + 1);
  return true;
}

weft_status cli_folder_put(cli_entry *entry, const cli_folder *folder, const weft_text *bytes,
                           char file_name[NAME_MAX + 1]) {
  if (!name_file(entry->key, folder->ending, file_name) ||
      strlen(folder->name) + strlen(file_name) + 2 > PATH_MAX) {
    return weft_fail(entry->ctx, WEFT_ERROR_INPUT, "the key is too long for the name of a file");
  }
  if (weft_symbols_find(folder->keys, entry->key) != WEFT_NO_LABEL) {
    return weft_fail(entry->ctx, WEFT_ERROR_INPUT,
                     "an earlier entry has this key, and so its file");
  }
  TRY(weft_symbols_add(entry->ctx, folder->keys, entry->key, weft_symbols_count(folder->keys)));
  const cli_file file = {file_name, WEFT_TYPE_TEXT, bytes};
  return cli_write_folder(entry->app, folder->name, &file, 1);
}

void cli_folder_close(const cli_folder *folder) {
  weft_release(folder->keys);
}
