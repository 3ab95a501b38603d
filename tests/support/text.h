/* FSAs from and to AT&T text. A failure ends the test. */
#ifndef WEFT_TESTS_TEXT_H
#define WEFT_TESTS_TEXT_H

#include "support/test.h"

/* Keeps the state numbers. Lines end in '\n' or ';'. Weights "g,a" make a lattice, and "g,a,1_2" a
 * compact one. The caller releases the result. */
weft_fsa *fsa_from_text(const char *text);
/* As fstprint, but with spaces between fields. Valid until the next call. */
const char *fsa_to_text(const weft_fsa *fsa);

/* Compares with what fsa_to_text gives. Lines end in '\n' or ';', the last perhaps in neither. */
void assert_fsa_text(const weft_fsa *fsa, const char *expected);

#endif
