/* Libraries for matrix products. They are opened only when needed, as loading one takes far longer
 * than a small job, and are never closed. */
#ifndef WEFT_BASE_BLAS_H
#define WEFT_BASE_BLAS_H

#include "base/error.h"

/* The Fortran interface, which every BLAS has. The last two are the lengths of the first two. */
typedef void sgemm_fn(const char *, const char *, const int *, const int *, const int *,
                      const float *, const float *, const int *, const float *, const int *,
                      const float *, float *, const int *, size_t, size_t);

typedef struct {
  sgemm_fn *sgemm;
  void (*set_threads)(int64_t count); /* or NULL */
} blas_library;

/* The one that $WEFT_BLAS names, or else the best that is installed. */
weft_status blas_open(weft_context *ctx, blas_library *out);
/* The same for cuBLAS and $WEFT_CUBLAS. Gives the handle of dlopen. */
weft_status cublas_open(weft_context *ctx, void **out);

/* On the calling thread, out[i][j] = the dot product of left[i] and right[j]. All lie by rows. */
void blas_multiply(const blas_library *blas, const float *left, int left_rows, const float *right,
                   int right_rows, int length, float *out);

#endif
