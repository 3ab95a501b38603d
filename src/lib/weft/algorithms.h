/* Operations that select, reorder or pair arcs. */
#ifndef WEFT_ALGORITHMS_H
#define WEFT_ALGORITHMS_H

#include "fsa.h"
#include "values.h"

#endif
