/* From a model's raw outputs to log-probabilities. */
#ifndef WEFT_SEARCH_LOG_SOFTMAX_H
#define WEFT_SEARCH_LOG_SOFTMAX_H

#include <stdint.h>

/* In place. -inf and NaN stay as they are, and count for nothing. */
void log_softmax(float *row, int64_t count);

#endif
