/* Chooses among the forms of an FSA. */
#include "fsa/fsa.h"
#include "io/openfst.h"

static weft_status read_fsa(input *in, read_state *state, void **object) {
  bool is_binary;
  TRY(input_peek(in, span_of(OPENFST_MAGIC), &is_binary));
  if (!is_binary) return FAIL(in->ctx, WEFT_ERROR_INPUT, "not a binary FST");
  OWNED weft_fsa *fsa = NULL;
  TRY(openfst_read(in, state->in_table, &fsa));
  state->entry_is_whole = true;
  state->last_arc_type = fsa->arc_type;
  TRY(fsa_finish(in->ctx, fsa));
  *object = weft_retain(fsa);
  return WEFT_OK;
}

static weft_status write_fsa(output *out, const write_state *state, const void *object) {
  return openfst_write(out, state, object);
}

const codec fsa_codec = {.noun = "FSA", .read = read_fsa, .write = write_fsa};
