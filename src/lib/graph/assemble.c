#include "graph/assemble.h"

#include "algo/arcsort.h"
#include "algo/rmsymbols.h"
#include "base/context.h"
#include "weft/algorithms.h"
#include "weft/optimize.h"

typedef struct {
  weft_context *ctx;
  double time;
} stopwatch;

static void end_stage(stopwatch *watch, const char *stage, const weft_fsa *result) {
  const double started = watch->time;
  watch->time = report_phase(watch->ctx, stage, started);
  weft_log(watch->ctx, WEFT_LOG_DETAIL, "%s: %d states, %" PRId64 " arcs, %.2f s", stage,
           result->num_states, result->num_arcs, watch->time - started);
}

/* Frees a stage's input. */
static void replace(weft_fsa **current, weft_fsa *next) {
  weft_release(*current);
  *current = next;
}

weft_status assemble_graph(weft_context *ctx, graph_parts *parts, weft_fsa **out) {
  stopwatch watch = {ctx, clock_seconds()};
  OWNED weft_fsa *graph = NULL;
  weft_fsa *next;

  /* L gives out a word before it spells it, so no path of L o G is a dead end. */
  weft_compose_options as_it_comes = weft_compose_defaults();
  as_it_comes.connect = false;
  TRY(weft_compose(ctx, parts->lexicon, parts->grammar, &as_it_comes, &graph));
  replace(&parts->lexicon, NULL);
  replace(&parts->grammar, NULL);
  end_stage(&watch, "compose_LG", graph);

  /* In the log semiring, a prefix costs the sum of its words, which suits a beam search. */
  weft_determinize_options determinize = weft_determinize_defaults();
  determinize.semiring = WEFT_SEMIRING_LOG;
  determinize.isymbols = parts->tokens;
  determinize.osymbols = parts->words;
  TRY(weft_determinize(ctx, graph, &determinize, &next));
  replace(&graph, next);
  end_stage(&watch, "determinize_LG", graph);

  TRY(weft_minimize(ctx, graph, NULL, &next));
  replace(&graph, next);
  end_stage(&watch, "minimize_LG", graph);

  weft_rmsymbols_options disambig = weft_rmsymbols_defaults();
  disambig.labels = weft_ints_data(parts->disambig);
  disambig.num_labels = weft_ints_count(parts->disambig);
  TRY(algo_rmsymbols_in_place(ctx, graph, &disambig));
  end_stage(&watch, "rmsymbols_LG", graph);
  TRY(algo_arcsort_in_place(ctx, graph, WEFT_INPUT));
  end_stage(&watch, "arcsort_LG", graph);

  /* Nor is there anything here that is worth a search: T can spell any tokens, and the epsilons of
   * LG stand between words, where backing off leads to a final state. */
  TRY(weft_compose(ctx, parts->topology, graph, &as_it_comes, &next));
  replace(&graph, next);
  end_stage(&watch, "compose_TLG", graph);
  TRY(algo_arcsort_in_place(ctx, graph, WEFT_INPUT));
  end_stage(&watch, "arcsort_TLG", graph);

  *out = weft_retain(graph);
  return WEFT_OK;
}
