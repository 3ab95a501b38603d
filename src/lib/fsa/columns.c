#include "fsa/columns.h"

static int64_t source_slot(const weft_fsa *result, const weft_fsa *source, const arc_map *map,
                           int64_t slot) {
  if (slot < result->num_arcs) return map ? map->arcs[slot] : slot;
  const int64_t state = slot - result->num_arcs;
  const int64_t from = map && map->states ? map->states[state] : state;
  return from < 0 || result->finals[state] == INFINITY ? -1 : source->num_arcs + from;
}

static weft_status carry_tokens(arena *memory, weft_fsa *result, const weft_fsa *source,
                                const arc_map *map) {
  const int64_t slots = fsa_slots(result);
  TRY(ALLOC(memory, result->token_offsets, slots + 1));
  VEC(int32_t) tokens = {0};
  TRY(VEC_RESERVE(memory, tokens, 1));
  for (int64_t slot = 0; slot < slots; slot++) {
    result->token_offsets[slot] = tokens.count;
    const int64_t from = source_slot(result, source, map, slot);
    if (from < 0) continue;
    int64_t count;
    const int32_t *string = weft_fsa_tokens(source, from, &count);
    TRY(VEC_APPEND(memory, tokens, string, count));
  }
  result->token_offsets[slots] = tokens.count;
  result->tokens = tokens.data;
  return WEFT_OK;
}

weft_status fsa_carry_columns(weft_context *ctx, weft_fsa *result, const weft_fsa *source,
                              const arc_map *map) {
  result->arc_type = source->arc_type;
  if (!source->acoustic) return WEFT_OK;
  arena *memory = object_arena(ctx, result);
  const int64_t slots = fsa_slots(result);
  TRY(ALLOC(memory, result->acoustic, slots));
  for (int64_t slot = 0; slot < slots; slot++) {
    const int64_t from = source_slot(result, source, map, slot);
    result->acoustic[slot] = from < 0 ? 0 : source->acoustic[from];
  }
  return source->token_offsets ? carry_tokens(memory, result, source, map) : WEFT_OK;
}
