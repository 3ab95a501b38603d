/* Matches a lexicon with the tokens of an acoustic model. */
#ifndef WEFT_GRAPH_TOKEN_MATCH_H
#define WEFT_GRAPH_TOKEN_MATCH_H

#include "io/lexicon.h"

/* Drops the entries with a token that is the blank or not in `tokens`, and says how many. Fails,
 * with the likely cause, if they are the greater part. In the others, the numbers of tokens and
 * words become labels; words that `words` lacks are added to it. */
weft_status label_lexicon(weft_context *ctx, lexicon *lex, const weft_symbols *tokens,
                          int32_t blank, weft_symbols *words);

/* A lexicon that spells each of `words`, a token a character, in the case that `tokens` has. */
weft_status spell_words(weft_context *ctx, const weft_symbols *words, const weft_symbols *tokens,
                        lexicon **out);

#endif
