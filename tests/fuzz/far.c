/* OpenFst's archives: STTable, STList and a single FST. */
#include "fuzz/support/objects.h"

weft_status fuzz(span file) {
  static const char *const NAMES[] = {"far:file", "far,p:file", "far,s,cs:file"};
  save("file", file);
  const char *name = CHOOSE_FROM(NAMES);
  return choose(2) ? look_up(name, WEFT_TYPE_FSA) : read_table(name, WEFT_TYPE_FSA, NULL);
}
