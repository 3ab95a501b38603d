#include "fsa-decode/decoding.h"

void flag_partial_result(cli_app *app, const char *key, weft_search_end end) {
  if (end == WEFT_SEARCH_COMPLETE) return;
  cli_flag(app, key, "partial",
           end == WEFT_SEARCH_STUCK
               ? "no path in the graph can read all the frames; writing the best partial paths"
               : "no path reached a final state; writing the best partial paths (try a wider "
                 "--beam)");
}
