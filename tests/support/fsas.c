#include "support/fsas.h"

#include "fsa/fsa.h"
#include "support/test.h"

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
