/* Matches a lexicon with the words and the tokens that a graph may use. */
#ifndef WEFT_GRAPH_VOCABULARY_H
#define WEFT_GRAPH_VOCABULARY_H

#include "io/lexicon.h"

/* One of the symbols that a graph keeps for itself. */
bool is_reserved_word(span word);

/* Drops the entries whose words are reserved or not in `allowed`, which may be NULL, and says how
 * many. Fails, with the likely cause, if the two have next to nothing in common. */
weft_status keep_shared_words(weft_context *ctx, lexicon *lex, const weft_symbols *allowed);

/* Drops the entries with a token that is the blank or not in `tokens`, and says how many. Fails,
 * with the likely cause, if they are the greater part. In the others, the numbers of tokens and
 * words become labels; words that `words` lacks are added to it. */
weft_status label_lexicon(weft_context *ctx, lexicon *lex, const weft_symbols *tokens,
                          int32_t blank, weft_symbols *words);

/* Says how many words of a language model have no label. */
void report_unpronounced_words(weft_context *ctx, const weft_symbols *model_words,
                               const weft_symbols *words);

/* A lexicon that spells each of `words`, a token a character, in the case that `tokens` has. */
weft_status spell_words(weft_context *ctx, const weft_symbols *words, const weft_symbols *tokens,
                        lexicon **out);

#endif
