/* Token recombination and epsilon closure on the CPU (step 3 of decode/core/rule.h). */
#include "decode/wfst/beam_steps.h"

enum { MIN_TABLE_BITS = 6 };
/* As its state, and as its token. */
#define EMPTY_SLOT UINT32_MAX

static inline uint32_t home_of(uint32_t state, int bits) {
  return state * 0x9E3779B1U >> (32 - bits);
}

static inline slot *find_slot(slot *table, int bits, uint32_t state) {
  const uint32_t mask = (uint32_t)(((uint64_t)1 << bits) - 1);
  uint32_t at = home_of(state, bits);
  while ((table[at].state != state) & (table[at].state != EMPTY_SLOT)) {
    at = (at + 1) & mask;
  }
  return &table[at];
}

/* Makes room for `extra` more tokens and as many links. */
static weft_status reserve_tokens(beam_search *search, int64_t extra) {
  arena *memory = memory_of(search);
  TRY(VEC_RESERVE(memory, search->tokens, extra));
  search->spans.count = search->tokens.count;
  TRY(VEC_RESERVE(memory, search->spans, extra));
  TRY(VEC_RESERVE(memory, search->queue, extra));
  TRY(VEC_RESERVE(memory, search->store.links, extra));
  const int64_t tokens = search->tokens.count + extra;
  if (2 * tokens < search->table.count) return WEFT_OK;
  int bits = MIN_TABLE_BITS;
  while (bits < 32 && ((int64_t)1 << bits) < 3 * tokens) {
    bits++;
  }
  search->table.count = 0;
  TRY(VEC_RESERVE(memory, search->table, (int64_t)1 << bits));
  search->table.count = (int64_t)1 << bits;
  search->table_bits = bits;
  memset(search->table.data, 0xFF, search->table.count * sizeof(slot));
  for (uint32_t index = 0; index < search->tokens.count; index++) {
    const uint32_t state = search->tokens.data[index].state;
    *find_slot(search->table.data, bits, state) = (slot){state, index};
  }
  return WEFT_OK;
}

/* The ends of the arrays that a new link adds to. A loop keeps them in registers. */
typedef struct {
  slot *table;
  int table_bits;
  token *tokens;
  state_span *spans;
  uint32_t num_tokens;
  improvement *queue_end;
  stored_link *links_end;
} frame_ends;

/* After reserve_tokens. */
static inline frame_ends ends_of(const beam_search *search) {
  return (frame_ends){search->table.data,
                      search->table_bits,
                      search->tokens.data,
                      search->spans.data,
                      (uint32_t)search->tokens.count,
                      search->queue.data + search->queue.count,
                      search->store.links.data + search->store.links.count};
}

static inline void store_ends(beam_search *search, frame_ends ends) {
  search->tokens.count = ends.num_tokens;
  search->queue.count = ends.queue_end - search->queue.data;
  search->store.links.count = ends.links_end - search->store.links.data;
}

/* Records a link into `state`. link.slack holds the path's cost until settle_links. Each array is
 * written past its end, which moves only if need be: no branch on that could be predicted. */
__attribute__((always_inline)) static inline void reach(const beam_search *search, frame_ends *ends,
                                                        uint32_t state, stored_link link) {
  slot *found = find_slot(ends->table, ends->table_bits, state);
  link.target = MIN(found->token, ends->num_tokens);
  *found = (slot){state, link.target};
  ends->tokens[ends->num_tokens] = (token){state, INFINITY};
  ends->num_tokens += link.target == ends->num_tokens;
  const float before = ends->tokens[link.target].cost;
  ends->tokens[link.target].cost = MIN(link.slack, before);
  *ends->queue_end = (improvement){link.target, link.slack};
  const state_offsets *offsets = offsets_of(search, state);
  ends->spans[link.target] = (state_span){offsets[0], offsets[1]};
  ends->queue_end += (link.slack < before) & (offsets[1].epsilon > offsets[0].epsilon);
  *ends->links_end++ = link;
}

static inline void fetch_state(const beam_search *search, uint32_t state) {
  if (!search->cache) prefetch(&search->offsets[state]);
}

/* An epsilon among the arcs is read there, as the next frame will need the same cache line. */
static inline epsilon_arc epsilon_of(const beam_search *search, state_offsets begin,
                                     uint32_t number) {
  if (search->epsilons) return search->epsilons[begin.epsilon + number];
  const weft_arc *arc = &search->arcs[begin.arc + number];
  return (epsilon_arc){begin.arc + number, arc->cost, arc->next};
}

static inline void fetch_epsilons(const beam_search *search, int64_t queued) {
  if (queued >= search->queue.count) return;
  const state_offsets begin = search->spans.data[search->queue.data[queued].token].begin;
  prefetch(search->epsilons ? (const void *)&search->epsilons[begin.epsilon]
                            : &search->arcs[begin.arc]);
}

/* Empties the queue into `epsilon_candidates`. */
static weft_status gather_epsilons(beam_search *search, float cutoff) {
  search->epsilon_candidates.count = 0;
  for (int64_t i = 0; i < FAR_AHEAD; i++) {
    fetch_epsilons(search, i);
  }
  for (int64_t i = 0; i < search->queue.count; i++) {
    fetch_epsilons(search, i + FAR_AHEAD);
    const improvement from = search->queue.data[i];
    if (search->tokens.data[from.token].cost != from.cost) continue;
    const state_span own = search->spans.data[from.token];
    const uint32_t epsilons = own.end.epsilon - own.begin.epsilon;
    search->stats.arcs += epsilons;
    TRY(VEC_RESERVE(memory_of(search), search->epsilon_candidates, epsilons));
    epsilon_candidate *found = search->epsilon_candidates.data;
    int64_t count = search->epsilon_candidates.count;
    for (uint32_t number = 0; number < epsilons; number++) {
      const epsilon_arc arc = epsilon_of(search, own.begin, number);
      const float cost = from.cost + arc.cost;
      found[count] = (epsilon_candidate){from, arc.arc, arc.next, cost};
      count += cost <= cutoff;
    }
    search->epsilon_candidates.count = count;
  }
  search->queue.count = 0;
  return WEFT_OK;
}

weft_status follow_epsilons(beam_search *search, float cutoff) {
  while (search->queue.count > 0) {
    TRY(gather_epsilons(search, cutoff));
    const epsilon_candidate *items = search->epsilon_candidates.data;
    const int64_t count = search->epsilon_candidates.count;
    for (int64_t i = 0; search->cache && i < count; i++) {
      TRY(load_state(search, items[i].next));
    }
    TRY(reserve_tokens(search, count));
    for (int64_t i = 0; i < MIN(count, FAR_AHEAD); i++) {
      fetch_state(search, items[i].next);
    }
    frame_ends ends = ends_of(search);
    for (int64_t i = 0; i < count; i++) {
      if (i + FAR_AHEAD < count) fetch_state(search, items[i + FAR_AHEAD].next);
      const epsilon_candidate item = items[i];
      reach(search, &ends, item.next,
            (stored_link){item.from.token, 0, item.arc, item.cost, item.from.cost});
    }
    store_ends(search, ends);
  }
  return WEFT_OK;
}

weft_status settle_links(beam_search *search, int64_t first, int64_t first_epsilon) {
  link_store *store = &search->store;
  const token *tokens = search->tokens.data;
  const float beam = search->settings.lattice_beam;
  frame_links frame = {.first = first, .tokens = search->tokens.count, .traced = NO_TOKEN};
  int64_t kept = first;
  for (int64_t i = first; i < first_epsilon; i++) {
    stored_link link = store->links.data[i];
    link.slack -= tokens[link.target].cost;
    store->links.data[kept] = link;
    kept += link.slack <= beam;
  }
  frame.first_epsilon = kept;
  for (int64_t i = first_epsilon; i < store->links.count; i++) {
    stored_link link = store->links.data[i];
    const bool is_current = link.acoustic == tokens[link.source].cost;
    link.slack -= tokens[link.target].cost;
    link.acoustic = 0;
    store->links.data[kept] = link;
    kept += is_current & (link.slack <= beam);
  }
  frame.end = store->links.count = kept;
  return VEC_PUSH(memory_of(search), store->frames, frame);
}

static weft_status open_frame(beam_search *search, int64_t candidates) {
  search->tokens.count = search->table.count = search->queue.count = 0;
  search->store.links.count = search->first_link;
  return reserve_tokens(search, candidates);
}

weft_status make_start_token(beam_search *search) {
  TRY(open_frame(search, 1));
  frame_ends ends = ends_of(search);
  reach(search, &ends, search->graph->start, (stored_link){.arc = NO_ARC});
  store_ends(search, ends);
  return WEFT_OK;
}

weft_status make_tokens(beam_search *search, const float *row) {
  const search_graph *graph = search->graph;
  const candidate *items = search->candidates.data;
  const int64_t count = search->candidates.count;
  for (int64_t i = 0; search->cache && i < count; i++) {
    TRY(load_state(search, items[i].next));
  }
  TRY(open_frame(search, count));
  frame_ends ends = ends_of(search);
  for (int64_t i = 0; i < count; i++) {
    if (i + FAR_AHEAD < count) {
      const uint32_t coming = items[i + FAR_AHEAD].next;
      fetch_state(search, coming);
      prefetch(&ends.table[home_of(coming, ends.table_bits)]);
    }
    const candidate item = items[i];
    const float acoustic = -row[column_of_label(graph, item.label)];
    reach(search, &ends, item.next, (stored_link){item.source, 0, item.arc, item.cost, acoustic});
  }
  store_ends(search, ends);
  return WEFT_OK;
}
