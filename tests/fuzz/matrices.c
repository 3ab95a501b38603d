/* Matrices and vectors: Kaldi's, plain or compressed, text and .npy; and lists of columns. */
#include "fuzz/support/objects.h"

static weft_status convert(const weft_matrix *matrix) {
  weft_convert_scores_options options = weft_convert_scores_defaults();
  options.transpose = choose(2);
  options.columns = choose(2) ? next_string("1,0-") : NULL;
  options.log = choose(2);
  options.log_softmax = choose(2);
  (void)weft_diagnose_scores(matrix);
  OWNED weft_matrix *converted = NULL;
  OWNED weft_text *npy = NULL;
  TRY(weft_convert_scores(ctx, matrix, &options, &converted));
  return weft_matrix_to_npy(ctx, converted, &npy);
}

weft_status fuzz(span file) {
  OWNED weft_matrix *matrix = NULL;
  TRY(choose(2) ? weft_read_output_bias(ctx, save("file", file), &matrix)
                : read_object(file, WEFT_TYPE_MATRIX, NULL, &matrix));
  return convert(matrix);
}
