/* Words with their times, and the formats in which other programs read them. */
#ifndef WEFT_TIMED_H
#define WEFT_TIMED_H

#include "values.h"

/* The words of one utterance and, perhaps, their tokens. */
typedef struct weft_timed_words weft_timed_words;

typedef enum { WEFT_TIER_WORDS, WEFT_TIER_TOKENS } weft_tier;

/* Times count frames: an interval of frame 3 alone begins at 3 and ends at 4. This layout never
 * changes. */
typedef struct {
  const char *symbol;
  double begin;
  double end;
  float confidence; /* from 0 to 1; NAN if there is none */
} weft_interval;

/* `frames` is the length of the utterance. */
WEFT_API weft_status weft_timed_words_create(weft_context *ctx, int64_t frames,
                                             weft_timed_words **out);
/* Copies the symbol, which must be neither empty nor hold white space. The interval must lie within
 * the utterance, and not begin before the tier's last one ends. */
WEFT_API weft_status weft_timed_words_add(weft_context *ctx, weft_timed_words *words,
                                          weft_tier tier, weft_interval interval);
WEFT_API int64_t weft_timed_words_frames(const weft_timed_words *words);
WEFT_API int64_t weft_timed_words_count(const weft_timed_words *words, weft_tier tier);
/* The symbol is valid until `words` next changes. */
WEFT_API weft_interval weft_timed_words_at(const weft_timed_words *words, weft_tier tier,
                                           int64_t index);

typedef enum {
  WEFT_TIMED_CTM,     /* a line for each interval of one tier */
  WEFT_TIMED_JSON,    /* one line, with the words and any tokens */
  WEFT_TIMED_TEXTGRID /* a whole file for Praat, with the words and any tokens */
} weft_timed_format;

typedef struct {
  size_t size;
  weft_timed_format format;
  double frame_shift;  /* in seconds */
  weft_tier tier;      /* of CTM */
  const char *channel; /* of CTM */
} weft_timed_options;

static inline weft_timed_options weft_timed_defaults(void) {
  const weft_timed_options defaults = {sizeof defaults, WEFT_TIMED_CTM, 0.01, WEFT_TIER_WORDS, "1"};
  return defaults;
}

/* Times are rounded to milliseconds. JSON and TextGrid refuse text that is not UTF-8. */
WEFT_API weft_status weft_timed_words_text(weft_context *ctx, const weft_timed_words *words,
                                           const char *key, const weft_timed_options *options,
                                           weft_text **out);

#endif
