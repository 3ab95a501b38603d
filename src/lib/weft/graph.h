/* Decoding graphs from language models, lexicons and token lists. */
#ifndef WEFT_GRAPH_H
#define WEFT_GRAPH_H

#include "fsa.h"
#include "values.h"

#endif
