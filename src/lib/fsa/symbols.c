#include "fsa/symbols.h"

#include "base/hash.h"
#include "base/object.h"

typedef struct {
  int64_t offset;
  uint32_t length;
  int32_t label;
} symbol_entry;

struct weft_symbols {
  object_header base;
  char *title;
  VEC(char) bytes;
  VEC(symbol_entry) entries;
  int64_t next_label;
  /* Open addressing; a slot holds an entry's index plus one. */
  uint32_t *by_symbol;
  uint32_t *by_label;
  uint64_t mask;
};

static span entry_text(const weft_symbols *symbols, int64_t index) {
  const symbol_entry *entry = &symbols->entries.data[index];
  return (span){symbols->bytes.data + entry->offset, entry->length};
}

static uint32_t *symbol_slot(const weft_symbols *symbols, span symbol) {
  for (uint64_t at = hash_bytes(symbol.data, symbol.length);; at++) {
    uint32_t *slot = &symbols->by_symbol[at & symbols->mask];
    if (*slot == 0 || span_equal(entry_text(symbols, *slot - 1), symbol)) return slot;
  }
}

static uint32_t *label_slot(const weft_symbols *symbols, int32_t label) {
  for (uint64_t at = hash_mix((uint32_t)label);; at++) {
    uint32_t *slot = &symbols->by_label[at & symbols->mask];
    if (*slot == 0 || symbols->entries.data[*slot - 1].label == label) return slot;
  }
}

static void index_entry(weft_symbols *symbols, int64_t index) {
  *symbol_slot(symbols, entry_text(symbols, index)) = (uint32_t)index + 1;
  uint32_t *slot = label_slot(symbols, symbols->entries.data[index].label);
  if (*slot == 0) *slot = (uint32_t)index + 1;
}

static weft_status rebuild_index(arena *memory, weft_symbols *symbols, int64_t slots) {
  uint32_t *both;
  TRY(ALLOC_ZERO(memory, both, 2 * slots));
  arena_drop(symbols->by_symbol);
  symbols->by_symbol = both;
  symbols->by_label = both + slots;
  symbols->mask = (uint64_t)slots - 1;
  for (int64_t index = 0; index < symbols->entries.count; index++) {
    index_entry(symbols, index);
  }
  return WEFT_OK;
}

weft_status weft_symbols_create(weft_context *ctx, const char *title, weft_symbols **out) {
  OWNED weft_symbols *symbols = NULL;
  TRY(OBJECT_CREATE(ctx, symbols, NULL));
  arena *memory = object_arena(ctx, symbols);
  TRY(arena_string(memory, title, strlen(title), &symbols->title));
  TRY(rebuild_index(memory, symbols, 16));
  *out = weft_retain(symbols);
  return WEFT_OK;
}

int32_t symbols_find(const weft_symbols *symbols, span symbol) {
  const uint32_t slot = *symbol_slot(symbols, symbol);
  return slot == 0 ? WEFT_NO_LABEL : symbols->entries.data[slot - 1].label;
}

weft_status symbols_add(weft_context *ctx, weft_symbols *symbols, span symbol, int32_t label) {
  if (label < 0) {
    return FAIL(ctx, WEFT_ERROR_INPUT, "'%.*s' has the negative label %d", SPAN_SHOWN(symbol),
                label);
  }
  if (symbols_find(symbols, symbol) != WEFT_NO_LABEL) return WEFT_OK;
  if (symbols->entries.count == INT32_MAX || symbol.length > INT32_MAX) {
    return FAIL(ctx, WEFT_ERROR_LIMIT, "the symbol table is too large");
  }
  arena *memory = object_arena(ctx, symbols);
  const int64_t slots = (int64_t)symbols->mask + 1;
  if (2 * symbols->entries.count >= slots) TRY(rebuild_index(memory, symbols, 2 * slots));
  const symbol_entry entry = {symbols->bytes.count, (uint32_t)symbol.length, label};
  TRY(VEC_APPEND(memory, symbols->bytes, symbol.data, symbol.length));
  TRY(VEC_PUSH(memory, symbols->bytes, '\0'));
  TRY(VEC_PUSH(memory, symbols->entries, entry));
  index_entry(symbols, symbols->entries.count - 1);
  symbols->next_label = GREATER(symbols->next_label, (int64_t)label + 1);
  return WEFT_OK;
}

weft_status symbols_intern(weft_context *ctx, weft_symbols *symbols, span symbol, int32_t *label) {
  *label = symbols_find(symbols, symbol);
  if (*label != WEFT_NO_LABEL) return WEFT_OK;
  if (symbols->next_label > INT32_MAX) {
    return FAIL(ctx, WEFT_ERROR_LIMIT, "no label is left for '%.*s'", SPAN_SHOWN(symbol));
  }
  *label = (int32_t)symbols->next_label;
  return symbols_add(ctx, symbols, symbol, *label);
}

int64_t symbols_next_label(const weft_symbols *symbols) {
  return symbols->next_label;
}

weft_status weft_symbols_add(weft_context *ctx, weft_symbols *symbols, const char *symbol,
                             int32_t label) {
  return symbols_add(ctx, symbols, span_of(symbol), label);
}

int32_t weft_symbols_find(const weft_symbols *symbols, const char *symbol) {
  return symbols_find(symbols, span_of(symbol));
}

const char *weft_symbols_name(const weft_symbols *symbols, int32_t label) {
  const uint32_t slot = *label_slot(symbols, label);
  return slot == 0 ? NULL : entry_text(symbols, slot - 1).data;
}

int32_t weft_symbols_count(const weft_symbols *symbols) {
  return (int32_t)symbols->entries.count;
}

const char *weft_symbols_at(const weft_symbols *symbols, int32_t index, int32_t *label) {
  *label = symbols->entries.data[index].label;
  return entry_text(symbols, index).data;
}

const char *weft_symbols_title(const weft_symbols *symbols) {
  return symbols->title;
}

weft_status symbols_need_name(weft_context *ctx, const weft_symbols *symbols, int32_t label,
                              const char **name) {
  *name = weft_symbols_name(symbols, label);
  if (*name) return WEFT_OK;
  return FAIL(ctx, WEFT_ERROR_INPUT,
              "%s has no symbol for label %d; is it the table that the graph was made with?",
              weft_symbols_title(symbols), label);
}
