/* One utterance: its graph, the searches of it, and what to say when they fail. */
#include <stdio.h>

#include "align/aligner.h"
#include "align/path.h"
#include "graph/ctc_graph.h"
#include "weft/algorithms.h"

enum { PHRASE_SIZE = 256 };

struct weft_aligning {
  object_header base;
  weft_aligner *aligner;
  const weft_tokens *transcript;
  const weft_matrix *scores;
  weft_fsa *graph;
  weft_decoding *decoding; /* the newest search, */
  weft_fsa *path;          /* and the newest result */
  weft_search_end end;
  char doubt[2 * PHRASE_SIZE]; /* about that result; may be empty */
};

typedef struct {
  char text[PHRASE_SIZE];
} phrase;

static void close_aligning(void *self) {
  const weft_aligning *job = self;
  weft_release(job->path);
  weft_release(job->decoding);
  weft_release(job->graph);
  weft_release(job->scores);
  weft_release(job->transcript);
  weft_release(job->aligner);
}

/* `place` counts from 1. */
static phrase name_word(const weft_aligning *job, int32_t place) {
  phrase name = {"the start of the transcript"};
  if (place == 0) return name;
  snprintf(name.text, sizeof name.text, "word %d of %" PRId64 ", '%.*s'", place,
           weft_tokens_count(job->transcript),
           SPAN_SHOWN(span_of(weft_tokens_at(job->transcript, place - 1))));
  return name;
}

static weft_status build_graph(weft_context *ctx, weft_aligning *job) {
  SCRATCH(scratch, ctx);
  const weft_speller *speller = job->aligner->speller;
  spelled_transcript text;
  int32_t *places;
  TRY(spell_transcript(&scratch, speller, job->transcript, &text));
  TRY(ALLOC(&scratch, places, weft_tokens_count(job->transcript)));
  for (int32_t index = 0; index < weft_tokens_count(job->transcript); index++) {
    places[index] = index + 1;
  }
  return build_ctc_graph(ctx, &text, speller->vocab.shape, speller->vocab.blank,
                         (ctc_outputs){places, GAP_OUTPUT}, &job->graph);
}

/* No beam helps a transcript that is too long. One pass finds the least frames to each state, as
 * an arc that leads back is never a short cut. */
static weft_status check_length(weft_context *ctx, const weft_aligning *job) {
  SCRATCH(scratch, ctx);
  const weft_fsa *graph = job->graph;
  const int64_t frames = job->scores->rows;
  uint32_t *least;
  TRY(ALLOC(&scratch, least, graph->num_states));
  memset(least + 1, 0xFF, (graph->num_states - 1) * sizeof *least);
  least[0] = 0;
  uint32_t needed = UINT32_MAX;
  int32_t reached = 0;
  for (int32_t state = 0; state < graph->num_states; state++) {
    if (graph->finals[state] < INFINITY) needed = LESSER(needed, least[state]);
    for (int64_t index = graph->offsets[state]; index < graph->offsets[state + 1]; index++) {
      const weft_arc *arc = &graph->arcs[index];
      least[arc->next] = LESSER(least[arc->next], least[state] + 1);
      if (least[state] < frames && arc->olabel != GAP_OUTPUT) {
        reached = GREATER(reached, arc->olabel);
      }
    }
  }
  if (needed <= frames) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "the transcript needs at least %" PRIu32
              " frames, but the scores end before frame "
              "%" PRId64 ", at best in %s; is it this recording's, and is a row a frame?",
              needed, frames, name_word(job, reached).text);
}

static weft_status check_columns(weft_context *ctx, const weft_aligning *job) {
  const weft_symbols *tokens = job->aligner->speller->vocab.tokens;
  for (int64_t index = 0; index < job->graph->num_arcs && job->scores->rows > 0; index++) {
    const int32_t label = job->graph->arcs[index].ilabel;
    if (label <= job->scores->columns) continue;
    return FAIL(ctx, WEFT_ERROR_INPUT, "the scores have %d columns, but %s has '%s' in column %d",
                job->scores->columns, weft_symbols_title(tokens), weft_symbols_name(tokens, label),
                label - 1);
  }
  return WEFT_OK;
}

static weft_status submit_search(weft_context *ctx, weft_aligning *job, int level) {
  weft_decoder *decoder;
  weft_release(job->decoding);
  job->decoding = NULL;
  TRY(aligner_decoder(ctx, job->aligner, level, &decoder));
  return weft_decoder_submit(ctx, decoder, job->graph, job->scores, &job->decoding);
}

weft_status weft_aligner_submit(weft_context *ctx, weft_aligner *aligner,
                                const weft_tokens *transcript, const weft_matrix *scores,
                                weft_aligning **out) {
  OWNED weft_aligning *job = NULL;
  TRY(OBJECT_CREATE(ctx, job, close_aligning));
  job->aligner = weft_retain(aligner);
  job->transcript = weft_retain(transcript);
  job->scores = weft_retain(scores);
  TRY(build_graph(ctx, job));
  TRY(check_columns(ctx, job));
  TRY(check_length(ctx, job));
  TRY(submit_search(ctx, job, 0));
  *out = weft_retain(job);
  return WEFT_OK;
}

/* Waits for the newest search, and says whether a wider one could do better. */
static weft_status take_result(weft_context *ctx, weft_aligning *job, int level, bool *is_settled) {
  const weft_aligner *aligner = job->aligner;
  weft_release(job->path);
  job->path = NULL;
  TRY(weft_decoding_wait(ctx, job->decoding, &job->end, &job->path));
  const misfit worst = worst_misfit(job->path, job->scores, aligner->speller->vocab.blank,
                                    aligner->options.acoustic_scale);
  *is_settled = job->end == WEFT_SEARCH_COMPLETE && 2 * worst.amount <= aligner->beams[level];
  job->doubt[0] = '\0';
  if (worst.amount > aligner->options.doubt_above) {
    snprintf(job->doubt, sizeof job->doubt,
             "from frame %" PRId64 " to %" PRId64
             " the transcript does not fit the scores (misfit %.0f), beginning at %s",
             worst.first_frame, worst.last_frame, worst.amount, name_word(job, worst.word).text);
  }
  return WEFT_OK;
}

static weft_status search_until_settled(weft_context *ctx, weft_aligning *job) {
  const weft_aligner *aligner = job->aligner;
  bool is_settled;
  TRY(take_result(ctx, job, 0, &is_settled));
  for (int level = 1; level < aligner->num_beams && !is_settled; level++) {
    weft_log(ctx, WEFT_LOG_DETAIL, "searching again with the beam %g", aligner->beams[level]);
    report_count(ctx, "beams_widened", 1);
    TRY(error_at(ctx, submit_search(ctx, job, level), "with the beam %g", aligner->beams[level]));
    TRY(error_at(ctx, take_result(ctx, job, level, &is_settled), "with the beam %g",
                 aligner->beams[level]));
  }
  if (job->end == WEFT_SEARCH_COMPLETE) return WEFT_OK;
  const phrase word = name_word(job, last_word(job->path));
  if (job->end == WEFT_SEARCH_STUCK) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "at %s, no path can read frame %" PRId64 ": all that could come next scores -inf",
                word.text, job->path->num_arcs);
  }
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "the scores end with frame %" PRId64
              ", where the best path is only at %s, and none "
              "within --max-beam=%g and --max-active=%d has ended",
              job->path->num_arcs - 1, word.text, aligner->beams[aligner->num_beams - 1],
              aligner->options.max_active);
}

weft_status weft_aligning_wait(weft_context *ctx, weft_aligning *job, weft_timed_words **words,
                               weft_ints **labels) {
  const weft_status status = search_until_settled(ctx, job);
  if (status != WEFT_OK) {
    return *job->doubt ? FAIL(ctx, status, "%s; %s", weft_error(ctx), job->doubt) : status;
  }
  OWNED weft_timed_words *timed = NULL;
  TRY(time_path(ctx, job->path, job->aligner->speller, job->transcript, &timed));
  if (labels) TRY(weft_path_labels(ctx, job->path, WEFT_INPUT, labels));
  *words = weft_retain(timed);
  return WEFT_OK;
}

const char *weft_aligning_doubt(const weft_aligning *job) {
  return *job->doubt ? job->doubt : NULL;
}
