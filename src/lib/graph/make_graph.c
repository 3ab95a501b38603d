/* From a token list, a lexicon and a language model to the parts of a decoding graph. */
#include "algo/arcsort.h"
#include "base/beside.h"
#include "base/context.h"
#include "graph/assemble.h"
#include "graph/ctc_topo.h"
#include "graph/grammar.h"
#include "graph/labels.h"
#include "graph/lexicon_fsa.h"
#include "graph/token_match.h"
#include "graph/word_match.h"
#include "io/token_list.h"

typedef struct {
  weft_make_graph_options options;
  weft_lexicon_options lexicon_options;
  const char *lexicon_name;
  const char *arpa_name;
  int32_t blank;
  lexicon_shape shape;
  lexicon *lex;
  arpa_model *model;
  graph_parts parts;
} graph_job;

static void release_job(const graph_job *job) {
  const void *objects[] = {job->lex,           job->model,         job->parts.topology,
                           job->parts.lexicon, job->parts.grammar, job->parts.disambig,
                           job->parts.tokens,  job->parts.words};
  for (size_t i = 0; i < COUNT_OF(objects); i++) {
    weft_release(objects[i]);
  }
}

static weft_status read_lexicon(weft_context *ctx, void *data) {
  graph_job *job = data;
  const double started = clock_seconds();
  if (!job->lexicon_name) return WEFT_OK;
  TRY(lexicon_read(ctx, job->lexicon_name, &job->lexicon_options, &job->lex));
  report_phase(ctx, "read_lexicon", started);
  return WEFT_OK;
}

static weft_status read_model(weft_context *ctx, void *data) {
  graph_job *job = data;
  const double started = clock_seconds();
  TRY(arpa_read(ctx, job->arpa_name, &job->model));
  report_phase(ctx, "read_arpa", started);
  int64_t num_ngrams = 0;
  for (int64_t order = 0; order < job->model->sections.count; order++) {
    num_ngrams += job->model->sections.data[order].rows;
  }
  expect_assembly(ctx, num_ngrams);
  return WEFT_OK;
}

/* In a lexicon, a separator ends every pronunciation or stands in none; else it is a sound. */
static bool separates_words(const lexicon *lex, int32_t token) {
  int64_t uses = 0;
  int64_t endings = 0;
  for (int64_t index = 0; index < lex->entries.count; index++) {
    const pronunciation *entry = &lex->entries.data[index];
    const int32_t *spelling = lex->spellings.data + entry->first_token;
    for (int32_t i = 0; i < entry->length; i++) {
      uses += spelling[i] == token;
    }
    endings += spelling[entry->length - 1] == token;
  }
  return uses == 0 || endings == lex->entries.count;
}

static void find_usual_separator(weft_context *ctx, graph_job *job) {
  static const char *const names[] = {"|", SPACE_TOKEN};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const int32_t label = weft_symbols_find(job->parts.tokens, names[i]);
    if (label == WEFT_NO_LABEL || label == job->blank) continue;
    if (!job->lex->is_spelled && !separates_words(job->lex, label)) continue;
    job->shape.separator = label;
    weft_log(ctx, WEFT_LOG_INFO, "words are separated by '%s'", names[i]);
    return;
  }
  if (!job->lex->is_spelled) return;
  weft_log(ctx, WEFT_LOG_WARNING,
           "%s has neither '|' nor a space, so words are spelled with nothing between them. Set "
           "--word-separator; if the tokens are phones, give a lexicon",
           weft_symbols_title(job->parts.tokens));
}

static weft_status match_words(weft_context *ctx, graph_job *job) {
  const double started = clock_seconds();
  graph_parts *parts = &job->parts;
  TRY(job->lex ? keep_shared_words(ctx, job->lex, job->model->words)
               : spell_words(ctx, job->model->words, parts->tokens, &job->lex));
  TRY(start_table(ctx, NULL, "words", &parts->words));
  TRY(label_lexicon(ctx, job->lex, parts->tokens, job->blank, parts->words));
  if (job->lex->entries.count == 0) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "the graph is empty: %s has no words", job->arpa_name);
  }
  report_unpronounced_words(ctx, job->model->words, parts->words);
  TRY(add_grammar_symbols(ctx, parts->words, BACKOFF_SYMBOL, &job->shape.backoff_word));
  if (job->options.find_separator && !job->lexicon_options.word_separator &&
      !job->lexicon_options.silence) {
    find_usual_separator(ctx, job);
  }
  report_phase(ctx, "match_words", started);
  return WEFT_OK;
}

/* T needs only the tokens that L reads. */
static weft_status build_topology(weft_context *ctx, graph_job *job) {
  SCRATCH(scratch, ctx);
  const weft_fsa *lexicon_fsa = job->parts.lexicon;
  const int64_t num_labels = GREATER(symbols_next_label(job->parts.tokens), job->blank + 1);
  bool *is_used;
  TRY(ALLOC_ZERO(&scratch, is_used, num_labels));
  for (int64_t arc = 0; arc < lexicon_fsa->num_arcs; arc++) {
    is_used[lexicon_fsa->arcs[arc].ilabel] = true;
  }
  for (int64_t i = 0; i < weft_ints_count(job->parts.disambig); i++) {
    is_used[weft_ints_data(job->parts.disambig)[i]] = false;
  }
  VEC(int32_t) labels = {0};
  for (int64_t label = 1; label < num_labels; label++) {
    if (is_used[label] || label == job->blank) TRY(VEC_PUSH(&scratch, labels, (int32_t)label));
  }
  TRY(build_ctc_topo(ctx, labels.data, (int32_t)labels.count, job->blank, job->options.topology,
                     &job->parts.topology));
  return algo_arcsort_in_place(ctx, job->parts.topology, WEFT_OUTPUT);
}

static weft_status build_token_side(weft_context *ctx, void *data) {
  graph_job *job = data;
  graph_parts *parts = &job->parts;
  double time = clock_seconds();
  TRY(build_lexicon_fsa(ctx, job->lex, job->shape, parts->tokens, &parts->lexicon,
                        &parts->disambig));
  time = report_phase(ctx, "build_L", time);
  TRY(build_topology(ctx, job));
  report_phase(ctx, "build_T", time);
  return WEFT_OK;
}

static weft_status build_word_side(weft_context *ctx, void *data) {
  graph_job *job = data;
  const double started = clock_seconds();
  TRY(build_grammar(ctx, job->model, job->parts.words, job->shape.backoff_word, WEFT_LOG_DETAIL,
                    &job->parts.grammar));
  report_phase(ctx, "build_G", started);
  return WEFT_OK;
}

static weft_status read_tokens(weft_context *ctx, graph_job *job, const char *name) {
  TRY(read_token_labels(ctx, name, job->options.blank, job->options.blank_column,
                        &job->parts.tokens, &job->blank));
  weft_log(ctx, WEFT_LOG_INFO, "the blank is '%s', in column %d",
           weft_symbols_name(job->parts.tokens, job->blank), job->blank - 1);
  TRY(find_shape_tokens(ctx, &job->lexicon_options, job->parts.tokens, &job->shape));
  if (job->shape.silence != job->blank && job->shape.separator != job->blank) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_ARGUMENT,
              "the blank cannot also be the silence or the word separator");
}

static weft_status run_job(weft_context *ctx, graph_job *job, const char *tokens, weft_fsa **out) {
  TRY(read_tokens(ctx, job, tokens));
  TRY(run_beside(ctx, read_lexicon, read_model, job));
  TRY(match_words(ctx, job));
  TRY(run_beside(ctx, build_token_side, build_word_side, job));
  weft_release(job->lex);
  weft_release(job->model);
  job->lex = NULL;
  job->model = NULL;
  if (job->parts.grammar->num_states == 0) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "the graph is empty: in %s, no sentence of words with a pronunciation can end",
                job->arpa_name);
  }
  return assemble_graph(ctx, &job->parts, out);
}

weft_status weft_make_graph(weft_context *ctx, const char *tokens, const char *lexicon_name,
                            const char *arpa, const weft_make_graph_options *given, weft_fsa **out,
                            weft_symbols **words) {
  graph_job job = {.options = weft_make_graph_defaults(),
                   .lexicon_options = weft_lexicon_defaults(),
                   .lexicon_name = lexicon_name,
                   .arpa_name = arpa};
  TAKE_OPTIONS(job.options, given);
  TAKE_OPTIONS(job.lexicon_options, job.options.lexicon);
  if (!tokens)
    return FAIL(ctx, WEFT_ERROR_ARGUMENT, "--tokens must name the columns of the scores");
  const weft_status status = run_job(ctx, &job, tokens, out);
  if (status == WEFT_OK) *words = weft_retain(job.parts.words);
  release_job(&job);
  return status;
}
