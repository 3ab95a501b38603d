/* Reads arrays of 16-, 32- or 64-bit floats, in any byte and axis order, as row-major float32. */
#include "io/matrix/deferred.h"

weft_status matrix_adopt(weft_context *ctx, int32_t rows, int32_t columns, float *values,
                         weft_matrix **out) {
  TRY(OBJECT_CREATE(ctx, *out, NULL));
  arena_adopt(object_arena(ctx, *out), values);
  (*out)->rows = rows;
  (*out)->columns = columns;
  (*out)->data = values;
  return WEFT_OK;
}

static float value_at(const char *values, int64_t index, matrix_layout layout) {
  if (layout.value_bytes == 2) {
    const uint16_t bits = ((const uint16_t *)values)[index];
    return float_from_half(layout.big_endian ? __builtin_bswap16(bits) : bits);
  }
  if (layout.value_bytes == 4) {
    const uint32_t bits = ((const uint32_t *)values)[index];
    return float_from_bits(layout.big_endian ? __builtin_bswap32(bits) : bits);
  }
  uint64_t bits = ((const uint64_t *)values)[index];
  if (layout.big_endian) bits = __builtin_bswap64(bits);
  double value;
  memcpy(&value, &bits, sizeof value);
  return (float)value;
}

weft_status matrix_check_size(weft_context *ctx, int32_t rows, int32_t columns) {
  enum { MAX_EMPTY_DIMENSION = 1 << 20 };
  const int32_t shorter = MIN(rows, columns);
  if (shorter > 0 || (shorter == 0 && MAX(rows, columns) <= MAX_EMPTY_DIMENSION)) {
    return WEFT_OK;
  }
  return FAIL(ctx, WEFT_ERROR_INPUT, "the header is damaged: the matrix claims to be %d x %d", rows,
              columns);
}

/* Blocks of a fixed size compile to vector instructions. */
static void convert_halves(const uint16_t *restrict halves, int64_t count, float *restrict to) {
  enum { BLOCK = 32 };
  int64_t at = 0;
  for (; at + BLOCK <= count; at += BLOCK) {
    for (int i = 0; i < BLOCK; i++) {
      to[at + i] = float_from_half(halves[at + i]);
    }
  }
  for (; at < count; at++) {
    to[at] = float_from_half(halves[at]);
  }
}

void matrix_convert_values(const void *values, matrix_layout layout, float *to) {
  const int64_t rows = layout.rows;
  const int64_t columns = layout.columns;
  if (layout.value_bytes == 2 && !layout.big_endian && !layout.by_columns) {
    convert_halves(values, rows * columns, to);
    return;
  }
  for (int64_t row = 0; row < rows && columns > 0; row++) {
    for (int64_t column = 0; column < columns; column++) {
      const int64_t index = layout.by_columns ? column * rows + row : row * columns + column;
      to[row * columns + column] = value_at(values, index, layout);
    }
  }
}

weft_status matrix_read_values(input *in, matrix_layout layout, weft_matrix **out) {
  TRY(matrix_check_size(in->ctx, layout.rows, layout.columns));
  if (matrix_can_defer(in, layout)) return matrix_defer(in, layout, out);
  SCRATCH(scratch, in->ctx);
  void *values;
  TRY(input_array(in, &scratch, (void *)&values, (int64_t)layout.rows * layout.columns,
                  layout.value_bytes, "a matrix's values"));
  if (matrix_is_native(layout)) {
    return matrix_adopt(in->ctx, layout.rows, layout.columns, values, out);
  }
  TRY(weft_matrix_create(in->ctx, layout.rows, layout.columns, NULL, out));
  matrix_convert_values(values, layout, (*out)->data);
  return WEFT_OK;
}
