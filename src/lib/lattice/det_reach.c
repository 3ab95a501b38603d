#include "lattice/det_reach.h"

#include "base/heap.h"
#include "lattice/word_paths.h"

enum { NO_MEMBER = -1 };

typedef struct best_way {
  double cost; /* scaled; INFINITY unless the state is open */
  double graph;
  double acoustic;
  int64_t arc;    /* the last, or NO_SLOT */
  int32_t before; /* the state that it leaves, or ~(the source's member) */
  int32_t length; /* in tokens */
  int32_t member; /* of the new subset, once the state is settled; or NO_MEMBER */
} best_way;

#define IS_LOWER(a, b) ((a) < (b))
DEFINE_HEAP(open_states, int32_t, IS_LOWER)

weft_status reach_begin(subset_maker *maker) {
  const int32_t num_states = maker->plan->fsa->num_states;
  TRY(ALLOC(maker->memory, maker->ways, num_states));
  TRY(ALLOC(maker->memory, maker->open, num_states));
  for (int32_t state = 0; state < num_states; state++) {
    maker->ways[state].cost = INFINITY;
  }
  return VEC_RESERVE(maker->memory, maker->tokens, 1);
}

/* `way` holds all but what its arc adds. Of ways that tie, the lower graph cost wins, and then the
 * first. */
static inline void offer(subset_maker *maker, int32_t state, best_way way) {
  const weft_fsa *fsa = maker->plan->fsa;
  if (way.arc != NO_SLOT) {
    int32_t count;
    slot_tokens(fsa, way.arc, &count);
    way.length += count;
    way.graph += fsa->arcs[way.arc].cost;
    way.acoustic += fsa->acoustic ? fsa->acoustic[way.arc] : 0;
  }
  way.cost = scaled_weight(maker->plan->scales, way.graph, way.acoustic);
  best_way *known = &maker->ways[state];
  if (known->cost == INFINITY) open_states_push(maker->open, &maker->num_open, state);
  if (way.cost < known->cost || (way.cost == known->cost && way.graph < known->graph)) *known = way;
}

void reach_from(subset_maker *maker, const word_subset *source, int32_t member, int64_t arc) {
  const subset_member *from = &source->members[member];
  const word_weight *owed = &from->owed;
  const best_way way = {0, owed->graph, owed->acoustic, arc, ~member, owed->length, NO_MEMBER};
  offer(maker, arc == NO_SLOT ? from->state : maker->plan->fsa->arcs[arc].next, way);
}

/* Returns whether a path may go on from the state with a word, or end in it. */
static inline bool follow_wordless_arcs(subset_maker *maker, int32_t state) {
  const weft_fsa *fsa = maker->plan->fsa;
  const best_way here = maker->ways[state];
  bool is_member = fsa->finals[state] != INFINITY;
  for (int64_t arc = fsa->offsets[state]; arc < fsa->offsets[state + 1]; arc++) {
    const int32_t next = fsa->arcs[arc].next;
    if (planned_arc_cost(maker->plan, arc) + maker->backward[next] == INFINITY) continue;
    if (fsa->arcs[arc].olabel != WEFT_EPSILON) {
      is_member = true;
      continue;
    }
    offer(maker, next,
          (best_way){0, here.graph, here.acoustic, arc, state, here.length, NO_MEMBER});
  }
  return is_member;
}

/* Walks back until it meets a string that is spelled out already. */
static void spell(const subset_maker *maker, const word_subset *source, const best_way *way,
                  int32_t *string) {
  int32_t length = way->length;
  for (;;) {
    int32_t count = 0;
    const int32_t *tokens =
        way->arc == NO_SLOT ? NULL : slot_tokens(maker->plan->fsa, way->arc, &count);
    while (count > 0) {
      string[--length] = tokens[--count];
    }
    if (way->before < 0) break;
    way = &maker->ways[way->before];
    if (way->member != NO_MEMBER) break;
  }
  const int32_t *known = way->member != NO_MEMBER
                             ? maker->tokens.data + maker->members.data[way->member].owed.first
                             : source->tokens + source->members[~way->before].owed.first;
  memcpy(string, known, length * sizeof *string);
}

static weft_status add_member(subset_maker *maker, const word_subset *source, int32_t state) {
  best_way *way = &maker->ways[state];
  const word_weight owed = {way->graph, way->acoustic, maker->tokens.count, way->length};
  if ((owed.first + owed.length) * (int64_t)sizeof(int32_t) > maker->max_bytes) {
    return WEFT_ERROR_LIMIT;
  }
  TRY(VEC_RESERVE(maker->memory, maker->tokens, owed.length));
  spell(maker, source, way, maker->tokens.data + owed.first);
  maker->tokens.count += owed.length;
  way->member = (int32_t)maker->members.count;
  return VEC_PUSH(maker->memory, maker->members, (subset_member){owed, state});
}

weft_status reach_subset(subset_maker *maker, const word_subset *source, subset_kind kind,
                         word_subset *out) {
  maker->members.count = maker->tokens.count = 0;
  while (maker->num_open > 0) {
    const int32_t state = open_states_pop(maker->open, &maker->num_open);
    maker->ways[state].cost = INFINITY;
    if (kind == SUBSET_KERNEL || follow_wordless_arcs(maker, state)) {
      TRY(add_member(maker, source, state));
    }
  }
  *out = (word_subset){maker->members.data, maker->tokens.data, maker->tokens.count,
                       (int32_t)maker->members.count};
  return WEFT_OK;
}

word_weight common_weight(const word_subset *subset, weft_scales scales) {
  word_weight common = subset->members[0].owed;
  double least = scaled_weight(scales, common.graph, common.acoustic);
  for (int32_t i = 1; i < subset->num_members; i++) {
    const word_weight *owed = &subset->members[i].owed;
    const double cost = scaled_weight(scales, owed->graph, owed->acoustic);
    if (cost < least) {
      least = cost;
      common.graph = owed->graph;
      common.acoustic = owed->acoustic;
    }
    const int32_t *string = subset->tokens + owed->first;
    common.length = LESSER(common.length, owed->length);
    for (int32_t place = 0; place < common.length; place++) {
      if (string[place] != subset->tokens[place]) common.length = place;
    }
  }
  return common;
}

void remove_common_weight(word_subset *subset, word_weight common) {
  subset->num_tokens = 0;
  for (int32_t i = 0; i < subset->num_members; i++) {
    word_weight *owed = &subset->members[i].owed;
    owed->graph -= common.graph;
    owed->acoustic -= common.acoustic;
    owed->length -= common.length;
    if (common.length > 0) {
      memmove(subset->tokens + subset->num_tokens, subset->tokens + owed->first + common.length,
              owed->length * sizeof(int32_t));
    }
    owed->first = subset->num_tokens;
    subset->num_tokens += owed->length;
  }
}
