/* Reads a text FSA a block at a time. Threads parse the pieces of a block, and then its lines go to
 * the builder in order, so neither the result nor an error depends on the threads. */
#include "base/context.h"
#include "base/number.h"
#include "base/threads.h"
#include "fsa/builder.h"
#include "fsa/fsa.h"
#include "io/att.h"
#include "io/state_names.h"

enum {
  PIECE_BYTES = 1 << 16,
  PIECES_PER_THREAD = 4,
  PREFETCHED_LINES = 24,
  SPARE_STATES = 1 << 20
};

typedef struct {
  span text;
  VEC(att_line) lines; /* those before the fault, if there is one */
  int32_t highest_state;
  att_fault fault;
} piece;

typedef struct {
  input *in;
  const read_state *state;
  arena *memory;
  VEC(piece) pieces;
  weft_builder *builder;
  bool renumbers;
  state_names states;
  VEC(int32_t) tokens;
  int64_t line;  /* the number of the last that was added */
  int64_t items; /* arcs and final states */
  int32_t highest_state;
  int types;
  int64_t typed_line;  /* the last that narrowed `types`; 0 if it was --format */
  int64_t paired_line; /* the first with a comma */
  bool has_true_pair;
  bool has_final_line;
} text_loader;

static weft_status parse_pieces(void *data, int64_t begin, int64_t end, int worker) {
  (void)end;
  (void)worker;
  const text_loader *load = data;
  piece part = load->pieces.data[begin];
  part.lines.count = 0;
  part.highest_state = 0;
  for (span text; span_next_line(&part.text, &text);) {
    TRY(VEC_RESERVE(load->memory, part.lines, 1));
    att_line *line = &part.lines.data[part.lines.count];
    if (!att_parse_line(&load->state->options, text, line, &part.fault)) break;
    part.highest_state = GREATER(part.highest_state, GREATER(line->source, line->arc.next));
    part.lines.count++;
  }
  load->pieces.data[begin] = part;
  return WEFT_OK;
}

static weft_status parse_block(text_loader *load, span block, int64_t *num_pieces) {
  for (*num_pieces = 0; block.length > 0; ++*num_pieces) {
    const size_t least = LESSER(block.length, PIECE_BYTES);
    span rest = {block.data + least, block.length - least};
    span end_of_line;
    span_cut(&rest, '\n', &end_of_line);
    if (*num_pieces == load->pieces.count) TRY(VEC_PUSH(load->memory, load->pieces, (piece){0}));
    load->pieces.data[*num_pieces].text = (span){block.data, block.length - rest.length};
    block = rest;
  }
  return parallel_for(load->in->ctx, *num_pieces, 1, parse_pieces, load);
}

static const char *type_name(int types) {
  static const char *const names[ATT_ANY + 1] = {
      [ATT_PLAIN] = "a plain cost",
      [ATT_LATTICE] = "a lattice's weight (or a decimal comma, which must be a point)",
      [ATT_PLAIN | ATT_LATTICE] = "two label columns",
      [ATT_COMPACT] = "one label column, as in a compact lattice (an acceptor needs --acceptor)"};
  return names[types];
}

static weft_status narrow_types(text_loader *load, int types) {
  if (load->types & types) {
    load->types &= types;
    load->typed_line = load->line;
    return WEFT_OK;
  }
  if (load->typed_line == 0) {
    return FAIL(load->in->ctx, WEFT_ERROR_INPUT, "has %s, against --format", type_name(types));
  }
  return FAIL(load->in->ctx, WEFT_ERROR_INPUT, "has %s, but line %" PRId64 " has %s",
              type_name(types), load->typed_line, type_name(load->types));
}

static weft_status add_columns(text_loader *load, const att_line *line) {
  if (load->paired_line == 0) load->paired_line = load->line;
  load->has_true_pair |= line->only_a_pair;
  load->tokens.count = 0;
  span rest = line->tokens;
  for (bool has_more = rest.length > 0; has_more;) {
    span field;
    int32_t token;
    has_more = span_cut(&rest, '_', &field);
    if (!parse_int32(field, &token)) {
      return FAIL(load->in->ctx, WEFT_ERROR_INPUT, "expected tokens such as 3_5_5, found '%.*s'",
                  SPAN_SHOWN(line->tokens));
    }
    TRY(VEC_PUSH(load->memory, load->tokens, token));
  }
  builder_set_arc_type(load->builder,
                       line->types == ATT_COMPACT ? WEFT_ARC_COMPACT_LATTICE : WEFT_ARC_LATTICE);
  return weft_builder_set_columns(load->builder, line->acoustic, load->tokens.data,
                                  load->tokens.count);
}

static inline weft_status add_line(text_loader *load, att_line *line) {
  if (line->source == WEFT_NO_STATE) return WEFT_OK;
  if (load->types & ~line->types) TRY(narrow_types(load, line->types));
  if (load->renumbers) TRY(state_names_apply(&load->states, &line->source));
  if (load->items++ == 0) TRY(weft_builder_set_start(load->builder, line->source));
  if (line->arc.next == WEFT_NO_STATE) {
    load->has_final_line = true;
    TRY(weft_builder_set_final(load->builder, line->source, line->arc.cost));
  } else {
    if (load->renumbers) TRY(state_names_apply(&load->states, &line->arc.next));
    TRY(weft_builder_add_arc(load->builder, line->source, line->arc));
  }
  return line->has_pair ? add_columns(load, line) : WEFT_OK;
}

static weft_status report_fault(const text_loader *load, att_fault fault) {
  if (!fault.hint) {
    const bool may_be_key = load->items == 0 && !load->state->in_table;
    fault.hint = may_be_key ? "; a table's name begins with ark: or scp:" : "";
  }
  TRY(refuse_lone_returns(load->in->ctx, fault.found));
  return FAIL(load->in->ctx, WEFT_ERROR_INPUT, "line %" PRId64 ": expected %s, found '%.*s'%s",
              load->line + 1, fault.expected, SPAN_SHOWN(fault.found), fault.hint);
}

static weft_status add_piece(text_loader *load, const piece *part) {
  for (int64_t i = 0; i < part->lines.count; i++) {
    load->line++;
    if (i + PREFETCHED_LINES < part->lines.count) {
      state_names_prefetch(&load->states, part->lines.data[i + PREFETCHED_LINES].arc.next);
    }
    const weft_status status = add_line(load, &part->lines.data[i]);
    if (status != WEFT_OK) return error_at(load->in->ctx, status, "line %" PRId64, load->line);
  }
  return part->fault.expected ? report_fault(load, part->fault) : WEFT_OK;
}

/* Keeping such numbers would take memory out of all proportion to the text. */
static bool is_mostly_gaps(int32_t highest_state, int64_t lines) {
  return highest_state > SPARE_STATES + 16 * lines;
}

static weft_status add_block(text_loader *load, span block) {
  int64_t num_pieces;
  TRY(parse_block(load, block, &num_pieces));
  int64_t lines = 0;
  for (int64_t i = 0; i < num_pieces; i++) {
    lines += load->pieces.data[i].lines.count;
    load->highest_state = GREATER(load->highest_state, load->pieces.data[i].highest_state);
  }
  /* An entry is one block, and keeps its numbers as in Kaldi if it can. */
  const bool may_keep = load->state->in_table && !is_mostly_gaps(load->highest_state, lines);
  load->renumbers = !load->state->options.keep_state_numbering && !may_keep;
  for (int64_t i = 0; i < num_pieces; i++) {
    TRY(add_piece(load, &load->pieces.data[i]));
  }
  return WEFT_OK;
}

static weft_status add_file(text_loader *load) {
  input *in = load->in;
  const int64_t bytes = (int64_t)PIECE_BYTES * PIECES_PER_THREAD * weft_context_threads(in->ctx);
  for (;;) {
    span block;
    TRY(input_lines(in, bytes, &block));
    if (block.length == 0) return WEFT_OK;
    TRY(add_block(load, block));
    report_progress(in->ctx, "bytes read", in->source_taken, GREATER(in->size, 0));
  }
}

static weft_status add_entry(text_loader *load, read_state *state) {
  input *in = load->in;
  span rest_of_key_line;
  TRY(input_line(in, &rest_of_key_line));
  if (span_trim(rest_of_key_line).length > 0) {
    return FAIL(in->ctx, WEFT_ERROR_INPUT,
                "line %" PRId64
                ": expected an FSA's key alone, but '%.*s' follows it; a blank line ends an entry",
                in->line, SPAN_SHOWN(rest_of_key_line));
  }
  load->line = in->line;
  span block;
  TRY(input_paragraph(in, &block));
  if (!rest_of_key_line.data || in->line_is_cut) {
    return FAIL(in->ctx, WEFT_ERROR_INPUT,
                "ends early, in line %" PRId64 ": no last newline and no closing blank line",
                in->line);
  }
  state->entry_is_whole = true;
  TRY(add_block(load, block));
  if (load->items > 0 && !load->has_final_line) {
    weft_log(in->ctx, WEFT_LOG_WARNING,
             "%s: the entry that ends at line %" PRId64
             " has no final state; a blank line ends an entry",
             in->name, in->line);
  }
  return WEFT_OK;
}

static weft_status settle_type(const text_loader *load, weft_arc_type *type) {
  weft_context *ctx = load->in->ctx;
  const read_state *state = load->state;
  const bool is_guess = !state->in_table && load->typed_line > 0;
  if (is_guess && load->types == ATT_LATTICE && !load->has_true_pair) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "line %" PRId64
                ": the comma may be a decimal comma or part two costs; write a decimal point, or "
                "give --format=lattice",
                load->paired_line);
  }
  if (is_guess && load->types == ATT_COMPACT && load->paired_line == 0) {
    return FAIL(ctx, WEFT_ERROR_INPUT,
                "line %" PRId64
                " has one label column; give --acceptor or --format=compact-lattice",
                load->typed_line);
  }
  static const int type_bits[] = {ATT_PLAIN, ATT_PLAIN, ATT_LATTICE, ATT_COMPACT};
  if (state->in_table && (load->types & type_bits[state->last_arc_type])) {
    *type = state->last_arc_type;
  } else if (load->types & ATT_PLAIN) {
    *type = state->options.arc_type;
  } else {
    *type = load->types == ATT_LATTICE ? WEFT_ARC_LATTICE : WEFT_ARC_COMPACT_LATTICE;
  }
  return WEFT_OK;
}

static weft_status finish(text_loader *load, weft_fsa **out) {
  if (!load->renumbers && is_mostly_gaps(load->highest_state, load->items)) {
    return FAIL(load->in->ctx, WEFT_ERROR_LIMIT,
                "state %d is too high to keep in a text of %" PRId64
                " lines; leave out --keep-state-numbering",
                load->highest_state, load->items);
  }
  weft_arc_type type;
  TRY(settle_type(load, &type));
  builder_set_arc_type(load->builder, type);
  TRY(weft_builder_finish(load->builder, out));
  const weft_read_options *options = &load->state->options;
  fsa_set_symbols(*out, options->keep_isymbols ? options->isymbols : NULL,
                  options->keep_osymbols ? options->osymbols : NULL);
  return WEFT_OK;
}

weft_status att_read(input *in, read_state *state, weft_fsa **out) {
  SCRATCH(scratch, in->ctx);
  OWNED weft_builder *builder = NULL;
  TRY(weft_builder_create(in->ctx, WEFT_ARC_STANDARD, &builder));
  text_loader load = {.in = in,
                      .state = state,
                      .memory = &scratch,
                      .builder = builder,
                      .states.memory = &scratch,
                      .types = ATT_ANY};
  if (state->options.format == WEFT_FORMAT_LATTICE) load.types = ATT_LATTICE;
  if (state->options.format == WEFT_FORMAT_COMPACT_LATTICE) load.types = ATT_COMPACT;
  const weft_status status = state->in_table ? add_entry(&load, state) : add_file(&load);
  weft_release(load.states.sparse);
  TRY(status);
  return finish(&load, out);
}
