/* Determinization and minimization. */
#ifndef WEFT_OPTIMIZE_H
#define WEFT_OPTIMIZE_H

#include "fsa.h"
#include "values.h"

#endif
