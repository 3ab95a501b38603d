#include "graph/vocabulary.h"

#include <stdio.h>
#include <strings.h>

#include "base/context.h"
#include "base/letters.h"
#include "graph/labels.h"

/* A change of case that would multiply the shared words by this much shows a mistake. */
enum { SUSPICIOUS_GAIN = 10 };

bool is_reserved_word(span word) {
  return span_is(word, EPSILON_SYMBOL) || span_is(word, BACKOFF_SYMBOL) ||
         span_is(word, SENTENCE_BEGIN) || span_is(word, SENTENCE_END);
}

static bool is_unknown_word(const char *word) {
  return strcasecmp(word, "<unk>") == 0;
}

static const char *symbol_at(const weft_symbols *symbols, int32_t index) {
  int32_t label;
  return weft_symbols_at(symbols, index, &label);
}

static const char *some_word(const weft_symbols *words) {
  const int32_t count = weft_symbols_count(words);
  for (int32_t step = 0; step < count; step++) {
    const char *word = symbol_at(words, (count / 2 + step) % count);
    if (!is_reserved_word(span_of(word))) return word;
  }
  return "";
}

/* How many of `symbols` would be in `others` after a change of case. */
static weft_status count_in_case(weft_context *ctx, const weft_symbols *symbols,
                                 const weft_symbols *others, bool to_upper, int64_t *count) {
  OWNED letter_cases *cases = NULL;
  TRY(letter_cases_create(ctx, &cases));
  *count = 0;
  for (int32_t index = 0; index < weft_symbols_count(symbols); index++) {
    span symbol = span_of(symbol_at(symbols, index));
    TRY(change_case(ctx, cases, to_upper, &symbol));
    *count += !is_reserved_word(symbol) && symbols_find(others, symbol) != WEFT_NO_LABEL;
  }
  return WEFT_OK;
}

static weft_status check_sharing(weft_context *ctx, const weft_symbols *words,
                                 const weft_symbols *allowed, int64_t shared) {
  const int64_t most = LESSER(weft_symbols_count(words), weft_symbols_count(allowed));
  if (SUSPICIOUS_GAIN * shared >= most && shared > 0) return WEFT_OK;
  for (int to_upper = 0; to_upper < 2; to_upper++) {
    int64_t in_case;
    TRY(count_in_case(ctx, words, allowed, to_upper, &in_case));
    if (in_case <= SUSPICIOUS_GAIN * shared) continue;
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "%s and %s differ in case: they share %" PRId64 " words, but %" PRId64
                " with --lexicon-case=%s",
                weft_symbols_title(words), weft_symbols_title(allowed), shared, in_case,
                to_upper ? "upper" : "lower");
  }
  if (shared > 0) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "%s and %s share no word: one has words such as '%s', the other such as '%s'",
              weft_symbols_title(words), weft_symbols_title(allowed), some_word(words),
              some_word(allowed));
}

weft_status keep_shared_words(weft_context *ctx, lexicon *lex, const weft_symbols *allowed) {
  SCRATCH(scratch, ctx);
  const int32_t count = weft_symbols_count(lex->words);
  bool *is_kept;
  TRY(ALLOC(&scratch, is_kept, count));
  int64_t shared = 0;
  const char *example = NULL;
  for (int32_t word = 0; word < count; word++) {
    const span name = span_of(symbol_at(lex->words, word));
    is_kept[word] =
        !is_reserved_word(name) && (!allowed || symbols_find(allowed, name) > WEFT_NO_LABEL);
    shared += is_kept[word];
    if (!is_kept[word] && !example) example = name.data;
  }
  if (allowed) TRY(check_sharing(ctx, lex->words, allowed, shared));
  report_count(ctx, "words_only_in_lexicon", count - shared);
  if (!example) return WEFT_OK;
  weft_log(ctx, WEFT_LOG_INFO, "%s: left out %" PRId64 " of %d words that are %s%s, such as '%s'",
           weft_symbols_title(lex->words), count - shared, count, allowed ? "not in " : "reserved",
           allowed ? weft_symbols_title(allowed) : "", example);
  int64_t kept = 0;
  for (int64_t i = 0; i < lex->entries.count; i++) {
    if (is_kept[lex->entries.data[i].word]) lex->entries.data[kept++] = lex->entries.data[i];
  }
  lex->entries.count = kept;
  return WEFT_OK;
}

void report_unpronounced_words(weft_context *ctx, const weft_symbols *model_words,
                               const weft_symbols *words) {
  int64_t total = 0;
  int64_t missing = 0;
  const char *example = NULL;
  for (int32_t index = 0; index < weft_symbols_count(model_words); index++) {
    const char *word = symbol_at(model_words, index);
    if (is_reserved_word(span_of(word))) continue;
    const bool is_missing = weft_symbols_find(words, word) == WEFT_NO_LABEL;
    if (is_missing && is_unknown_word(word)) continue;
    total++;
    if (is_missing && missing++ == 0) example = word;
  }
  report_count(ctx, "words", total - missing);
  report_count(ctx, "words_only_in_lm", missing);
  if (missing == 0) return;
  weft_log(ctx, WEFT_LOG_WARNING,
           "%s: left out %" PRId64 " of %" PRId64 " words that have no pronunciation, such as '%s'",
           weft_symbols_title(model_words), missing, total, example);
}

static bool has_token(const weft_symbols *tokens, span token) {
  return symbols_find(tokens, token) != WEFT_NO_LABEL;
}

static bool has_suffixed_token(const weft_symbols *tokens, const char *token, const char *suffix) {
  char longer[64];
  snprintf(longer, sizeof longer, "%s%s", token, suffix);
  return has_token(tokens, span_of(longer));
}

/* Judged by one token that the list lacks. */
static weft_status likely_cause(weft_context *ctx, const weft_symbols *tokens, const char *token,
                                const char **cause) {
  OWNED letter_cases *cases = NULL;
  TRY(letter_cases_create(ctx, &cases));
  *cause = "is this the lexicon of this acoustic model?";
  for (int to_upper = 0; to_upper < 2; to_upper++) {
    span changed = without_stress(span_of(token));
    TRY(change_case(ctx, cases, to_upper, &changed));
    if (has_token(tokens, changed)) *cause = "the tokens of the two differ in case";
  }
  if (has_token(tokens, span_of(token))) {
    *cause = "that token is the blank, epsilon or a disambiguation symbol";
  } else if (has_token(tokens, without_stress(span_of(token)))) {
    *cause = "the lexicon has stress digits and the list has none, so use --strip-stress";
  } else if (has_suffixed_token(tokens, token, "1")) {
    *cause = "the list has stress digits and the lexicon has none";
  } else if (has_suffixed_token(tokens, token, "_B")) {
    *cause = "the list has word positions, such as _B, and the lexicon has none";
  }
  return WEFT_OK;
}

/* `misses` counts, by token of the lexicon, the entries that were lost to it. */
static weft_status report_lost_entries(weft_context *ctx, const lexicon *lex,
                                       const weft_symbols *tokens, const int64_t *misses,
                                       int64_t lost) {
  report_count(ctx, "pronunciations_skipped", lost);
  if (lost == 0) return WEFT_OK;
  int32_t worst = 0;
  for (int32_t token = 0; token < weft_symbols_count(lex->tokens); token++) {
    if (misses[token] > misses[worst]) worst = token;
  }
  const char *token = symbol_at(lex->tokens, worst);
  weft_fail(ctx, WEFT_ERROR_INPUT,
            "%s: %" PRId64 " of %" PRId64
            " pronunciations need a token that %s does not offer, "
            "most often '%s'",
            weft_symbols_title(lex->words), lost, lost + lex->entries.count,
            weft_symbols_title(tokens), token);
  if (lost <= lex->entries.count) {
    weft_log(ctx, WEFT_LOG_WARNING, "%s; they are left out", weft_error(ctx));
    return WEFT_OK;
  }
  const char *cause;
  TRY(likely_cause(ctx, tokens, token, &cause));
  return FAIL(ctx, WEFT_ERROR_INPUT, "%s; %s", weft_error(ctx), cause);
}

/* Returns the first token that has no label, or WEFT_NO_LABEL. */
static int32_t label_spelling(int32_t *spelling, int32_t length, const int32_t *labels) {
  for (int32_t i = 0; i < length; i++) {
    if (labels[spelling[i]] == WEFT_NO_LABEL) return spelling[i];
    spelling[i] = labels[spelling[i]];
  }
  return WEFT_NO_LABEL;
}

weft_status label_lexicon(weft_context *ctx, lexicon *lex, const weft_symbols *tokens,
                          int32_t blank, weft_symbols *words) {
  SCRATCH(scratch, ctx);
  int32_t *labels;
  int64_t *misses;
  TRY(ALLOC(&scratch, labels, weft_symbols_count(lex->tokens)));
  TRY(ALLOC_ZERO(&scratch, misses, weft_symbols_count(lex->tokens)));
  for (int32_t token = 0; token < weft_symbols_count(lex->tokens); token++) {
    const span name = span_of(symbol_at(lex->tokens, token));
    const int32_t label = symbols_find(tokens, name);
    const bool is_usable = label != WEFT_EPSILON && label != blank && !is_disambig_symbol(name);
    labels[token] = is_usable ? label : WEFT_NO_LABEL;
  }
  const int64_t count = lex->entries.count;
  lex->entries.count = 0;
  for (int64_t i = 0; i < count; i++) {
    pronunciation entry = lex->entries.data[i];
    const int32_t missing =
        label_spelling(lex->spellings.data + entry.first_token, entry.length, labels);
    if (missing != WEFT_NO_LABEL) {
      misses[missing]++;
      continue;
    }
    TRY(symbols_intern(ctx, words, span_of(symbol_at(lex->words, entry.word)), &entry.word));
    lex->entries.data[lex->entries.count++] = entry;
  }
  return report_lost_entries(ctx, lex, tokens, misses, count - lex->entries.count);
}

static weft_status spell_word(weft_context *ctx, lexicon *lex, const weft_symbols *tokens,
                              letter_cases *cases, span word) {
  TRY(lexicon_add_word(ctx, lex, word, 0));
  for (span letter; span_next_character(&word, &letter);) {
    span token = letter;
    for (int to_upper = 0; to_upper < 2 && !has_token(tokens, token); to_upper++) {
      token = letter;
      TRY(change_case(ctx, cases, to_upper, &token));
    }
    TRY(lexicon_add_token(ctx, lex, has_token(tokens, token) ? token : letter));
  }
  return WEFT_OK;
}

weft_status spell_words(weft_context *ctx, const weft_symbols *words, const weft_symbols *tokens,
                        lexicon **out) {
  OWNED lexicon *lex = NULL;
  OWNED letter_cases *cases = NULL;
  TRY(lexicon_create(ctx, weft_symbols_title(words), &lex));
  TRY(letter_cases_create(ctx, &cases));
  for (int32_t index = 0; index < weft_symbols_count(words); index++) {
    const char *word = symbol_at(words, index);
    if (is_reserved_word(span_of(word)) || is_unknown_word(word)) continue;
    TRY(spell_word(ctx, lex, tokens, cases, span_of(word)));
  }
  *out = weft_retain(lex);
  return WEFT_OK;
}
