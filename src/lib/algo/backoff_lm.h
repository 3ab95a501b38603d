/* A grammar's arcs, with the tables that rescore_rule.h reads beside them. Linear time. */
#ifndef WEFT_ALGO_BACKOFF_LM_H
#define WEFT_ALGO_BACKOFF_LM_H

#include "algo/rescore_rule.h"
#include "fsa/fsa.h"
#include "weft/rescore.h"

struct weft_lm {
  object_header base;
  const weft_fsa *grammar;   /* retained */
  const weft_symbols *words; /* the lattices'; retained, and may be NULL */
  lm_tables tables;
};

/* What a grammar's labels mean. Each is WEFT_NO_LABEL if it is not known. */
typedef struct {
  int32_t backoff;
  int32_t begin;
  int32_t end;
  int32_t unknown;
} special_labels;

/* `grammar` is sorted by input label. `options` are whole, and name the embedded table too. */
weft_status build_backoff_lm(weft_context *ctx, const weft_fsa *grammar, special_labels special,
                             const weft_lm_options *options, weft_lm **out);

#endif
