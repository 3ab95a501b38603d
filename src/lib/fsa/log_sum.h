#ifndef WEFT_FSA_LOG_SUM_H
#define WEFT_FSA_LOG_SUM_H

#include "base/portable.h"

/* The log of the sum of exp(scale * value), over `count` values that lie `stride` apart. NaN if a
 * term is NaN or infinite. */
static inline double log_sum_exp(const float *values, int64_t count, int64_t stride, double scale) {
  double most = -INFINITY;
  for (int64_t i = 0; i < count; i++) {
    const double value = scale * values[i * stride];
    if (!(value < INFINITY)) return NAN;
    most = GREATER(most, value);
  }
  if (most == -INFINITY) return most;
  double sum = 0;
  for (int64_t i = 0; i < count; i++) {
    sum += expf((float)(scale * values[i * stride] - most));
  }
  return most + log(sum);
}

#endif
