#include "algo/relabel.h"

#include "algo/select.h"
#include "base/threads.h"
#include "fsa/relabeling.h"

enum { ARCS_PER_TASK = 1 << 16 };

typedef struct {
  weft_arc *arcs;
  const weft_relabeling *input;
  const weft_relabeling *output;
  atomic_bool has_unknown;
} relabeler;

static weft_status relabel_arcs(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  relabeler *work = data;
  int32_t signs = 0;
  for (weft_arc *arc = work->arcs + begin; arc < work->arcs + end; arc++) {
    if (work->input) arc->ilabel = relabeled(work->input, arc->ilabel);
    if (work->output) arc->olabel = relabeled(work->output, arc->olabel);
    signs |= arc->ilabel | arc->olabel;
  }
  if (signs < 0) atomic_store(&work->has_unknown, true);
  return WEFT_OK;
}

static weft_status name_unknown(weft_context *ctx, const weft_fsa *in, const weft_fsa *result,
                                const weft_relabeling *const sides[2]) {
  int64_t arc = 0;
  while ((result->arcs[arc].ilabel | result->arcs[arc].olabel) >= 0) {
    arc++;
  }
  const weft_side side = result->arcs[arc].ilabel < 0 ? WEFT_INPUT : WEFT_OUTPUT;
  const char *which = side == WEFT_INPUT ? "input" : "output";
  const int32_t state = fsa_arc_source(in, arc);
  const int32_t label = arc_label(&in->arcs[arc], side);
  const char *symbol = weft_symbols_name(sides[side]->from, label);
  if (!symbol) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "state %d: the %s label %d is not in %s", state, which,
                label, weft_symbols_title(sides[side]->from));
  }
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "state %d: the %s symbol '%s' is not in %s; --unknown names one to take its place",
              state, which, symbol, weft_symbols_title(sides[side]->to));
}

weft_status algo_relabel(weft_context *ctx, const weft_fsa *in,
                         const weft_relabeling *const sides[2], weft_fsa **out) {
  OWNED weft_fsa *result = NULL;
  TRY(select_all(ctx, in, &result));
  relabeler work = {result->arcs, sides[WEFT_INPUT], sides[WEFT_OUTPUT], false};
  TRY(parallel_for(ctx, result->num_arcs, ARCS_PER_TASK, relabel_arcs, &work));
  if (atomic_load(&work.has_unknown)) return name_unknown(ctx, in, result, sides);
  TRY(fsa_finish(ctx, result));
  *out = weft_retain(result);
  return WEFT_OK;
}
