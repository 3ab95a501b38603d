#include "search/scores.h"

/* Frames are numbered in 32 bits, with room for one after the last. */
#define MOST_FRAMES ((int64_t)INT32_MAX - 2)

static weft_status check_shape(weft_context *ctx, const score_filter *filter,
                               const search_graph *graph, const weft_matrix *scores) {
  if (filter->columns > 0 && scores->columns != filter->columns) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "the scores have %d columns, but the model has %d",
                scores->columns, filter->columns);
  }
  if (scores->columns < graph->columns) {
    const weft_arc *arc = &graph->fsa->arcs[graph->widest_arc];
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "the scores have %d columns, but the graph needs %d: its arc from state %d to %d "
                "has the input label %d%s",
                scores->columns, graph->columns, fsa_arc_source(graph->fsa, graph->widest_arc),
                arc->next, arc->ilabel,
                graph->label_map ? "" : "; transition-ids need --model or --label-map");
  }
  if (filter->blank_column >= scores->columns) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "the scores have %d columns, so blank cannot be column %d",
                scores->columns, filter->blank_column);
  }
  if (filter->frames + scores->rows > MOST_FRAMES) {
    return FAIL(ctx, WEFT_ERROR_LIMIT, "the utterance has more than %" PRId64 " frames",
                MOST_FRAMES);
  }
  return WEFT_OK;
}

static weft_status check_values(weft_context *ctx, const score_filter *filter,
                                const weft_matrix *scores) {
  enum { BLOCK = 64 };
  const float limit = LESSER(-LEAST_COST / filter->acoustic_scale, FLT_MAX);
  const int64_t count = (int64_t)scores->rows * scores->columns;
  int64_t index = 0;
  /* Blocks of a fixed size compile to vector instructions. */
  for (; index + BLOCK <= count; index += BLOCK) {
    int valid = 0;
    for (int i = 0; i < BLOCK; i++) {
      valid += scores->data[index + i] <= limit;
    }
    if (valid < BLOCK) break;
  }
  while (index < count && scores->data[index] <= limit) {
    index++;
  }
  if (index == count) return WEFT_OK;
  const float score = scores->data[index];
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "frame %" PRId64 ", column %" PRId64 ": expected a log-probability, found %s",
              filter->frames + index / scores->columns, index % scores->columns,
              isnan(score) ? "NaN" : "a score that is infinite or too large to add up");
}

static weft_status collapse_blanks(arena *memory, score_filter *filter, const weft_matrix *scores,
                                   const weft_matrix **out) {
  const int64_t columns = scores->columns;
  OWNED weft_matrix *kept = NULL;
  TRY(weft_matrix_create(memory->ctx, scores->rows, scores->columns, NULL, &kept));
  TRY(VEC_RESERVE(memory, filter->skipped, scores->rows));
  kept->rows = 0;
  for (const float *row = scores->data; row < scores->data + scores->rows * columns;
       row += columns) {
    const float blank = row[filter->blank_column];
    const bool is_blank = blank > filter->blank_above;
    if (is_blank && filter->is_in_blanks) {
      const uint32_t after = (uint32_t)(filter->searched_frames + kept->rows);
      filter->skipped.data[filter->skipped.count++] = (skipped_frame){after, -blank};
      continue;
    }
    filter->is_in_blanks = is_blank;
    float *copy = kept->data + kept->rows++ * columns;
    for (int64_t column = 0; column < columns; column++) {
      copy[column] = is_blank ? -INFINITY : row[column];
    }
    copy[filter->blank_column] = blank;
  }
  *out = weft_retain(kept);
  return WEFT_OK;
}

weft_status filter_scores(arena *memory, score_filter *filter, const search_graph *graph,
                          const weft_matrix *scores, const weft_matrix **out) {
  if (scores->rows > 0) TRY(check_shape(memory->ctx, filter, graph, scores));
  TRY(check_values(memory->ctx, filter, scores));
  if (filter->blank_column >= 0 && scores->rows > 0) {
    TRY(collapse_blanks(memory, filter, scores, out));
  } else {
    *out = weft_retain(scores);
  }
  filter->frames += scores->rows;
  filter->searched_frames += (*out)->rows;
  return WEFT_OK;
}
