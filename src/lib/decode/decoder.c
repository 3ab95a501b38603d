/* Creates a weft_decoder, and has the steps that whole utterances and streams share. */
#include "decode/decoder.h"

#include "decode/core/lattice.h"
#include "decode/wfst/graph_file.h"

enum { MAX_BATCH_SIZE = 1 << 16 };
#define MIN_LM_WEIGHT 0.001F
#define MAX_WEIGHT 1000.0F

static weft_status require(weft_context *ctx, bool holds, const char *rule) {
  return holds ? WEFT_OK : FAIL(ctx, WEFT_ERROR_ARGUMENT, "%s", rule);
}

static weft_status check_options(weft_context *ctx, const weft_decode_options *options) {
  const float scale = options->acoustic_scale;
  TRY(require(ctx, options->beam >= 0, "--beam cannot be negative"));
  TRY(require(ctx, options->lattice_beam >= 0, "--lattice-beam cannot be negative"));
  TRY(require(ctx, scale > 0 && isfinite(scale), "--acoustic-scale must be above 0 and finite"));
  TRY(require(ctx, options->lm_weight >= MIN_LM_WEIGHT && options->lm_weight <= MAX_WEIGHT,
              "--lm-weight must be from 0.001 to 1000"));
  TRY(require(ctx, isnormal(scale / options->lm_weight) || options->lm_weight == 1,
              "--acoustic-scale is too far from --lm-weight"));
  TRY(require(ctx, fabsf(options->word_bonus) <= MAX_WEIGHT,
              "--word-bonus must be from -1000 to 1000"));
  TRY(require(ctx, (unsigned)options->model <= WEFT_MODEL_CTC, "the kind of model is unknown"));
  TRY(require(ctx, options->min_active >= 0, "--min-active cannot be negative"));
  TRY(require(ctx, options->max_active >= 1, "--max-active must be at least 1"));
  TRY(require(ctx, options->batch_size >= 1 && options->batch_size <= MAX_BATCH_SIZE,
              "--batch-size must be from 1 to 65536"));
  TRY(require(ctx, options->skip_blank >= 0 && options->skip_blank <= 1,
              "--skip-blank is a probability, such as 0.999"));
  TRY(require(ctx, options->output_layer || !options->output_bias,
              "--output-bias goes with --output-layer"));
  TRY(require(ctx, options->blank_column >= 0, "--blank-column cannot be negative"));
  return require(ctx, options->skip_blank == 0 || !options->label_map,
                 "--skip-blank is for CTC graphs, which need no --model or --label-map");
}

static void close_decoder(void *self) {
  weft_decoder *decoder = self;
  weft_release(decoder->queue);
  for (int gpu = 0; gpu < MAX_GPUS; gpu++) {
    weft_release(decoder->queues[gpu]);
  }
  gpu_streams_close(&decoder->streams);
  pthread_mutex_destroy(&decoder->queues_lock);
  weft_context_destroy(decoder->ctx);
  weft_release(decoder->graph);
  weft_release(decoder->layer);
  weft_release(decoder->options.label_map);
  weft_release(decoder->options.tokens);
  for (int index = 0; index < decoder->num_idle; index++) {
    weft_release(decoder->idle[index]);
  }
}

/* Checks the layer here, once, so that a bad one does not fail every utterance. */
static weft_status take_output_layer(weft_context *ctx, weft_decoder *decoder) {
  weft_decode_options *options = &decoder->options;
  TRY(output_layer_create(ctx, options->output_layer, options->output_bias, &decoder->layer));
  options->output_layer = options->output_bias = NULL;
  const score_filter filter = decoder_filter(decoder);
  if (decoder->graph) TRY(check_layer_shape(ctx, decoder->layer, &filter, decoder->graph, 0));
  return decoder->device == WEFT_DEVICE_CUDA ? WEFT_OK : blas_open(ctx, &decoder->layer->blas);
}

/* The search divides a path's cost by the LM weight, and so leaves the graph's costs unscaled. */
static search_settings settings_for(const weft_decode_options *options) {
  const float weight = options->lm_weight;
  return (search_settings){.beam = options->beam / weight,
                           .lattice_beam = MIN(options->lattice_beam / weight, FLT_MAX),
                           .acoustic_scale = options->acoustic_scale / weight,
                           .min_active = MIN(options->min_active, options->max_active),
                           .max_active = options->max_active};
}

static search_graph_options graph_options_for(const weft_decode_options *options) {
  return (search_graph_options){.label_map = options->label_map,
                                .word_cost = -options->word_bonus / options->lm_weight};
}

static weft_status take_graph(weft_context *ctx, weft_decoder *decoder, const weft_fsa *fsa) {
  search_graph_options options = graph_options_for(&decoder->options);
  options.may_change = decoder->options.may_change_graph;
  /* Of a CTC model the blank is checked instead, since a small grammar reads few of its tokens. */
  options.lists_columns = decoder->options.model == WEFT_MODEL_UNKNOWN;
  return search_graph_create_with(ctx, fsa, options, (search_graph **)&decoder->graph);
}

static weft_status create_queue(weft_context *ctx, const weft_decoder *decoder,
                                search_queue **out) {
  const search_plan plan = {decoder->settings, decoder->graph, decoder->layer,
                            decoder_filter(decoder).blanks, decoder->options.batch_size};
  return search_queue_create(ctx, &plan, out);
}

/* Takes at most one of the two graphs. The CPU alone searches one that is in a file. */
static weft_status create(weft_context *ctx, const weft_fsa *graph, const search_graph *in_file,
                          const weft_decode_options *options, weft_decoder **out) {
  weft_decode_options chosen = weft_decode_defaults();
  TAKE_OPTIONS(chosen, options);
  TRY(check_options(ctx, &chosen));
  OWNED weft_decoder *decoder = NULL;
  TRY(OBJECT_CREATE(ctx, decoder, close_decoder));
  pthread_mutex_init(&decoder->queues_lock, NULL);
  decoder->ctx = weft_context_fork(ctx);
  if (!decoder->ctx) return FAIL(ctx, WEFT_ERROR_MEMORY, "out of memory");
  if (chosen.skip_blank > 0) chosen.model = WEFT_MODEL_CTC;
  decoder->options = chosen;
  weft_retain(chosen.label_map);
  weft_retain(chosen.tokens);
  decoder->settings = settings_for(&chosen);
  decoder->graph = weft_retain(in_file);
  decoder->device = in_file ? WEFT_DEVICE_CPU : weft_context_device(ctx);
  if (chosen.exact_columns && chosen.label_map)
    decoder->columns = columns_of_label_map(chosen.label_map);
  decoder->threads = weft_context_threads(ctx);
  const double started = clock_seconds();
  if (graph) TRY(take_graph(ctx, decoder, graph));
  report_phase(ctx, "check_graph", started);
  if (chosen.output_layer) TRY(take_output_layer(ctx, decoder));
  if (decoder->device != WEFT_DEVICE_CPU) TRY(create_queue(ctx, decoder, &decoder->queue));
  if (decoder->device == WEFT_DEVICE_CUDA) TRY(search_queue_start(ctx, decoder->queue));
  decoder->has_gpu_coming = decoder->device == WEFT_DEVICE_AUTO && device_is_prepared(ctx);
  if (decoder->has_gpu_coming) search_queue_try_start(decoder->queue);
  *out = weft_retain(decoder);
  return WEFT_OK;
}

weft_status weft_decoder_create(weft_context *ctx, const weft_fsa *graph,
                                const weft_decode_options *options, weft_decoder **out) {
  return create(ctx, graph, NULL, options, out);
}

weft_status weft_decoder_open(weft_context *ctx, const char *graph, const char *index, uint64_t tag,
                              const weft_decode_options *options, weft_decoder **out) {
  weft_decode_options chosen = weft_decode_defaults();
  TAKE_OPTIONS(chosen, options);
  *out = NULL;
  if (chosen.label_map || chosen.word_bonus != 0 || weft_context_device(ctx) == WEFT_DEVICE_CUDA) {
    return WEFT_OK;
  }
  OWNED search_graph *in_file = NULL;
  TRY(search_graph_open(ctx, graph, index, tag, &in_file));
  if (!in_file) return WEFT_OK;
  report_count(ctx, "indexed_graphs", 1);
  return create(ctx, NULL, in_file, &chosen, out);
}

/* The caller holds the lock of the queues. */
static weft_status choose_queue(weft_context *ctx, weft_decoder *decoder, int gpu) {
  if (device_is_only(decoder->ctx, gpu)) {
    decoder->queues[gpu] = weft_retain(decoder->queue);
    return WEFT_OK;
  }
  weft_context *fork = fork_for_gpu(decoder->ctx, gpu);
  if (!fork) return FAIL(ctx, WEFT_ERROR_MEMORY, "out of memory");
  fork->settings.device = decoder->device;
  OWNED search_queue *queue = NULL;
  weft_status status = create_queue(fork, decoder, &queue);
  if (status == WEFT_OK && decoder->device == WEFT_DEVICE_CUDA) {
    status = search_queue_start(fork, queue);
  }
  if (status == WEFT_OK) decoder->queues[gpu] = weft_retain(queue);
  if (status != WEFT_OK) weft_fail(ctx, status, "%s", weft_error(fork));
  weft_context_destroy(fork);
  return status;
}

weft_status decoder_queue_for(weft_context *ctx, weft_decoder *decoder, const weft_matrix *rows,
                              search_queue **out) {
  *out = NULL;
  if (!is_on_gpu(rows) || decoder->device == WEFT_DEVICE_CPU) return WEFT_OK;
  pthread_mutex_lock(&decoder->queues_lock);
  const weft_status status =
      decoder->queues[rows->gpu] ? WEFT_OK : choose_queue(ctx, decoder, rows->gpu);
  search_queue *queue = decoder->queues[rows->gpu];
  pthread_mutex_unlock(&decoder->queues_lock);
  TRY(status);
  if (search_queue_await_start(queue)) *out = queue;
  return WEFT_OK;
}

weft_status decoder_graph(weft_context *ctx, const weft_decoder *decoder, const weft_fsa *fsa,
                          const search_graph **out) {
  const search_graph_options options = graph_options_for(&decoder->options);
  if (fsa) return search_graph_create_with(ctx, fsa, options, (search_graph **)out);
  *out = weft_retain(decoder->graph);
  return require(ctx, *out, "neither the decoder nor the utterance has a graph");
}

score_filter decoder_filter(const weft_decoder *decoder) {
  const weft_decode_options *options = &decoder->options;
  return (score_filter){
      .acoustic_scale = decoder->settings.acoustic_scale,
      .columns = decoder->columns,
      .normalizes = options->model != WEFT_MODEL_HYBRID && !decoder->layer,
      .padding.trims_end = options->model == WEFT_MODEL_CTC,
      .normalizer.keeps_logits = options->model != WEFT_MODEL_CTC,
      .blanks = {options->skip_blank > 0 ? options->blank_column : -1, logf(options->skip_blank)}};
}

weft_status decoder_borrow_search(weft_context *ctx, weft_decoder *decoder, beam_search **out) {
  spin_lock(&decoder->lock);
  *out = decoder->num_idle > 0 ? decoder->idle[--decoder->num_idle] : NULL;
  spin_unlock(&decoder->lock);
  return *out ? WEFT_OK : beam_create(ctx, decoder->settings, out);
}

void decoder_return_search(weft_decoder *decoder, beam_search *search) {
  spin_lock(&decoder->lock);
  const bool is_kept = search && decoder->num_idle < decoder->threads;
  if (is_kept) decoder->idle[decoder->num_idle++] = search;
  spin_unlock(&decoder->lock);
  if (!is_kept) weft_release(search);
}

weft_status decoder_get_lattice(weft_context *ctx, const weft_decoder *decoder, graph_view graph,
                                const score_filter *filter, const search_outcome *outcome,
                                weft_search_end *end, weft_fsa **out) {
  const search_stats stats = outcome->stats;
  TRY(lattice_from_links(ctx, &graph, filter, outcome, decoder->settings.lattice_beam == 0, out));
  const float scale = 1 / decoder->options.lm_weight;
  for (int64_t arc = 0; scale != 1 && arc < (*out)->num_arcs; arc++) {
    (*out)->acoustic[arc] *= scale;
  }
  report_count(ctx, "frames", filter->frames);
  report_count(ctx, "frames_skipped", filter->skipped.count);
  report_count(ctx, "tokens", stats.tokens);
  report_count(ctx, "arcs_visited", stats.arcs);
  if (stats.clustered_frames > 0) report_count(ctx, "frames_in_clusters", stats.clustered_frames);
  report_count(ctx, "lattice_arcs", (*out)->num_arcs);
  const weft_search_end partial_end = stats.is_stuck ? WEFT_SEARCH_STUCK : WEFT_SEARCH_NOT_FINAL;
  if (end) *end = stats.is_partial ? partial_end : WEFT_SEARCH_COMPLETE;
  return WEFT_OK;
}
