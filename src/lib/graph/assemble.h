/* T o min(det(L o G)), with the disambiguation symbols removed before T is applied. */
#ifndef WEFT_GRAPH_ASSEMBLE_H
#define WEFT_GRAPH_ASSEMBLE_H

#include "weft/graph.h"

typedef struct {
  weft_fsa *topology; /* T, sorted by output label */
  weft_fsa *lexicon;  /* L, sorted by output label */
  weft_fsa *grammar;  /* G, connected and sorted by input label; L spells each of its words */
  weft_ints *disambig;
  weft_symbols *tokens; /* these two name labels in messages */
  weft_symbols *words;
} graph_parts;

/* Starts a GPU in the background if a model of this size will go to one. */
void expect_assembly(weft_context *ctx, int64_t num_ngrams);

/* On the CPU, releases L and G, and sets them to NULL, as soon as they have been composed. The
 * result is connected and sorted by input label. */
weft_status assemble_graph(weft_context *ctx, graph_parts *parts, weft_fsa **out);

#endif
