#include "inspect/label_pairs.h"

#include <stdlib.h>

#include "base/sort.h"

weft_status count_label_pairs(weft_context *ctx, const weft_fsa *fsa, weft_side side,
                              int64_t enough, int64_t *pairs) {
  SCRATCH(scratch, ctx);
  VEC(int32_t) labels = {0};
  *pairs = 0;
  for (int32_t state = 0; state < fsa->num_states && *pairs < enough; state++) {
    const int64_t count = fsa->offsets[state + 1] - fsa->offsets[state];
    TRY(VEC_RESERVE(&scratch, labels, count));
    bool is_sorted = true;
    for (int64_t i = 0; i < count; i++) {
      labels.data[i] = arc_label(&fsa->arcs[fsa->offsets[state] + i], side);
      is_sorted &= i == 0 || labels.data[i - 1] <= labels.data[i];
    }
    if (!is_sorted && count > 2) qsort(labels.data, count, sizeof(int32_t), compare_int32);
    for (int64_t i = 1, equals_before = 0; i < count; i++) {
      equals_before = labels.data[i] == labels.data[i - 1] ? equals_before + 1 : 0;
      *pairs += equals_before;
    }
  }
  return WEFT_OK;
}
