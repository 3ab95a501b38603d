/* Writing small FSAs down, and comparing FSAs. */
#ifndef WEFT_TESTS_FSAS_H
#define WEFT_TESTS_FSAS_H

#include "weft.h"

/* Lines "source next ilabel olabel [cost]" and "state [cost]", parted by ';' or a newline. States
 * keep their numbers, and the first one named is the start. */
weft_fsa *fsa_from_text(const char *text);

/* The test fails, naming the first difference, unless the type, start, properties, arcs, final
 * weights and columns are the same, bit for bit. */
void assert_identical(const weft_fsa *a, const weft_fsa *b);

#endif
