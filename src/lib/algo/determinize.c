/* The course of a determinization: batches, numbering and the result. See determinize.h. */
#include "algo/det_job.h"
#include "base/context.h"
#include "base/threads.h"

enum {
  STATES_PER_CHUNK = 512,
  BYTES_PER_CHUNK = 1 << 18,
  CHUNKS_PER_THREAD = 16,
  LEAST_SHARED_WORK = 1024, /* in states and words */
  FIRST_CHECK_DEPTH = 64,
  FIRST_CHECK_STATES = 1024
};

weft_status det_check_size(weft_context *ctx, const det_input *input, int64_t num_states) {
  if (input->max_states > 0 && num_states > input->max_states) {
    return FAIL(ctx, WEFT_ERROR_LIMIT, "the result has more than %d states (--max-states)",
                input->max_states);
  }
  return check_state_count(ctx, num_states);
}

static weft_status reserve_states(det_job *job, int64_t count) {
  TRY(det_check_size(job->ctx, job->input, count));
  if (count <= job->state_capacity) return WEFT_OK;
  job->state_capacity = count + count / 4 + 16;
  TRY(RESIZE(job->memory, job->places, job->state_capacity));
  TRY(RESIZE(job->memory, job->parents, job->state_capacity));
  TRY(RESIZE(job->memory, job->finals, job->state_capacity));
  return RESIZE(job->memory, job->offsets, job->state_capacity + 1);
}

static weft_status start_job(det_job *job) {
  const int threads = weft_context_threads(job->ctx);
  TRY(ALLOC_ZERO(job->memory, job->workers, threads));
  for (int i = 0; i < threads; i++) {
    job->workers[i].walker = (det_walker){.input = job->input, .memory = job->memory};
  }
  job->num_shards = 1;
  while (job->num_shards < 4 * (threads - 1) && job->num_shards < MAX_SHARDS) {
    job->num_shards *= 2;
  }
  TRY(ALLOC_ZERO(job->memory, job->shards, job->num_shards));
  TRY(ALLOC_ZERO(job->memory, job->singletons, job->input->fsa->num_states));
  TRY(reserve_states(job, 1));
  job->num_states = 1;
  job->places[0] = ~job->input->fsa->start;
  job->parents[0] = WEFT_NO_STATE;
  job->offsets[0] = 0;
  return WEFT_OK;
}

/* The arcs that leave a subset are not known before it is expanded, so its size stands for them. */
static int64_t estimate_work(const det_job *job, int32_t state) {
  return job->places[state] < 0 ? 1 : subset_at(&job->output, job->places[state])->count;
}

static bool is_worth_sharing(const det_job *job, int32_t begin, int32_t end) {
  if (weft_context_threads(job->ctx) == 1) return false;
  int64_t work = 0;
  for (int32_t state = begin; state < end && work < LEAST_SHARED_WORK; state++) {
    work += estimate_work(job, state);
  }
  return work >= LEAST_SHARED_WORK;
}

/* Candidates can far outweigh the subsets that are kept, so the last batch sets the next's size. */
static int64_t states_per_chunk(const det_job *job) {
  int64_t states = 1;
  int64_t bytes = 1;
  for (int64_t i = 0; i < job->num_chunks; i++) {
    const det_chunk *chunk = &job->chunks.data[i];
    states += chunk->end - chunk->begin;
    bytes += chunk->output.words.count * (int64_t)sizeof(int32_t) +
             chunk->output.arcs.count * (int64_t)(sizeof(weft_arc) + sizeof(det_candidate));
  }
  return LESSER(BYTES_PER_CHUNK * states / bytes + 1, STATES_PER_CHUNK);
}

/* Cuts as many of the states into chunks as one batch takes. */
static weft_status plan_batch(det_job *job, int32_t begin, int32_t end) {
  const int64_t most_chunks = is_worth_sharing(job, begin, end)
                                  ? (int64_t)CHUNKS_PER_THREAD * weft_context_threads(job->ctx)
                                  : 1;
  const int64_t most_states = end - begin > 1 ? states_per_chunk(job) : 1;
  const int64_t size = LESSER((end - begin - 1) / most_chunks + 1, most_states);
  for (job->num_chunks = 0; begin < end && job->num_chunks < most_chunks; job->num_chunks++) {
    if (job->num_chunks == job->chunks.count) {
      TRY(VEC_PUSH(job->memory, job->chunks, (det_chunk){0}));
    }
    det_chunk *chunk = &job->chunks.data[job->num_chunks];
    chunk->begin = begin;
    chunk->end = begin = (int32_t)LESSER(begin + size, end);
  }
  return WEFT_OK;
}

static weft_status expand_chunk(void *data, int64_t index, int64_t end, int worker) {
  (void)end;
  det_job *job = data;
  return det_expand(job, &job->workers[worker], &job->chunks.data[index]);
}

static weft_status line_up_candidates(det_job *job) {
  int64_t count = 0;
  for (int64_t i = 0; i < job->num_chunks; i++) {
    det_chunk *chunk = &job->chunks.data[i];
    if (chunk->clash_state < chunk->end) return det_explain_clash(job, chunk->clash_state);
    chunk->first_candidate = (uint32_t)count;
    count += chunk->candidates.count;
  }
  if (count <= INT32_MAX) return WEFT_OK;
  return FAIL(job->ctx, WEFT_ERROR_LIMIT,
              "%" PRId64 " arcs leave the states from %d to %d, which is more than %d", count,
              job->chunks.data[0].begin, job->chunks.data[job->num_chunks - 1].end - 1, INT32_MAX);
}

static inline bool is_new(const det_chunk *chunk, int64_t index) {
  return chunk->candidates.data[index].match ==
         (MATCH_IN_BATCH | (chunk->first_candidate + (uint32_t)index));
}

static inline int64_t candidate_words(const det_chunk *chunk, const det_candidate *candidate) {
  if (candidate->place < 0) return 0;
  const det_subset *subset = subset_at(&chunk->output, candidate->place);
  return subset_words(subset->count, subset->spelling_words);
}

/* Leaves the new candidates in the chunk's list of open ones. */
static weft_status measure_chunk(void *data, int64_t index, int64_t end, int worker) {
  (void)end;
  (void)worker;
  det_chunk *chunk = &((det_job *)data)->chunks.data[index];
  const det_output *output = &chunk->output;
  det_sizes adds = {0, output->arcs.count, 0, output->chains.count, output->chain_labels.count};
  for (int64_t i = 0; i < adds.arcs; i++) {
    chunk->open.data[adds.states] = (uint32_t)i;
    adds.states += is_new(chunk, i);
  }
  for (int64_t i = 0; i < adds.states; i++) {
    adds.words += candidate_words(chunk, &chunk->candidates.data[chunk->open.data[i]]);
  }
  chunk->adds = adds;
  return WEFT_OK;
}

static weft_status make_room(det_job *job) {
  det_output *output = &job->output;
  det_sizes sizes = {job->num_states, output->arcs.count, output->words.count, output->chains.count,
                     output->chain_labels.count};
  for (int64_t i = 0; i < job->num_chunks; i++) {
    det_chunk *chunk = &job->chunks.data[i];
    chunk->bases = sizes;
    sizes.states += chunk->adds.states;
    sizes.arcs += chunk->adds.arcs;
    sizes.words += chunk->adds.words;
    sizes.chains += chunk->adds.chains;
    sizes.chain_labels += chunk->adds.chain_labels;
  }
  TRY(reserve_states(job, sizes.states));
  TRY(VEC_RESERVE(job->memory, output->arcs, sizes.arcs - output->arcs.count));
  TRY(VEC_RESERVE(job->memory, output->words, sizes.words - output->words.count));
  TRY(VEC_RESERVE(job->memory, output->chains, sizes.chains - output->chains.count));
  TRY(VEC_RESERVE(job->memory, output->chain_labels,
                  sizes.chain_labels - output->chain_labels.count));
  job->num_states = (int32_t)sizes.states;
  output->arcs.count = sizes.arcs;
  output->words.count = sizes.words;
  output->chains.count = sizes.chains;
  output->chain_labels.count = sizes.chain_labels;
  return WEFT_OK;
}

static weft_status number_chunk(void *data, int64_t index, int64_t end, int worker) {
  (void)end;
  (void)worker;
  det_job *job = data;
  const det_chunk *chunk = &job->chunks.data[index];
  det_place place = chunk->bases.words;
  int32_t source = chunk->begin;
  for (int64_t i = 0; i < chunk->adds.states; i++) {
    while (job->offsets[source + 1] <= chunk->open.data[i]) {
      source++;
    }
    det_candidate *candidate = &chunk->candidates.data[chunk->open.data[i]];
    candidate->state = (int32_t)(chunk->bases.states + i);
    job->parents[candidate->state] = source;
    job->places[candidate->state] = candidate->place < 0 ? candidate->place : place;
    det_publish(job, candidate);
    if (candidate->place < 0) continue;
    const int64_t words = candidate_words(chunk, candidate);
    memcpy(job->output.words.data + place, chunk->output.words.data + candidate->place,
           words * sizeof(int32_t));
    place += words;
  }
  return WEFT_OK;
}

static weft_status copy_chunk(void *data, int64_t index, int64_t end, int worker) {
  (void)end;
  (void)worker;
  det_job *job = data;
  const det_chunk *chunk = &job->chunks.data[index];
  for (int64_t i = 0; i < chunk->adds.arcs; i++) {
    const det_candidate *candidate = &chunk->candidates.data[i];
    const bool is_in_batch = candidate->match & MATCH_IN_BATCH;
    if (is_in_batch > is_new(chunk, i)) {
      candidate = det_find_in_batch(job, candidate->match).candidate;
    }
    weft_arc arc = chunk->output.arcs.data[i];
    arc.next = is_in_batch ? candidate->state : (int32_t)candidate->match;
    job->output.arcs.data[chunk->bases.arcs + i] = arc;
  }
  for (int32_t state = chunk->begin; state < chunk->end; state++) {
    job->offsets[state + 1] += chunk->bases.arcs;
  }
  for (int64_t i = 0; i < chunk->adds.chains; i++) {
    det_chain chain = chunk->output.chains.data[i];
    chain.arc += chunk->bases.arcs;
    job->output.chains.data[chunk->bases.chains + i] = chain;
  }
  for (int64_t i = 0; i < chunk->adds.chain_labels; i++) {
    job->output.chain_labels.data[chunk->bases.chain_labels + i] =
        chunk->output.chain_labels.data[i];
  }
  return WEFT_OK;
}

static weft_status run_batch(det_job *job) {
  TRY(parallel_for(job->ctx, job->num_chunks, 1, expand_chunk, job));
  TRY(line_up_candidates(job));
  TRY(det_settle(job));
  TRY(parallel_for(job->ctx, job->num_chunks, 1, measure_chunk, job));
  TRY(make_room(job));
  TRY(parallel_for(job->ctx, job->num_chunks, 1, number_chunk, job));
  return parallel_for(job->ctx, job->num_chunks, 1, copy_chunk, job);
}

static weft_status build_subsets(det_job *job) {
  int64_t check_depth = FIRST_CHECK_DEPTH;
  int64_t check_states = FIRST_CHECK_STATES;
  int32_t reported = 0;
  for (int32_t done = 0, depth = 1; done < job->num_states; depth++) {
    for (const int32_t frontier_end = job->num_states; done < frontier_end;) {
      TRY(plan_batch(job, done, frontier_end));
      TRY(run_batch(job));
      done = job->chunks.data[job->num_chunks - 1].end;
      if (done - reported < STATES_PER_CHUNK) continue;
      report_progress(job->ctx, "determinize: states", done, 0);
      det_warn_of_growth(job);
      reported = done;
    }
    if (done < job->num_states && (depth >= check_depth || job->num_states >= check_states)) {
      TRY(det_look_for_divergence(job));
      check_depth = GREATER(check_depth, 2 * (int64_t)depth);
      check_states = GREATER(check_states, 2 * (int64_t)job->num_states);
    }
  }
  return WEFT_OK;
}

static int32_t add_chain_state(det_job *job, float final) {
  job->finals[job->num_states] = final;
  job->offsets[job->num_states + 1] = job->output.arcs.count;
  return job->num_states++;
}

static weft_status spell_out_chains(det_job *job) {
  det_output *output = &job->output;
  int64_t num_states = job->num_states + output->chain_labels.count;
  for (int64_t i = 0; i < output->chains.count; i++) {
    num_states += output->chains.data[i].is_final;
  }
  TRY(reserve_states(job, num_states));
  TRY(VEC_RESERVE(job->memory, output->arcs, output->chain_labels.count));
  const int32_t *label = output->chain_labels.data;
  for (int64_t i = 0; i < output->chains.count; i++) {
    const det_chain chain = output->chains.data[i];
    weft_arc *last = &output->arcs.data[chain.arc];
    const int32_t destination = last->next;
    for (int32_t at = 0; at < chain.length; at++) {
      weft_arc *arc = &output->arcs.data[output->arcs.count++];
      *arc = (weft_arc){WEFT_EPSILON, *label++, 0, destination};
      last->next = add_chain_state(job, INFINITY);
      last = arc;
    }
    if (chain.is_final) last->next = add_chain_state(job, 0);
  }
  return WEFT_OK;
}

static weft_status build(weft_context *ctx, const det_input *input, weft_fsa **out) {
  SCRATCH(memory, ctx);
  det_job job = {.ctx = ctx, .input = input, .memory = &memory};
  TRY(start_job(&job));
  const weft_status status = build_subsets(&job);
  if (status == WEFT_ERROR_MEMORY) {
    return error_at(ctx, status, "after %d states and %" PRId64 " arcs", job.num_states,
                    job.output.arcs.count);
  }
  TRY(status);
  TRY(spell_out_chains(&job));
  return fsa_adopt(ctx, job.num_states, job.offsets, job.output.arcs.data, job.finals, out);
}

weft_status algo_determinize(weft_context *ctx, const det_input *input, weft_fsa **out) {
  OWNED weft_fsa *result = NULL;
  TRY(input->fsa->start == WEFT_NO_STATE ? fsa_allocate(ctx, 0, 0, &result)
                                         : build(ctx, input, &result));
  TRY(fsa_finish(ctx, result));
  *out = weft_retain(result);
  return WEFT_OK;
}
