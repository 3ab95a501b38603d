/* Label maps as text: a graph's input label and the column of scores that it reads, on each line.
 */
#include "base/number.h"
#include "fsa/values.h"
#include "io/sniff.h"
#include "weft/search.h"

/* A search prices every label on every frame. Kaldi's largest models have some 100,000. */
enum { LABEL_LIMIT = 1 << 24 };

static weft_status add_line(weft_context *ctx, weft_ints *map, span line) {
  span fields[2];
  const int64_t count = span_split(line, fields, 2);
  if (count == 0) return WEFT_OK;
  int32_t label;
  int32_t column;
  if (count != 2 || !parse_int32(fields[0], &label) || !parse_int32(fields[1], &column)) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "expected a label and a column, found '%.*s'",
                SPAN_SHOWN(line));
  }
  if (label < 1 || label >= LABEL_LIMIT || column < 0 || column == INT32_MAX) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "labels count from 1 to under 2^24 (0 is epsilon) and columns from 0; found '%.*s'",
                SPAN_SHOWN(line));
  }
  while (map->values.count <= label) {
    TRY(VEC_PUSH(object_arena(ctx, map), map->values, -1));
  }
  int32_t *mapped = &map->values.data[label];
  if (*mapped >= 0 && *mapped != column) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "the label %d has both column %d and column %d", label,
                *mapped, column);
  }
  *mapped = column;
  return WEFT_OK;
}

static weft_status read_lines(input *in, weft_ints *map) {
  TRY(input_begin_text(in));
  TRY(refuse_empty(in));
  TRY(refuse_binary(in, false, "lines of 'label column'"));
  for (;;) {
    span line;
    TRY(input_line(in, &line));
    if (!line.data) return WEFT_OK;
    TRY(error_at(in->ctx, add_line(in->ctx, map, line), "line %" PRId64, in->line));
  }
}

weft_status weft_read_label_map(weft_context *ctx, const char *name, weft_ints **out) {
  OWNED input *in = NULL;
  OWNED weft_ints *map = NULL;
  TRY(input_open(ctx, name, &in));
  TRY(weft_ints_create(ctx, NULL, 0, &map));
  TRY(error_at(ctx, read_lines(in, map), "%s", in->name));
  *out = weft_retain(map);
  return WEFT_OK;
}
