/* Numbers the states of a text in the order in which they first appear. */
#ifndef WEFT_IO_NUMBERING_H
#define WEFT_IO_NUMBERING_H

#include "base/memory.h"
#include "weft/fsa.h"

/* All zeros but for `memory` is an empty one. The caller releases `sparse`. */
typedef struct {
  arena *memory;
  int32_t count;
  VEC(int32_t) dense;   /* by name; WEFT_NO_STATE if not seen */
  weft_symbols *sparse; /* for names so high that `dense` would be mostly gaps */
} numbering;

weft_status numbering_add(numbering *states, int32_t *state);

static inline void numbering_prefetch(const numbering *states, int32_t name) {
  if (name >= 0 && name < states->dense.count) __builtin_prefetch(&states->dense.data[name]);
}

/* Replaces a name by its number. */
static inline weft_status numbering_apply(numbering *states, int32_t *state) {
  if (*state >= states->dense.count || states->dense.data[*state] == WEFT_NO_STATE) {
    return numbering_add(states, state);
  }
  *state = states->dense.data[*state];
  return WEFT_OK;
}

#endif
