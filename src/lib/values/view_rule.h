/* Reads a tensor's values as floats, on either device. */
#ifndef WEFT_VALUES_VIEW_RULE_H
#define WEFT_VALUES_VIEW_RULE_H

#include "base/portable.h"

typedef enum { VALUE_FLOAT32, VALUE_FLOAT16, VALUE_BFLOAT16, VALUE_FLOAT64 } value_type;

typedef struct {
  const void *data;
  int64_t row_stride; /* both in values */
  int64_t column_stride;
  int32_t rows;
  int32_t columns;
  value_type type;
  void *stream; /* on a GPU: the cudaStream_t whose work makes the values */
} matrix_view;

/* Without a branch, so that a loop of these compiles to vector instructions. */
SHARED_INLINE float float_from_half(uint32_t bits) {
  const uint32_t rebias = (127 - 15) << 23;
  const int32_t size = (int32_t)(bits & 0x7fff);
  const uint32_t is_subnormal = -(uint32_t)(size < 0x400);
  const uint32_t is_not_finite = -(uint32_t)(size >= 0x7c00);
  const uint32_t normal = ((uint32_t)size << 13) + rebias + (rebias & is_not_finite);
  const uint32_t subnormal = float_bits((float)size * 0x1p-24F);
  return float_from_bits((bits & 0x8000) << 16 | (subnormal & is_subnormal) |
                         (normal & ~is_subnormal));
}

SHARED_INLINE float view_value(const matrix_view *view, int64_t row, int64_t column) {
  const int64_t index = row * view->row_stride + column * view->column_stride;
  if (view->type == VALUE_FLOAT32) return ((const float *)view->data)[index];
  if (view->type == VALUE_FLOAT64) return (float)((const double *)view->data)[index];
  const uint32_t bits = ((const uint16_t *)view->data)[index];
  return view->type == VALUE_FLOAT16 ? float_from_half(bits) : float_from_bits(bits << 16);
}

#endif
