#include "fsa/relabeling.h"

#include <string.h>

static void close_relabeling(void *self) {
  const weft_relabeling *map = self;
  weft_release(map->from);
  weft_release(map->to);
}

static weft_status create(weft_context *ctx, int64_t num_pairs, weft_relabeling **out) {
  OWNED weft_relabeling *map = NULL;
  TRY(OBJECT_CREATE(ctx, map, close_relabeling));
  int64_t num_slots = 1 << 10;
  for (map->shift = 64 - 10; num_slots / 2 < num_pairs; map->shift--) {
    num_slots *= 2;
  }
  TRY(ALLOC(object_arena(ctx, map), map->slots, num_slots));
  memset(map->slots, WEFT_NO_LABEL, num_slots * sizeof *map->slots);
  *out = weft_retain(map);
  return WEFT_OK;
}

weft_status weft_relabeling_create(weft_context *ctx, const int32_t *pairs, int64_t num_pairs,
                                   weft_relabeling **out) {
  OWNED weft_relabeling *map = NULL;
  TRY(create(ctx, num_pairs, &map));
  for (int64_t i = 0; i < num_pairs; i++) {
    const label_pair pair = {pairs[2 * i], pairs[2 * i + 1]};
    if (pair.old < 0 || pair.label < 0) {
      return FAIL(ctx, WEFT_ERROR_INPUT, "cannot turn %d into %d: no label is negative", pair.old,
                  pair.label);
    }
    label_pair *slot = relabeling_slot(map, pair.old);
    if (slot->old == pair.old && slot->label != pair.label) {
      return FAIL(ctx, WEFT_ERROR_INPUT, "the label %d becomes both %d and %d", pair.old,
                  slot->label, pair.label);
    }
    *slot = pair;
  }
  *out = weft_retain(map);
  return WEFT_OK;
}

weft_status weft_relabeling_between(weft_context *ctx, const weft_symbols *from,
                                    const weft_symbols *to, const char *unknown,
                                    weft_relabeling **out) {
  const int32_t fallback = unknown ? weft_symbols_find(to, unknown) : WEFT_NO_LABEL;
  if (unknown && fallback == WEFT_NO_LABEL) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "%s lacks '%s', which is to stand for unknown symbols",
                weft_symbols_title(to), unknown);
  }
  OWNED weft_relabeling *map = NULL;
  TRY(create(ctx, (int64_t)weft_symbols_count(from) + 1, &map));
  map->from = weft_retain(from);
  map->to = weft_retain(to);
  *relabeling_slot(map, WEFT_EPSILON) = (label_pair){WEFT_EPSILON, WEFT_EPSILON};
  for (int32_t i = 0; i < weft_symbols_count(from); i++) {
    int32_t old;
    const int32_t label = weft_symbols_find(to, weft_symbols_at(from, i, &old));
    label_pair *slot = relabeling_slot(map, old);
    if (slot->old != old) *slot = (label_pair){old, label == WEFT_NO_LABEL ? fallback : label};
  }
  *out = weft_retain(map);
  return WEFT_OK;
}
