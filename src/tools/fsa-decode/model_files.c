#include "fsa-decode/decoding.h"

weft_status read_model_files(weft_context *ctx, decoding *job) {
  weft_ints **map = (weft_ints **)&job->options.label_map;
  weft_matrix **layer = (weft_matrix **)&job->options.output_layer;
  weft_matrix **bias = (weft_matrix **)&job->options.output_bias;
  if (job->model && job->label_map) {
    return weft_fail(ctx, WEFT_ERROR_ARGUMENT, "give --model or --label-map, not both");
  }
  if (job->label_map) TRY(weft_read_label_map(ctx, job->label_map, map));
  if (job->model) TRY(weft_read_transition_model(ctx, job->model, map));
  job->options.exact_columns = job->model != NULL;
  if (job->output_layer) TRY(weft_read(ctx, job->output_layer, WEFT_TYPE_MATRIX, NULL, layer));
  return job->output_bias ? weft_read_output_bias(ctx, job->output_bias, bias) : WEFT_OK;
}
