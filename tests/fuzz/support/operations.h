/* Every operation on an FSA, with drawn options and further inputs. */
#ifndef WEFT_FUZZ_OPERATIONS_H
#define WEFT_FUZZ_OPERATIONS_H

#include "fuzz/support/drawn.h"

/* Applies one of those that give an FSA, and checks the result. */
weft_status apply_some_operation(const weft_fsa *in, weft_fsa **out);
/* Applies one of the others. */
weft_status ask_some_question(const weft_fsa *in);

#endif
