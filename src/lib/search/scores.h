/* Checks an utterance's scores, and takes out the frames that need no search. */
#ifndef WEFT_SEARCH_SCORES_H
#define WEFT_SEARCH_SCORES_H

#include "search/graph.h"

/* A blank frame that was left out. It follows the searched frame `after`, counted from 1. */
typedef struct {
  uint32_t after;
  float acoustic;
} skipped_frame;

/* Follows one utterance through its chunks. The caller sets the first four members. */
typedef struct {
  float acoustic_scale;
  int32_t columns;      /* that the scores must have, or 0 for any that cover the graph */
  int32_t blank_column; /* -1: search every frame */
  float blank_above;    /* the score past which a frame is taken for blank */
  int64_t frames;
  int64_t searched_frames;
  bool is_in_blanks;
  VEC(skipped_frame) skipped;
} score_filter;

/* Gives the rows to search. Of a run of blank frames only the first is, with blank as its only
 * choice. A chunk with bad scores leaves the filter as it was. */
weft_status filter_scores(arena *memory, score_filter *filter, const search_graph *graph,
                          const weft_matrix *scores, const weft_matrix **out);

#endif
