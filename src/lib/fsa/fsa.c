#include "fsa/fsa.h"

static void close_fsa(void *self) {
  weft_fsa *fsa = self;
  fsa_set_symbols(fsa, NULL, NULL);
}

weft_status check_state_count(weft_context *ctx, int64_t num_states) {
  if (num_states <= INT32_MAX) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_LIMIT, "%" PRId64 " states are more than the %d that an FSA can have",
              num_states, INT32_MAX);
}

static weft_status size_arrays(weft_context *ctx, weft_fsa *fsa, int64_t num_states,
                               int64_t num_arcs) {
  TRY(check_state_count(ctx, num_states));
  arena *memory = object_arena(ctx, fsa);
  TRY(RESIZE(memory, fsa->offsets, num_states + 1));
  TRY(RESIZE(memory, fsa->arcs, num_arcs));
  TRY(RESIZE(memory, fsa->finals, num_states));
  fsa->num_states = (int32_t)num_states;
  fsa->num_arcs = num_arcs;
  fsa->start = num_states > 0 ? 0 : WEFT_NO_STATE;
  fsa->offsets[0] = 0;
  fsa->offsets[num_states] = num_arcs;
  return WEFT_OK;
}

weft_status fsa_allocate(weft_context *ctx, int64_t num_states, int64_t num_arcs, weft_fsa **out) {
  OWNED weft_fsa *fsa = NULL;
  TRY(OBJECT_CREATE(ctx, fsa, close_fsa));
  TRY(size_arrays(ctx, fsa, num_states, num_arcs));
  *out = weft_retain(fsa);
  return WEFT_OK;
}

weft_status fsa_adopt(weft_context *ctx, int64_t num_states, int64_t *offsets, weft_arc *arcs,
                      float *finals, weft_fsa **out) {
  OWNED weft_fsa *fsa = NULL;
  TRY(OBJECT_CREATE(ctx, fsa, close_fsa));
  arena *memory = object_arena(ctx, fsa);
  arena_adopt(memory, offsets);
  arena_adopt(memory, arcs);
  arena_adopt(memory, finals);
  fsa->offsets = offsets;
  fsa->arcs = arcs;
  fsa->finals = finals;
  TRY(size_arrays(ctx, fsa, num_states, offsets[num_states]));
  *out = weft_retain(fsa);
  return WEFT_OK;
}

weft_status fsa_create_empty(weft_context *ctx, weft_fsa **out) {
  TRY(fsa_allocate(ctx, 0, 0, out));
  return fsa_finish(ctx, *out);
}

void fsa_set_symbols(weft_fsa *fsa, const weft_symbols *input, const weft_symbols *output) {
  weft_retain(input);
  weft_retain(output);
  weft_release(fsa->symbols[WEFT_INPUT]);
  weft_release(fsa->symbols[WEFT_OUTPUT]);
  fsa->symbols[WEFT_INPUT] = input;
  fsa->symbols[WEFT_OUTPUT] = output;
}

int32_t fsa_arc_source(const weft_fsa *fsa, int64_t arc) {
  int32_t low = 0;
  int32_t high = fsa->num_states;
  while (high - low > 1) {
    const int32_t middle = low + (high - low) / 2;
    if (fsa->offsets[middle] <= arc) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

weft_arc_type weft_fsa_arc_type(const weft_fsa *fsa) {
  return fsa->arc_type;
}

int32_t weft_fsa_start(const weft_fsa *fsa) {
  return fsa->start;
}

int32_t weft_fsa_num_states(const weft_fsa *fsa) {
  return fsa->num_states;
}

int64_t weft_fsa_num_arcs(const weft_fsa *fsa) {
  return fsa->num_arcs;
}

uint32_t weft_fsa_properties(const weft_fsa *fsa) {
  return fsa->properties;
}

const int64_t *weft_fsa_offsets(const weft_fsa *fsa) {
  return fsa->offsets;
}

const weft_arc *weft_fsa_arcs(const weft_fsa *fsa) {
  return fsa->arcs;
}

const float *weft_fsa_finals(const weft_fsa *fsa) {
  return fsa->finals;
}

const float *weft_fsa_acoustic(const weft_fsa *fsa) {
  return fsa->acoustic;
}

const int32_t *weft_fsa_tokens(const weft_fsa *fsa, int64_t slot, int64_t *count) {
  *count = 0;
  if (!fsa->token_offsets) return NULL;
  *count = fsa->token_offsets[slot + 1] - fsa->token_offsets[slot];
  return fsa->tokens + fsa->token_offsets[slot];
}

const weft_symbols *weft_fsa_symbols(const weft_fsa *fsa, weft_side side) {
  return fsa->symbols[side];
}
