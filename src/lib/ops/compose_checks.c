#include "ops/compose_checks.h"

#include "algo/compose.h"
#include "fsa/values.h"

enum { MOST_LABELS_SHOWN = 6 };

/* One table may have symbols that the other lacks. */
static weft_status check_symbols(weft_context *ctx, const weft_symbols *written,
                                 const weft_symbols *read) {
  if (!written || !read || written == read) return WEFT_OK;
  static const char differ[] = "the left's output symbols and the right's input symbols differ";
  for (int32_t i = 0; i < weft_symbols_count(written); i++) {
    int32_t label;
    const char *name = weft_symbols_at(written, i, &label);
    const int32_t other_label = weft_symbols_find(read, name);
    if (other_label == label) continue;
    if (other_label != WEFT_NO_LABEL) {
      return FAIL(ctx, WEFT_ERROR_INPUT, "%s: \"%s\" is label %d on the left and %d on the right",
                  differ, name, label, other_label);
    }
    const char *other_name = weft_symbols_name(read, label);
    if (other_name && label != WEFT_EPSILON) {
      return FAIL(ctx, WEFT_ERROR_INPUT,
                  "%s: label %d is \"%s\" on the left and \"%s\" on the right", differ, label, name,
                  other_name);
    }
  }
  return WEFT_OK;
}

weft_status check_composable(weft_context *ctx, const weft_fsa *left, const weft_fsa *right) {
  if (left->acoustic && right->acoustic && left->arc_type != right->arc_type) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "a Lattice and a CompactLattice cannot be composed; convert one of them");
  }
  if (right->arc_type == WEFT_ARC_COMPACT_LATTICE && !(left->properties & WEFT_ACCEPTOR)) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "a CompactLattice has one label an arc, so only an acceptor can stand on its left");
  }
  return check_symbols(ctx, left->symbols[WEFT_OUTPUT], right->symbols[WEFT_INPUT]);
}

/* The state's distinct labels other than epsilon, and whether a path may end there. */
static weft_status list_choices(weft_context *ctx, const weft_fsa *fsa, weft_side side,
                                int32_t state, const weft_symbols *symbols, weft_text *text) {
  int64_t count = 0;
  int32_t previous = WEFT_EPSILON;
  for (int64_t arc = fsa->offsets[state]; arc < fsa->offsets[state + 1]; arc++) {
    const int32_t label = arc_label(&fsa->arcs[arc], side);
    if (label == previous) continue;
    previous = label;
    if (count++ >= MOST_LABELS_SHOWN) continue;
    const char *name = symbols ? weft_symbols_name(symbols, label) : NULL;
    TRY(weft_text_printf(ctx, text, "%s%d", count > 1 ? ", " : "", label));
    if (name) TRY(weft_text_printf(ctx, text, " (%s)", name));
  }
  if (count == 0) TRY(weft_text_printf(ctx, text, "no label"));
  if (count > MOST_LABELS_SHOWN) {
    TRY(weft_text_printf(ctx, text, ", ... %d (%" PRId64 " labels)", previous, count));
  }
  return fsa->finals[state] == INFINITY ? WEFT_OK : weft_text_printf(ctx, text, " or ends");
}

/* States are numbered breadth first, so the last without arcs is the dead end furthest in. */
static int32_t furthest_dead_end(const weft_fsa *fsa) {
  int32_t state = fsa->num_states - 1;
  while (state >= 0 && fsa->offsets[state] < fsa->offsets[state + 1]) {
    state--;
  }
  return state;
}

static weft_status describe_parting(weft_context *ctx, const weft_fsa *left, const weft_fsa *right,
                                    weft_text *text) {
  if (left->start == WEFT_NO_STATE || right->start == WEFT_NO_STATE) {
    return weft_text_printf(ctx, text, "the %s FSA is empty",
                            left->start == WEFT_NO_STATE ? "left" : "right");
  }
  SCRATCH(memory, ctx);
  arc_map of_left = {.memory = &memory};
  arc_map of_right = {.memory = &memory};
  OWNED weft_fsa *pairs = NULL;
  TRY(algo_compose(ctx, left, right, false, &of_left, &of_right, &pairs));
  const int32_t state = furthest_dead_end(pairs);
  if (state < 0 || pairs->finals[state] != INFINITY) {
    return weft_text_printf(ctx, text, "no path of finite cost ends in a final state of both");
  }
  const weft_symbols *symbols =
      left->symbols[WEFT_OUTPUT] ? left->symbols[WEFT_OUTPUT] : right->symbols[WEFT_INPUT];
  TRY(weft_text_printf(ctx, text, "they get as far as state %d of the left, which writes ",
                       of_left.states[state]));
  TRY(list_choices(ctx, left, WEFT_OUTPUT, of_left.states[state], symbols, text));
  TRY(weft_text_printf(ctx, text, ", and state %d of the right, which reads ",
                       of_right.states[state]));
  return list_choices(ctx, right, WEFT_INPUT, of_right.states[state], symbols, text);
}

weft_status explain_empty_composition(weft_context *ctx, const weft_fsa *left,
                                      const weft_fsa *right) {
  OWNED weft_text *text = NULL;
  TRY(weft_text_create(ctx, &text));
  TRY(describe_parting(ctx, left, right, text));
  weft_log(ctx, WEFT_LOG_WARNING, "the composition is empty: %.*s", (int)text->bytes.count,
           text->bytes.data);
  return WEFT_OK;
}
