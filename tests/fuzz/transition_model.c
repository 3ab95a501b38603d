/* The head of a Kaldi model, binary or text. */
#include "fuzz/support/objects.h"

weft_status fuzz(span file) {
  OWNED weft_ints *label_map = NULL;
  TRY(weft_read_transition_model(ctx, save("file", file), &label_map));
  check_object(WEFT_TYPE_INTS, label_map);
  return WEFT_OK;
}
