/* Beam search. */
#ifndef WEFT_SEARCH_H
#define WEFT_SEARCH_H

#include "fsa.h"
#include "values.h"

#endif
