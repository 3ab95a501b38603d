#include "support/text.h"

#include <stdlib.h>

#include "base/span.h"

/* The lines without the blanks around them, each ending in '\n'. */
static char *tidy_lines(const char *text) {
  char *lines = calloc(strlen(text) + 2, 1);
  ck_assert_ptr_nonnull(lines);
  for (char *end = lines; *text;) {
    const size_t length = strcspn(text, ";\n");
    const span line = span_trim((span){text, length});
    end = mempcpy(end, line.data, line.length);
    if (line.length > 0) *end++ = '\n';
    text += length + (text[length] != '\0');
  }
  return lines;
}

weft_fsa *fsa_from_text(const char *text) {
  char *lines = tidy_lines(text);
  weft_read_options options = weft_read_defaults();
  options.format = WEFT_FORMAT_TEXT;
  options.keep_state_numbering = true;
  const char *comma = strchr(lines, ',');
  if (comma && comma[1 + strcspn(comma + 1, ",\n")] != ',') options.format = WEFT_FORMAT_LATTICE;
  weft_fsa *fsa = NULL;
  ASSERT_OK(weft_parse(ctx, lines, strlen(lines), WEFT_TYPE_FSA, &options, &fsa));
  free(lines);
  return fsa;
}

const char *fsa_to_text(const weft_fsa *fsa) {
  static char *latest;
  weft_write_options options = weft_write_defaults();
  options.text = true;
  OWNED weft_text *text = NULL;
  ASSERT_OK(weft_serialize(ctx, WEFT_TYPE_FSA, &options, fsa, &text));
  size_t length;
  const char *bytes = weft_text_data(text, &length);
  free(latest);
  latest = strndup(bytes, length);
  ck_assert_ptr_nonnull(latest);
  for (char *tab = strchr(latest, '\t'); tab; tab = strchr(tab, '\t')) {
    *tab = ' ';
  }
  return latest;
}

void assert_fsa_text(const weft_fsa *fsa, const char *expected) {
  char *lines = tidy_lines(expected);
  ck_assert_str_eq(fsa_to_text(fsa), lines);
  free(lines);
}
