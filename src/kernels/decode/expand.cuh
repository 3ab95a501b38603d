/* Token expansion (steps 1 and 2 of decode/core/rule.h): the active tokens' emitting arcs become
 * candidates. Each warp takes an equal share of the quads of arcs, whichever tokens they belong to,
 * and each lane a quad at a time. */
#ifndef WEFT_KERNELS_DECODE_EXPAND_CUH
#define WEFT_KERNELS_DECODE_EXPAND_CUH

#include <cuda_pipeline_primitives.h>

#include "decode/group.cuh"

/* Some active tokens, in shared memory. Among all active tokens' quads, theirs are [begin, end). */
struct token_tile {
  const active_token *tokens;
  uint32_t count;
  uint32_t begin;
  uint32_t end;
};

/* Starts to copy up to `room` active tokens, from `first` on, to the beginning of `area`. */
DEVICE_INLINE token_tile stage_tokens(block &self, uint32_t first, uint32_t room) {
  const channel_state &state = self.job.state;
  const active_token *active = in_global(self.job.buffers.active) + first;
  auto *staged = reinterpret_cast<active_token *>(area);
  token_tile tile = {staged, MIN(room, state.active - first), 0, state.active_quads};
  for (uint32_t i = threadIdx.x; i < tile.count; i += blockDim.x) {
    __pipeline_memcpy_async(&staged[i], &active[i], sizeof *staged);
  }
  __pipeline_commit();
  if (first > 0) tile.begin = active[0].start;
  if (first + tile.count < state.active) tile.end = active[tile.count].start;
  return tile;
}

/* The last token that starts at or before `position`, by a search in which the lanes split the
 * range 32 ways. */
DEVICE_INLINE uint32_t owner_of(const token_tile &tile, uint32_t position) {
  const uint32_t lane = lane_index();
  uint32_t owner = 0;
  for (uint32_t stride = WARP * WARP; stride > 0; stride /= WARP) {
    const uint32_t tried = owner + (lane + 1) * stride;
    const bool is_before = tried < tile.count && tile.tokens[tried].start <= position;
    owner += stride * __popc(this_warp().ballot(is_before));
  }
  return owner;
}

struct quad {
  arc_head arcs[QUAD];
  uint32_t first_arc;
  uint32_t owned; /* a bit for each arc that is the token's */
  uint32_t source;
  float above_best;
};

/* Gives the lane quad `position` + lane, if that is before `end`, and advances `owner` from the
 * owner of `position` to that of `position` + 32. Every token has a quad, so at most 32 tokens
 * start in between. */
DEVICE_INLINE quad load_quad(const arc_head *heads, const token_tile &tile, uint32_t position,
                             uint32_t end, uint32_t &owner) {
  const uint32_t lane = lane_index();
  const uint32_t later = owner + 1 + lane;
  const uint32_t gap = (later < tile.count ? tile.tokens[later].start : tile.end) - position - 1;
  const uint32_t lasts =
      cg::reduce(this_warp(), gap < WARP ? 1U << gap : 0, cg::bit_or<uint32_t>());
  const uint32_t own = owner + lanes_below(lasts);
  owner += __popc(lasts);
  if (position + lane >= end) return {};
  const active_token token = tile.tokens[own];
  const uint32_t number = position + lane - token.start;
  const uint32_t first_arc = (token.first_arc / QUAD + number) * QUAD;
  const int4 low = __ldg(reinterpret_cast<const int4 *>(heads + first_arc));
  const int4 high = __ldg(reinterpret_cast<const int4 *>(heads + first_arc) + 1);
  const uint32_t from_first = number == 0 ? ~0U << token.first_arc % QUAD : ~0U;
  const uint32_t up_to_last = lasts >> lane & 1 ? (2U << token.last_in_quad) - 1 : ~0U;
  return {{{low.x, __int_as_float(low.y)},
           {low.z, __int_as_float(low.w)},
           {high.x, __int_as_float(high.y)},
           {high.z, __int_as_float(high.w)}},
          first_arc,
          from_first & up_to_last,
          token.slot,
          token.above_best};
}

/* What the loop over quads would else read from shared memory again after every atomic. */
struct expansion {
  search_settings settings;
  float width;
  device_link *candidates;
  uint32_t capacity;
  const uint32_t *nexts;
  uint32_t least; /* in lane 0, the rank of the least candidate that the warp knows of */
};

/* Appends the candidates within the cutoff so far. Those past the buffer's capacity are only
 * counted. */
DEVICE_INLINE void keep_candidates(block &self, expansion &work, const quad &arcs,
                                   const float *row) {
  float scores[QUAD];
  float costs[QUAD];
  float least = INFINITY;
#pragma unroll
  for (uint32_t i = 0; i < QUAD; i++) {
    scores[i] = row[arcs.arcs[i].column];
    const float cost =
        candidate_cost(arcs.above_best, arcs.arcs[i].cost, acoustic_cost(work.settings, scores[i]));
    costs[i] = arcs.owned >> i & 1 ? cost : INFINITY;
    least = fminf(least, costs[i]);
  }
  const uint32_t own = cg::reduce(this_warp(), float_rank(least), cg::less<uint32_t>());
  const uint32_t known = min(own, this_warp().shfl(work.least, 0));
  const float cutoff = frame_cutoff(float_from_rank(known), work.width);
  if (!(float_from_rank(own) <= cutoff)) return;
  /* Nothing waits for this until the next quad. */
  if (lane_index() == 0) work.least = min(known, atomicMin(&counters(self).least, known));
  bool is_kept[QUAD];
  uint32_t places[QUAD];
#pragma unroll
  for (uint32_t i = 0; i < QUAD; i++) {
    is_kept[i] = costs[i] <= cutoff;
  }
  if (take_places(&counters(self).candidates, is_kept, places) > work.capacity) return;
  if (least <= cutoff) prefetch(&work.nexts[arcs.first_arc]);
#pragma unroll
  for (uint32_t i = 0; i < QUAD; i++) {
    if (!is_kept[i]) continue;
    in_global(work.candidates)[places[i]] = {arcs.source, float_bits(-scores[i]),
                                             arcs.first_arc + i, costs[i]};
  }
}

DEVICE_INLINE void expand_tile(block &self, const token_tile &tile, const float *row) {
  const channel_job &job = self.job;
  const arc_head *heads = job.graph.heads;
  const uint32_t share = ((tile.end - tile.begin - 1) / group_size() + 1) * WARP;
  uint32_t position = tile.begin + share * (group_thread() / WARP);
  const uint32_t end = MIN(position + share, tile.end);
  if (position >= end) return;
  /* The atomic changes nothing: it reads a word that other warps may be lowering. */
  expansion work = {
      self.settings,          self.width,
      job.buffers.candidates, job.buffers.capacity[CANDIDATES],
      job.graph.nexts,        lane_index() == 0 ? atomicMin(&counters(self).least, EMPTY) : EMPTY};
  uint32_t owner = owner_of(tile, position);
  quad coming = load_quad(heads, tile, position, end, owner);
  while (position < end) {
    const quad arcs = coming;
    position += WARP;
    if (position < end) coming = load_quad(heads, tile, position, end, owner);
    keep_candidates(self, work, arcs, row);
  }
}

/* Estimates the cutoff from the best token's arcs, of which the thread has the first. The best
 * candidate is seldom much cheaper than these, so most others can be rejected at once. */
DEVICE_INLINE void try_best_token(block &self, arc_head arc, const float *row) {
  const channel_state &state = self.job.state;
  if (threadIdx.x - lane_index() >= state.best_arcs) return;
  float least = INFINITY;
  for (uint32_t i = threadIdx.x; i < state.best_arcs; i += blockDim.x) {
    if (i > threadIdx.x) arc = in_global(self.job.graph.heads)[state.best_first_arc + i];
    least =
        fminf(least, candidate_cost(0, arc.cost, acoustic_cost(self.settings, row[arc.column])));
  }
  block_min(&counters(self).least, float_rank(least));
}

/* Leaves in the counters the best candidate's cost and the number of candidates stored. Some of
 * them may lie above the final cutoff. */
DEVICE_INLINE void gather_candidates(block &self, const float *row) {
  const channel_job &job = self.job;
  const uint32_t columns = job.columns;
  if (job.state.active == 0 || columns == 0) return;
  const bool row_fits = columns <= self.area_slots;
  const uint32_t token_words = 2 * self.area_slots - (row_fits ? columns : 0);
  float *staged_row = reinterpret_cast<float *>(area) + token_words;
  arc_head promising = {};
  if (threadIdx.x < job.state.best_arcs) {
    promising = in_global(job.graph.heads)[job.state.best_first_arc + threadIdx.x];
  }
  for (uint32_t column = threadIdx.x; row_fits && column < columns; column += blockDim.x) {
    __pipeline_memcpy_async(&staged_row[column], &row[column], sizeof(float));
    if (column % (LINE_BYTES / sizeof(float)) == 0 && job.rows_done + 1 < job.rows) {
      prefetch(row + columns + column);
    }
  }
  for (uint32_t first = 0; first < job.state.active;) {
    const token_tile tile =
        stage_tokens(self, first, token_words / (sizeof(active_token) / sizeof *area));
    __pipeline_wait_prior(0);
    __syncthreads();
    if (first == 0) try_best_token(self, promising, row_fits ? staged_row : row);
    __syncthreads();
    if (row_fits) {
      expand_tile(self, tile, staged_row);
    } else {
      expand_tile(self, tile, row);
    }
    first += tile.count;
    if (first < job.state.active) __syncthreads();
  }
}

#endif
