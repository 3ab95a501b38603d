/* One line of a text FSA. */
#include "base/number.h"
#include "fsa/properties.h"
#include "fsa/symbols.h"
#include "io/att.h"

enum { MOST_FIELDS = 5 };

static bool refuse(att_fault *fault, const char *expected, span found, const char *hint) {
  *fault = (att_fault){expected, found, hint};
  return false;
}

static inline bool parse_id(span field, int32_t *id) {
  if (field.length > 9) return parse_int32(field, id) && *id >= 0;
  uint32_t value = 0;
  bool all_digits = true;
  for (size_t i = 0; i < field.length; i++) {
    const uint32_t digit = (uint32_t)field.data[i] - '0';
    all_digits &= digit <= 9;
    value = value * 10 + digit;
  }
  *id = (int32_t)value;
  return all_digits || (parse_int32(field, id) && *id >= 0);
}

static inline bool parse_state(span field, int32_t *state, att_fault *fault) {
  if (parse_id(field, state) && *state < INT32_MAX) return true;
  return refuse(fault, "a state from 0 to 2147483646", field, "");
}

static inline bool parse_label(const weft_symbols *symbols, span field, int32_t *label,
                               att_fault *fault) {
  if (symbols) {
    *label = symbols_find(symbols, field);
    return *label != WEFT_NO_LABEL || refuse(fault, "a symbol that the table has", field, "");
  }
  if (parse_id(field, label)) return true;
  float number;
  const char *hint = "; for symbols, give fsa-compile --isymbols and --osymbols";
  if (parse_float(field, &number)) {
    hint = memchr(field.data, '.', field.length) ? "; for one label column, give --acceptor" : "";
  }
  return refuse(fault, "a label from 0 to 2147483647", field, hint);
}

static bool parse_cost(span field, float *cost) {
  return parse_float(field, cost) && is_valid_cost(*cost);
}

static bool parse_weight(span field, att_line *line, att_fault *fault) {
  span rest = field;
  span graph;
  span acoustic;
  line->has_pair = span_cut(&rest, ',', &graph);
  if (!line->has_pair) {
    line->types &= ATT_PLAIN;
    return parse_cost(field, &line->arc.cost) ||
           refuse(fault, "a cost, which is a number or Infinity", field, "");
  }
  const bool has_tokens = span_cut(&rest, ',', &acoustic);
  line->types &= has_tokens ? ATT_COMPACT : ATT_LATTICE;
  line->tokens = rest;
  if (!parse_cost(graph, &line->arc.cost) || !parse_cost(acoustic, &line->acoustic)) {
    return refuse(fault, "a graph cost and an acoustic cost, each a number or Infinity", field, "");
  }
  int64_t whole;
  line->only_a_pair = has_tokens || !parse_int64(graph, &whole) || acoustic.data[0] < '0' ||
                      acoustic.data[0] > '9' || memchr(acoustic.data, '.', acoustic.length);
  return true;
}

/* A compact lattice's weight stands where a transducer has its output symbol. */
static bool is_compact_weight(const weft_read_options *options, span field) {
  if (options->osymbols && symbols_find(options->osymbols, field) != WEFT_NO_LABEL) return false;
  for (size_t i = 1; i < field.length; i++) {
    if (field.data[i] == ',') return true;
  }
  return false;
}

static bool parse_arc(const weft_read_options *options, const span *fields, int64_t count,
                      att_line *line, att_fault *fault) {
  weft_arc *arc = &line->arc;
  if (!parse_state(fields[1], &arc->next, fault)) return false;
  if (options->acceptor || count == 3 || (count == 4 && is_compact_weight(options, fields[3]))) {
    const bool are_words = options->osymbols && !(options->acceptor && options->isymbols);
    const weft_symbols *symbols = are_words ? options->osymbols : options->isymbols;
    if (!options->acceptor) line->types = ATT_COMPACT;
    if (!parse_label(symbols, fields[2], &arc->ilabel, fault)) return false;
    arc->olabel = arc->ilabel;
    return count == 3 || parse_weight(fields[3], line, fault);
  }
  line->types = ATT_PLAIN | ATT_LATTICE;
  return parse_label(options->isymbols, fields[2], &arc->ilabel, fault) &&
         parse_label(options->osymbols, fields[3], &arc->olabel, fault) &&
         (count == 4 || parse_weight(fields[4], line, fault));
}

bool att_parse_line(const weft_read_options *options, span text, att_line *line, att_fault *fault) {
  span fields[MOST_FIELDS];
  const int64_t count = span_split(text, fields, MOST_FIELDS);
  *line = (att_line){.source = WEFT_NO_STATE, .arc.next = WEFT_NO_STATE, .types = ATT_ANY};
  if (count == 0) return true;
  if (!parse_state(fields[0], &line->source, fault)) return false;
  if (count > MOST_FIELDS - options->acceptor) {
    const char *expected =
        options->acceptor ? "at most 4 fields, as --acceptor is given" : "at most 5 fields";
    return refuse(fault, expected, text, "");
  }
  const bool parsed = count > 2 ? parse_arc(options, fields, count, line, fault)
                                : count == 1 || parse_weight(fields[1], line, fault);
  if (!parsed || line->types != 0) return parsed;
  return refuse(fault,
                count == 4 ? "two labels, or a word and a weight graph,acoustic,tokens"
                           : "a cost, or a weight graph,acoustic",
                text, count == 4 ? "; an acceptor needs --acceptor, and decimal points" : "");
}
