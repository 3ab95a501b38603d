#include "support/fsas.h"

#include "base/number.h"
#include "fsa/fsa.h"
#include "support/test.h"

static void add_line(weft_builder *builder, span line, bool is_first) {
  span fields[5];
  int32_t numbers[4] = {0};
  float cost = 0;
  const int64_t count = span_split(line, fields, COUNT_OF(fields));
  const int64_t integers = count < 4 ? 1 : 4;
  ck_assert(count == integers || (count == integers + 1 && parse_float(fields[integers], &cost)));
  for (int64_t i = 0; i < integers; i++) {
    ck_assert(parse_int32(fields[i], &numbers[i]));
  }
  if (is_first) ASSERT_OK(weft_builder_set_start(builder, numbers[0]));
  const weft_arc arc = {numbers[2], numbers[3], cost, numbers[1]};
  ASSERT_OK(integers == 4 ? weft_builder_add_arc(builder, numbers[0], arc)
                          : weft_builder_set_final(builder, numbers[0], cost));
}

weft_fsa *fsa_from_text(const char *text) {
  OWNED weft_builder *builder = NULL;
  ASSERT_OK(weft_builder_create(ctx, WEFT_ARC_STANDARD, &builder));
  for (const char *line = text; *line;) {
    const size_t length = strcspn(line, ";\n");
    add_line(builder, (span){line, length}, line == text);
    line += length + (line[length] != '\0');
  }
  weft_fsa *fsa;
  ASSERT_OK(weft_builder_finish(builder, &fsa));
  return fsa;
}

static void assert_same_bytes(const char *what, const void *a, const void *b, int64_t count,
                              size_t size) {
  for (int64_t i = 0; i < count; i++) {
    if (memcmp((const char *)a + i * size, (const char *)b + i * size, size) == 0) continue;
    ck_abort_msg("the %s differ at %" PRId64 " of %" PRId64, what, i, count);
  }
}

#define ASSERT_SAME_ARRAY(field, count) \
  assert_same_bytes(#field, a->field, b->field, count, sizeof *a->field)

void assert_identical(const weft_fsa *a, const weft_fsa *b) {
  ck_assert_int_eq(a->arc_type, b->arc_type);
  ck_assert_int_eq(a->num_states, b->num_states);
  ck_assert_int_eq(a->num_arcs, b->num_arcs);
  ck_assert_int_eq(a->start, b->start);
  ASSERT_SAME_ARRAY(offsets, (int64_t)a->num_states + 1);
  ASSERT_SAME_ARRAY(arcs, a->num_arcs);
  ASSERT_SAME_ARRAY(finals, a->num_states);
  ck_assert_uint_eq(a->properties, b->properties);
  if (is_lattice_type(a->arc_type)) ASSERT_SAME_ARRAY(acoustic, fsa_slots(a));
  if (a->arc_type != WEFT_ARC_COMPACT_LATTICE) return;
  ASSERT_SAME_ARRAY(token_offsets, fsa_slots(a) + 1);
  ASSERT_SAME_ARRAY(tokens, a->token_offsets[fsa_slots(a)]);
}
