/* JSON that any parser takes, whatever bytes the keys and symbols have. */
#ifndef WEFT_CLI_JSON_H
#define WEFT_CLI_JSON_H

#include <cjson/cJSON.h>
#include <stdbool.h>

/* A byte that is not UTF-8 becomes one of \udc80 to \udcff, as in Python's "surrogateescape". The
 * caller frees the text, which is NULL if there is no memory. */
char *json_print(const cJSON *value, bool is_indented);

#endif
