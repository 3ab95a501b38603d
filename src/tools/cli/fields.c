#include "cli/fields.h"

#include <stdlib.h>

#include "cli/json.h"

#include "cli/cli.h"

static cJSON *json_of(const cli_field *field) {
  if (field->kind == CLI_FIELD_NUMBER) return cJSON_CreateNumber(field->number);
  if (field->kind == CLI_FIELD_TRUTH) return cJSON_CreateBool(field->number != 0);
  return field->words ? cJSON_CreateString(field->words) : cJSON_CreateNull();
}

weft_status cli_format_json(weft_context *ctx, const cli_field *fields, weft_text *text) {
  cJSON *object = cJSON_CreateObject();
  bool is_whole = object != NULL;
  for (const cli_field *field = fields; field->name && is_whole; field++) {
    is_whole = cJSON_AddItemToObjectCS(object, field->name, json_of(field));
  }
  char *line = is_whole ? json_print(object, false) : NULL;
  const weft_status status = line ? weft_text_printf(ctx, text, "%s\n", line) : cli_no_memory(ctx);
  free(line);
  cJSON_Delete(object);
  return status;
}

static const char *words_of(const cli_field *field) {
  if (field->kind == CLI_FIELD_TRUTH) return field->number != 0 ? "yes" : "no";
  return field->words ? field->words : "none";
}

weft_status cli_format_lines(weft_context *ctx, const cli_field *fields, weft_text *text) {
  for (const cli_field *field = fields; field->name; field++) {
    TRY(weft_text_printf(ctx, text, "%-22s", field->name));
    TRY(field->kind == CLI_FIELD_NUMBER ? weft_text_printf(ctx, text, "%.15g\n", field->number)
                                        : weft_text_printf(ctx, text, "%s\n", words_of(field)));
  }
  return WEFT_OK;
}
