/* Token recombination and epsilon closure (step 3 of decode/core/rule.h). Candidates go into a hash
 * table, whose slots are the frame's tokens, and input epsilons are followed in rounds. */
#ifndef WEFT_KERNELS_DECODE_TOKENS_CUH
#define WEFT_KERNELS_DECODE_TOKENS_CUH

#include "decode/table.cuh"

/* The epsilons to follow from a token that has just reached a cost. */
struct epsilon_run {
  uint32_t slot;
  float cost;
  uint32_t first;
  uint32_t count;
};

/* Called by a whole warp. A lane without a target has the key EMPTY, and gets NO_TOKEN as its
 * slot. */
DEVICE_INLINE epsilon_run reach(block &self, const token_table &table, arc_target target,
                                float cost) {
  const uint32_t slot = target.key != EMPTY ? find_slot(self, table, target.key) : NO_TOKEN;
  /* Lanes leave the probing loop at different times, and would stay diverged. */
  __syncwarp();
  const uint32_t rank = float_rank(cost);
  const bool improves = slot != NO_TOKEN && atomicMin(table.rank_at(slot), rank) > rank;
  return {slot, cost, target.first_epsilon,
          improves ? target.end_epsilon - target.first_epsilon : 0};
}

/* Called by a whole warp. Appends the epsilons to the candidates, for the next round. */
template <uint32_t N>
DEVICE_INLINE void queue_epsilons(block &self, const epsilon_run (&runs)[N]) {
  const uint32_t capacity = self.job.buffers.capacity[CANDIDATES];
  uint32_t own = 0;
#pragma unroll
  for (const epsilon_run &run : runs) {
    own += run.count;
  }
  if (!this_warp().any(own > 0)) return;
  const uint32_t through_own = cg::inclusive_scan(this_warp(), own);
  const uint32_t first =
      lane_index() == WARP - 1 ? atomicAdd(&counters(self).candidates, through_own) : 0;
  uint32_t at = this_warp().shfl(first, WARP - 1) + through_own - own;
  device_link *candidates = in_global(self.job.buffers.candidates);
#pragma unroll
  for (const epsilon_run &run : runs) {
    if (run.count == 0) continue;
    if (run.count > capacity - MIN(at, capacity)) {
      atomicMax(&counters(self).candidates_needed, at + MIN(run.count, UINT32_MAX - at));
    } else {
      prefetch(&self.job.graph.epsilons[run.first]);
#pragma unroll 1
      for (uint32_t i = 0; i < run.count; i++) {
        candidates[at + i] = {run.slot, NO_TOKEN, run.first + i, run.cost};
      }
    }
    at += run.count;
  }
  __syncwarp();
}

/* Also prefetches the offsets that an active token will need. */
DEVICE_INLINE arc_target target_of(const block &self, uint32_t key) {
  if (key == EMPTY) return {key, 0, 0};
  const state_offsets *offsets = self.job.graph.offsets + key / 2;
  if (key % 2) return {key, __ldg(&offsets[0].epsilon), __ldg(&offsets[1].epsilon)};
  prefetch(offsets);
  return {key, 0, 0};
}

/* Each candidate needs three reads in a row, so a thread takes several through them together. */
DEVICE_INLINE void insert_candidates(block &self, const token_table &table, uint32_t count,
                                     float cutoff) {
  const decode_graph_view &graph = self.job.graph;
  device_link *candidates = in_global(self.job.buffers.candidates);
  float *acoustics = in_global(self.job.buffers.candidate_acoustics);
  for (uint32_t first = group_thread(); first - lane_index() < count;
       first += BATCH * group_size()) {
    device_link links[BATCH];
    uint32_t keys[BATCH];
    arc_target targets[BATCH];
    epsilon_run runs[BATCH] = {};
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      const uint32_t index = first + i * group_size();
      links[i] = index < count ? candidates[index] : device_link{0, 0, NO_ARC, INFINITY};
    }
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      const bool survives = links[i].slack <= cutoff;
      keys[i] = survives ? graph.start_key : EMPTY;
      if (survives && links[i].arc != NO_ARC) keys[i] = __ldg(&graph.nexts[links[i].arc]);
    }
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      targets[i] = target_of(self, keys[i]);
    }
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      const uint32_t index = first + i * group_size();
      if (index - lane_index() >= count) break;
      runs[i] = reach(self, table, targets[i], links[i].slack);
      if (index >= count) continue;
      acoustics[index] = float_from_bits(links[i].target);
      candidates[index].target = runs[i].slot;
    }
    queue_epsilons(self, runs);
  }
}

/* Called by a whole warp, and says whether the lane's epsilon was still current. `link` is the
 * candidate at `index`, or has the source NO_TOKEN. As on the CPU, it then stores its source
 * token's cost in place of an acoustic cost. */
DEVICE_INLINE bool follow_epsilon(block &self, const token_table &table, uint32_t index,
                                  device_link link, float cutoff) {
  const channel_buffers &buffers = self.job.buffers;
  const bool is_mine = link.source != NO_TOKEN;
  const uint32_t rank = float_rank(link.slack);
  uint4 words = {};
  if (is_mine) words = __ldg(reinterpret_cast<const uint4 *>(self.job.graph.epsilons) + link.arc);
  /* This atomic changes nothing: it reads a word that other threads may be updating. */
  const bool is_current = is_mine && atomicMin(table.rank_at(link.source), rank) == rank;
  const float cost = link.slack + float_from_bits(words.x);
  const bool survives = is_current && cost <= cutoff;
  const epsilon_run runs[] = {
      reach(self, table, {survives ? words.y : EMPTY, words.z, words.w}, cost)};
  queue_epsilons(self, runs);
  if (!survives) return is_current;
  prefetch(&self.job.graph.offsets[words.y / 2]);
  in_global(buffers.candidates)[index] = {link.source, runs[0].slot, link.arc, cost};
  in_global(buffers.candidate_acoustics)[index] = link.slack;
  /* Only a negative cost can beat the least candidate. */
  if (float_rank(cost) < self.now.least) atomicMin(&counters(self).best, float_rank(cost));
  return true;
}

/* The epsilons are the candidates from `begin` on. Stops early if anything runs out of room. */
DEVICE_INLINE void follow_epsilons(block &self, const token_table &table, uint32_t begin,
                                   float cutoff) {
  const device_link *candidates = in_global(self.job.buffers.candidates);
  const device_link none = {NO_TOKEN, 0, 0, 0};
  uint32_t visited = 0;
  for (;;) {
    sync_group(self);
    const uint32_t end = self.now.candidates;
    if (begin == end || self.now.is_table_full || self.now.candidates_needed > 0) break;
    uint32_t index = begin + group_thread();
    device_link coming = index < end ? candidates[index] : none;
    sync_reads();
    for (; index - lane_index() < end; index += group_size()) {
      const device_link link = coming;
      coming = index + group_size() < end ? candidates[index + group_size()] : none;
      visited += follow_epsilon(self, table, index, link, cutoff);
    }
    begin = end;
  }
  block_add(&counters(self).epsilon_arcs, visited);
}

/* Appends the candidates [begin, end) to the links. Drops those whose slack exceeds the lattice
 * beam, and epsilons whose source token has improved since. */
template <bool are_epsilons>
DEVICE_INLINE void settle_links(block &self, const token_table &table, uint32_t begin, uint32_t end,
                                uint32_t first_link, uint32_t *counter) {
  const channel_buffers &buffers = self.job.buffers;
  for (uint32_t first = begin + group_thread(); first - lane_index() < end;
       first += BATCH * group_size()) {
    device_link links[BATCH];
    float acoustics[BATCH];
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      const uint32_t index = first + i * group_size();
      links[i] =
          index < end ? in_global(buffers.candidates)[index] : device_link{0, NO_TOKEN, 0, 0};
      acoustics[i] = index < end ? in_global(buffers.candidate_acoustics)[index] : 0;
    }
    bool is_kept[BATCH];
    uint32_t places[BATCH];
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      device_link &link = links[i];
      bool is_live = link.target != NO_TOKEN;
      if (are_epsilons)
        is_live = is_live && float_rank(acoustics[i]) == *table.rank_at(link.source);
      if (is_live) link.slack -= float_from_rank(*table.rank_at(link.target));
      is_kept[i] = is_live && link.slack <= self.settings.lattice_beam;
    }
    take_places(counter, is_kept, places);
#pragma unroll
    for (uint32_t i = 0; i < BATCH; i++) {
      if (!is_kept[i]) continue;
      in_global(buffers.links)[first_link + places[i]] = links[i];
      in_global(buffers.link_acoustics)[first_link + places[i]] = are_epsilons ? 0 : acoustics[i];
    }
  }
}

#endif
