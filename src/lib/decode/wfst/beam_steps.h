/* The state of a search on the CPU, and the steps of a frame that beam.c puts together. */
#ifndef WEFT_DECODE_WFST_BEAM_STEPS_H
#define WEFT_DECODE_WFST_BEAM_STEPS_H

#include "base/prefetch.h"
#include "decode/wfst/beam.h"
#include "decode/wfst/graph_cache.h"
#include "decode/wfst/label_costs.h"

/* How many items ahead a loop prefetches. */
enum { LOOK_AHEAD = 14, FAR_AHEAD = 24 };

typedef struct {
  uint32_t state;
  float cost;
} token;

/* A token keeps these, since a second look into a large graph would miss the TLB again. */
typedef struct {
  state_offsets begin;
  state_offsets end;
} state_span;

typedef struct {
  uint32_t state;
  uint32_t token;
} slot;

typedef struct {
  uint32_t first_arc;
  uint32_t end_arc;
  uint32_t token;
  float above_best;
} active_token;

typedef struct {
  uint32_t arc;
  uint32_t source;
  float cost;
  int32_t next;
  int32_t label;
} candidate;

/* A token with input epsilons that has just reached this cost. */
typedef struct {
  uint32_t token;
  float cost;
} improvement;

typedef struct {
  improvement from;
  uint32_t arc;
  uint32_t next;
  float cost;
} epsilon_candidate;

struct beam_search {
  object_header base;
  search_settings settings;
  const search_graph *graph;
  graph_cache *cache; /* if the graph is in a file */
  /* The arrays of one of those two. */
  const state_offsets *offsets;
  const weft_arc *arcs;
  int64_t num_arcs;
  const epsilon_arc *epsilons; /* NULL if they lie first among each state's arcs */
  float least_wide_cost;
  search_stats stats;
  float beam; /* of the next frame */
  float beam_before;
  uint32_t best_token;
  uint32_t tokens_within_beam;
  uint64_t last_key; /* of the tokens to expand */
  int64_t active_arcs;
  int64_t first_link; /* of the newest frame */
  int64_t first_epsilon_link;
  int table_bits;
  VEC(slot) table;
  VEC(token) tokens;
  VEC(state_span) spans; /* by token */
  VEC(active_token) active;
  VEC(candidate) candidates;
  VEC(epsilon_candidate) epsilon_candidates;
  VEC(improvement) queue;
  VEC(uint64_t) keys;
  label_costs labels;
  link_store store;
  link_vec result;
};

static inline arena *memory_of(beam_search *search) {
  return &search->base.memory;
}

static inline void point_to_cache(beam_search *search) {
  search->offsets = search->cache->offsets.data;
  search->arcs = search->cache->arcs.data;
  search->num_arcs = search->cache->arcs.count;
  search->epsilons = search->cache->epsilons.data;
  search->least_wide_cost = search->cache->least_wide_cost;
}

/* Comes before a state gets a token. May move the arrays. */
static inline weft_status load_state(beam_search *search, uint32_t state) {
  if (!search->cache || graph_cache_has(search->cache, state)) return WEFT_OK;
  TRY(graph_cache_read(memory_of(search)->ctx, search->cache, state));
  point_to_cache(search);
  return WEFT_OK;
}

/* The state's record, which its end follows. */
static inline const state_offsets *offsets_of(const beam_search *search, uint32_t state) {
  return &search->offsets[search->cache ? place_of_state(search->cache, state) : state];
}

/* An estimate for the cutoff. The best candidate is seldom much cheaper, so most others can be
 * rejected at once. */
float least_from_best_token(const beam_search *search);
/* Lowers `least_known` to the best candidate's cost, and keeps those within `width` of it. */
weft_status gather_candidates(beam_search *search, float width, float *least_known);

/* Each of these two opens a frame, and forgets an earlier try at it. */
weft_status make_start_token(beam_search *search);
weft_status make_tokens(beam_search *search, const float *row);
/* Goes in rounds. Until settle_links, an epsilon link's `acoustic` holds the cost that its source
 * token had. */
weft_status follow_epsilons(beam_search *search, float cutoff);
/* Turns the new links' costs into slacks. Drops links whose slack exceeds the lattice beam, and
 * epsilons whose source token has improved since. */
weft_status settle_links(beam_search *search, int64_t first, int64_t first_epsilon);

#endif
