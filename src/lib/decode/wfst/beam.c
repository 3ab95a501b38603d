/* Token-passing beam search on the CPU. Its time goes mostly to cache misses in the graph, so each
 * step of a frame is its own loop over flat arrays, which can prefetch far ahead. */
#include "decode/wfst/beam.h"

#include "base/context.h"
#include "decode/core/narrowing_rule.h"
#include "decode/core/select.h"
#include "decode/wfst/beam_steps.h"

static void close_search(void *self) {
  weft_release(((beam_search *)self)->cache);
}

weft_status beam_create(weft_context *ctx, search_settings settings, beam_search **out) {
  TRY(OBJECT_CREATE(ctx, *out, close_search));
  (*out)->settings = settings;
  return WEFT_OK;
}

static float final_cost(const beam_search *search, uint32_t state) {
  const graph_cache *cache = search->cache;
  return cache ? cache->finals.data[place_of_state(cache, state)]
               : search->graph->fsa->finals[state];
}

graph_view beam_view(const beam_search *search, const search_graph *graph) {
  if (!graph->file) return (graph_view){graph->start, graph->fsa->arcs, graph->fsa->finals, NULL};
  return (graph_view){graph->start, search->arcs, NULL, search->cache->arc_numbers.data};
}

static inline uint64_t key_of(token item) {
  return token_key(float_rank(item.cost), item.state);
}

static uint32_t find_best_token(const beam_search *search) {
  const token *tokens = search->tokens.data;
  uint32_t best = 0;
  for (uint32_t index = 1; index < search->tokens.count; index++) {
    if (tokens[index].cost > tokens[best].cost) continue;
    if (key_of(tokens[index]) < key_of(tokens[best])) best = index;
  }
  return best;
}

static float best_cost(const beam_search *search) {
  return search->tokens.data[search->best_token].cost;
}

static float last_cost(const beam_search *search) {
  return float_from_rank(search->last_key >> 32);
}

/* Finds the best token and the last one to expand. */
static weft_status rank_tokens(beam_search *search) {
  const uint32_t total = (uint32_t)search->tokens.count;
  search->best_token = find_best_token(search);
  const float limit = frame_cutoff(best_cost(search), search->settings.beam);
  uint32_t within = 0;
  for (uint32_t index = 0; index < total; index++) {
    within += search->tokens.data[index].cost <= limit;
  }
  search->tokens_within_beam = within;
  search->last_key = token_key(float_rank(limit), UINT32_MAX);
  const uint32_t wanted = tokens_to_expand(search->settings, total, within);
  if (wanted == within) return WEFT_OK;
  TRY(VEC_RESERVE(memory_of(search), search->keys, total));
  for (uint32_t index = 0; index < total; index++) {
    search->keys.data[index] = key_of(search->tokens.data[index]);
  }
  search->last_key = select_key(search->keys.data, total, wanted - 1);
  return WEFT_OK;
}

static weft_status list_active_tokens(beam_search *search) {
  const token *tokens = search->tokens.data;
  const float best = best_cost(search);
  const uint64_t last_key = search->last_key;
  search->active.count = 0;
  TRY(VEC_RESERVE(memory_of(search), search->active, search->tokens.count + LOOK_AHEAD));
  active_token *active = search->active.data;
  int64_t count = 0;
  int64_t arcs = 0;
  for (uint32_t index = 0; index < search->tokens.count; index++) {
    const token item = tokens[index];
    const state_span own = search->spans.data[index];
    const bool is_active = key_of(item) <= last_key;
    active[count] = (active_token){own.begin.arc, own.end.arc, index, item.cost - best};
    count += is_active;
    arcs += (own.end.arc - own.begin.arc) & -(uint32_t)is_active;
  }
  memset(active + count, 0, LOOK_AHEAD * sizeof *active);
  search->active.count = count;
  search->active_arcs = arcs;
  return WEFT_OK;
}

static weft_status complete_tokens(beam_search *search, float cutoff) {
  search->first_epsilon_link = search->store.links.count;
  TRY(follow_epsilons(search, cutoff));
  return rank_tokens(search);
}

static weft_status close_frame(beam_search *search) {
  TRY(settle_links(search, search->first_link, search->first_epsilon_link));
  search->stats.tokens += search->tokens.count;
  TRY(link_store_prune_early(memory_of(search), &search->store, search->settings.lattice_beam));
  search->beam_before = search->beam;
  search->beam = next_beam(search->settings, (uint32_t)search->tokens.count,
                           search->tokens_within_beam, last_cost(search) - best_cost(search));
  return list_active_tokens(search);
}

/* A cache serves one utterance after another. */
static weft_status take_graph(weft_context *ctx, beam_search *search, const search_graph *graph) {
  if (search->cache && search->cache->graph != graph) {
    weft_release(search->cache);
    search->cache = NULL;
  }
  search->graph = graph;
  if (graph->file) {
    if (!search->cache) TRY(graph_cache_create(ctx, graph, &search->cache));
    point_to_cache(search);
    return load_state(search, graph->start);
  }
  search->offsets = graph->offsets;
  search->arcs = graph->fsa->arcs;
  search->num_arcs = graph->fsa->num_arcs;
  search->epsilons = graph->fsa->properties & WEFT_ILABEL_SORTED ? NULL : graph->epsilons;
  search->least_wide_cost = graph->least_wide_cost;
  return WEFT_OK;
}

weft_status beam_begin(weft_context *ctx, beam_search *search, const search_graph *graph) {
  object_arena(ctx, search);
  TRY(take_graph(ctx, search, graph));
  search->stats = (search_stats){0};
  search->beam = search->settings.beam;
  search->first_link = 0;
  link_store_clear(&search->store);
  TRY(make_start_token(search));
  TRY(complete_tokens(search, frame_cutoff(0, search->beam)));
  return close_frame(search);
}

static weft_status read_frame(beam_search *search, const float *row, bool may_be_last) {
  const float gain = search->graph->epsilon_gain;
  const bool is_narrowed = !may_be_last && is_worth_narrowing(search->beam, search->beam_before);
  float width = is_narrowed
                    ? first_width(search->settings, gain, search->beam_before, search->active_arcs)
                    : search->beam;
  TRY(compute_label_costs(memory_of(search), search->settings, search->graph, row,
                          &search->labels));
  float least = least_from_best_token(search);
  search->first_link = search->store.links.count;
  for (;;) {
    TRY(gather_candidates(search, width, &least));
    search->stats.is_stuck = search->candidates.count == 0;
    if (search->stats.is_stuck) return WEFT_OK;
    TRY(make_tokens(search, row));
    TRY(complete_tokens(search, frame_cutoff(least, width)));
    if (width == search->beam) return close_frame(search);
    const narrowed_frame frame = {width, least, best_cost(search), last_cost(search),
                                  (uint32_t)search->tokens.count};
    width = next_width(search->settings, gain, frame);
    if (width == frame.width) return close_frame(search);
  }
}

weft_status beam_advance(weft_context *ctx, beam_search *search, const weft_matrix *scores) {
  object_arena(ctx, search);
  for (int64_t row = 0; row < scores->rows && !search->stats.is_stuck; row++) {
    TRY(check_cancelled(ctx));
    TRY(read_frame(search, scores->data + row * scores->columns, row + 1 == scores->rows));
  }
  return WEFT_OK;
}

weft_status beam_trace(weft_context *ctx, beam_search *search, search_outcome *out) {
  search->result.count = 0;
  TRY(link_store_trace(object_arena(ctx, search), &search->store, search->best_token,
                       &search->result));
  *out = (search_outcome){search->result.data, search->result.count, search->stats};
  return WEFT_OK;
}

weft_status beam_finish(weft_context *ctx, beam_search *search, search_outcome *out) {
  arena *memory = object_arena(ctx, search);
  const token *tokens = search->tokens.data;
  TRY(VEC_RESERVE(memory, search->store.extras, search->tokens.count));
  float *extras = search->store.extras.data;
  float best = INFINITY;
  for (int64_t i = 0; i < search->tokens.count; i++) {
    extras[i] = tokens[i].cost + final_cost(search, tokens[i].state);
    best = MIN(best, extras[i]);
  }
  const bool is_partial = search->stats.is_stuck || best == INFINITY;
  for (int64_t i = 0; i < search->tokens.count; i++) {
    extras[i] = is_partial ? tokens[i].cost - tokens[search->best_token].cost : extras[i] - best;
  }
  search->stats.is_partial = is_partial;
  search->result.count = 0;
  TRY(link_store_finish(memory, &search->store, search->settings.lattice_beam, &search->result));
  lattice_link *link = search->result.data + search->result.count - 1;
  for (; search->cache && link->frame == search->store.frames.count; link--) {
    link->acoustic = final_cost(search, tokens[link->source].state);
  }
  *out = (search_outcome){search->result.data, search->result.count, search->stats};
  return WEFT_OK;
}
