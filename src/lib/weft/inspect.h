/* Facts about FSAs, and error rates of transcripts. */
#ifndef WEFT_INSPECT_H
#define WEFT_INSPECT_H

#include "fsa.h"
#include "values.h"

#endif
