/* Builds an FSA from arcs that come in any order. */
#include "fsa/fsa.h"

typedef struct {
  float acoustic;
  int64_t first_token;
  int64_t num_tokens;
} column_values;

typedef struct {
  int32_t start;
  bool out_of_order;
  VEC(int32_t) sources;
  VEC(weft_arc) arcs;
  VEC(float) finals;
  VEC(column_values) arc_columns; /* these three for lattices only */
  VEC(column_values) final_columns;
  VEC(int32_t) tokens;
  column_values *latest;
} parts;

struct weft_builder {
  object_header base;
  weft_arc_type arc_type;
  arena memory;
  parts parts;
};

static void empty_builder(void *self) {
  weft_builder *builder = self;
  arena_free(&builder->memory);
  builder->parts = (parts){0};
}

weft_status weft_builder_create(weft_context *ctx, weft_arc_type type, weft_builder **out) {
  TRY(OBJECT_CREATE(ctx, *out, empty_builder));
  (*out)->arc_type = type;
  (*out)->memory.ctx = ctx;
  return WEFT_OK;
}

static weft_status ensure_state(weft_builder *builder, int32_t state) {
  parts *built = &builder->parts;
  arena *memory = &builder->memory;
  if (state < 0) return FAIL(memory->ctx, WEFT_ERROR_INPUT, "state %d is negative", state);
  if (state < built->finals.count) return WEFT_OK;
  built->latest = NULL;
  TRY(check_state_count(memory->ctx, (int64_t)state + 1));
  TRY(VEC_RESERVE(memory, built->finals, (int64_t)state + 1 - built->finals.count));
  while (built->finals.count <= state) {
    if (is_lattice_type(builder->arc_type)) {
      TRY(VEC_PUSH(memory, built->final_columns, (column_values){0}));
    }
    built->finals.data[built->finals.count++] = INFINITY;
  }
  return WEFT_OK;
}

weft_status weft_builder_set_start(weft_builder *builder, int32_t state) {
  TRY(ensure_state(builder, state));
  builder->parts.start = state;
  return WEFT_OK;
}

weft_status weft_builder_add_arc(weft_builder *builder, int32_t source, weft_arc arc) {
  parts *built = &builder->parts;
  arena *memory = &builder->memory;
  TRY(ensure_state(builder, source));
  TRY(ensure_state(builder, arc.next));
  TRY(VEC_RESERVE(memory, built->sources, 1));
  TRY(VEC_RESERVE(memory, built->arcs, 1));
  const int64_t index = built->arcs.count;
  if (is_lattice_type(builder->arc_type)) {
    TRY(VEC_PUSH(memory, built->arc_columns, (column_values){0}));
    built->latest = &built->arc_columns.data[index];
  }
  built->out_of_order |= index > 0 && source < built->sources.data[index - 1];
  built->sources.data[built->sources.count++] = source;
  built->arcs.data[built->arcs.count++] = arc;
  return WEFT_OK;
}

weft_status weft_builder_set_final(weft_builder *builder, int32_t state, float cost) {
  parts *built = &builder->parts;
  TRY(ensure_state(builder, state));
  built->finals.data[state] = cost;
  if (is_lattice_type(builder->arc_type)) {
    built->latest = &built->final_columns.data[state];
    *built->latest = (column_values){0};
  }
  return WEFT_OK;
}

weft_status weft_builder_set_columns(weft_builder *builder, float acoustic, const int32_t *tokens,
                                     int64_t num_tokens) {
  parts *built = &builder->parts;
  if (!built->latest || (num_tokens > 0 && builder->arc_type != WEFT_ARC_COMPACT_LATTICE)) {
    return FAIL(builder->memory.ctx, WEFT_ERROR_ARGUMENT,
                "columns must follow an arc or final weight of a type that has them");
  }
  const int64_t first_token = built->tokens.count;
  TRY(VEC_APPEND(&builder->memory, built->tokens, tokens, num_tokens));
  *built->latest = (column_values){acoustic, first_token, num_tokens};
  return WEFT_OK;
}

/* A stable counting sort by source state. */
static weft_status order_arcs(weft_builder *builder, const int64_t *offsets) {
  parts *built = &builder->parts;
  arena *memory = &builder->memory;
  int64_t *next;
  weft_arc *arcs;
  column_values *columns;
  TRY(ALLOC(memory, next, built->finals.count));
  TRY(ALLOC(memory, arcs, built->arcs.count));
  TRY(ALLOC(memory, columns, built->arc_columns.count));
  memcpy(next, offsets, built->finals.count * sizeof *next);
  for (int64_t i = 0; i < built->arcs.count; i++) {
    const int64_t place = next[built->sources.data[i]]++;
    arcs[place] = built->arcs.data[i];
    if (i < built->arc_columns.count) columns[place] = built->arc_columns.data[i];
  }
  built->arcs.data = arcs;
  built->arc_columns.data = columns;
  return WEFT_OK;
}

static column_values columns_at(const parts *built, const weft_fsa *fsa, int64_t slot) {
  if (slot < fsa->num_arcs) return built->arc_columns.data[slot];
  const int64_t state = slot - fsa->num_arcs;
  column_values values = built->final_columns.data[state];
  if (fsa->finals[state] == INFINITY || values.acoustic == INFINITY) values.num_tokens = 0;
  return values;
}

static weft_status fill_columns(weft_context *ctx, const parts *built, weft_fsa *fsa) {
  arena *memory = object_arena(ctx, fsa);
  const int64_t slots = fsa_slots(fsa);
  TRY(ALLOC(memory, fsa->acoustic, slots));
  for (int64_t slot = 0; slot < slots; slot++) {
    fsa->acoustic[slot] = columns_at(built, fsa, slot).acoustic;
  }
  if (fsa->arc_type != WEFT_ARC_COMPACT_LATTICE) return WEFT_OK;
  TRY(ALLOC(memory, fsa->token_offsets, slots + 1));
  TRY(ALLOC(memory, fsa->tokens, built->tokens.count));
  int64_t count = 0;
  for (int64_t slot = 0; slot < slots; slot++) {
    const column_values values = columns_at(built, fsa, slot);
    fsa->token_offsets[slot] = count;
    for (int64_t i = 0; i < values.num_tokens; i++) {
      fsa->tokens[count++] = built->tokens.data[values.first_token + i];
    }
  }
  fsa->token_offsets[slots] = count;
  return WEFT_OK;
}

static weft_status assemble(weft_builder *builder, weft_fsa **out) {
  weft_context *ctx = builder->memory.ctx;
  parts *built = &builder->parts;
  const int64_t num_states = built->finals.count;
  int64_t *offsets;
  TRY(ALLOC_ZERO(&builder->memory, offsets, num_states + 1));
  for (int64_t i = 0; i < built->sources.count; i++) {
    offsets[built->sources.data[i] + 1]++;
  }
  for (int64_t state = 0; state < num_states; state++) {
    offsets[state + 1] += offsets[state];
  }
  if (built->out_of_order) TRY(order_arcs(builder, offsets));
  OWNED weft_fsa *fsa = NULL;
  TRY(fsa_adopt(ctx, num_states, offsets, built->arcs.data, built->finals.data, &fsa));
  fsa->arc_type = builder->arc_type;
  if (num_states > 0) fsa->start = built->start;
  if (is_lattice_type(fsa->arc_type)) TRY(fill_columns(ctx, built, fsa));
  TRY(fsa_finish(ctx, fsa));
  *out = weft_retain(fsa);
  return WEFT_OK;
}

weft_status weft_builder_finish(weft_builder *builder, weft_fsa **out) {
  const weft_status status = assemble(builder, out);
  empty_builder(builder);
  return status;
}
