/* What a path through a transcript's graph says. The path is a chain with an arc a frame. */
#ifndef WEFT_ALIGN_PATH_H
#define WEFT_ALIGN_PATH_H

#include "fsa/fsa.h"
#include "fsa/values.h"
#include "graph/speller.h"
#include "weft/timed.h"

/* The graph writes a word's place in the transcript, counted from 1, and this between words. */
#define GAP_OUTPUT INT32_MAX

/* As weft/align.h defines it. */
typedef struct {
  double amount;
  int64_t first_frame;
  int64_t last_frame;
  int32_t word; /* the place of the word that is being said at first_frame, or comes next; or 0 */
} misfit;

/* That of the stretch where it is greatest. */
misfit worst_misfit(const weft_fsa *path, const weft_matrix *scores, int32_t blank,
                    float acoustic_scale);
/* The place of the last word that the path begins, or 0. */
int32_t last_word(const weft_fsa *path);

weft_status time_path(weft_context *ctx, const weft_fsa *path, const weft_speller *speller,
                      const weft_tokens *transcript, weft_timed_words **out);

#endif
