/* Named values that a program prints, for people or as JSON. */
#ifndef WEFT_CLI_FIELDS_H
#define WEFT_CLI_FIELDS_H

#include "weft.h"

typedef struct {
  const char *name;
  enum { CLI_FIELD_NUMBER, CLI_FIELD_TRUTH, CLI_FIELD_WORDS } kind;
  double number;
  const char *words; /* NULL is "none" */
} cli_field;

#define CLI_NUMBER(name, value) \
  { name, CLI_FIELD_NUMBER, (double)(value), NULL }
#define CLI_TRUTH(name, value) \
  { name, CLI_FIELD_TRUTH, (value) ? 1 : 0, NULL }
#define CLI_WORDS(name, value) \
  { name, CLI_FIELD_WORDS, 0, value }
#define CLI_NO_MORE_FIELDS CLI_WORDS(NULL, NULL)

/* Appends one object on one line. */
weft_status cli_format_json(weft_context *ctx, const cli_field *fields, weft_text *text);
/* Appends a line a field. */
weft_status cli_format_lines(weft_context *ctx, const cli_field *fields, weft_text *text);

#endif
