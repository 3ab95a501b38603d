/* Kaldi's tables of each type: specifiers, archives, scripts, offsets and ranges.
 * The parts after the choices are the table's name, the file "other", and keys to look up. */
#include "fuzz/support/objects.h"

weft_status fuzz(span file) {
  static const weft_type TYPES[] = {WEFT_TYPE_FSA, WEFT_TYPE_MATRIX, WEFT_TYPE_INTS,
                                    WEFT_TYPE_TOKENS};
  const weft_type type = CHOOSE_FROM(TYPES);
  const char *name = next_string("ark:file");
  save("file", file);
  save("other", next_part(""));
  return choose(2) ? look_up(name, type) : read_table(name, type, NULL);
}
