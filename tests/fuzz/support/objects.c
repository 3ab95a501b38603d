#include "fuzz/support/objects.h"

/* A few bytes can hold a matrix of many rows and no columns, or an FSA of many states. */
enum { LARGEST_CHECKED = 1 << 16 };

static span bytes_of(const weft_text *text) {
  span bytes;
  bytes.data = weft_text_data(text, &bytes.length);
  if (bytes.length == 0) bytes.data = "";
  return bytes;
}

bool are_the_same(weft_type type, const void *a, const void *b) {
  OWNED weft_text *first = NULL;
  OWNED weft_text *second = NULL;
  EXPECT(weft_serialize(ctx, type, NULL, a, &first) == WEFT_OK);
  EXPECT(weft_serialize(ctx, type, NULL, b, &second) == WEFT_OK);
  if (type == WEFT_TYPE_FSA && weft_fsa_properties(a) != weft_fsa_properties(b)) return false;
  return span_equal(bytes_of(first), bytes_of(second));
}

void check_object(weft_type type, const void *object) {
  if (weft_object_bytes(object) > LARGEST_CHECKED) return;
  weft_write_options as_text = weft_write_defaults();
  as_text.text = true;
  as_text.numeric = true;
  OWNED weft_text *text = NULL;
  OWNED weft_text *binary = NULL;
  EXPECT(weft_serialize(ctx, type, &as_text, object, &text) == WEFT_OK);
  EXPECT(weft_serialize(ctx, type, NULL, object, &binary) == WEFT_OK);
  const span bytes = bytes_of(binary);
  /* Text with any bytes may begin like a byte order mark, once it is written. */
  const bool is_free_text =
      type == WEFT_TYPE_SYMBOLS || type == WEFT_TYPE_TOKENS || type == WEFT_TYPE_TEXT;
  if (is_free_text || type == WEFT_TYPE_POSTERIORS) return;
  OWNED void *again = NULL;
  EXPECT(weft_parse(ctx, bytes.data, bytes.length, type, NULL, &again) == WEFT_OK);
  EXPECT(are_the_same(type, object, again));
}

weft_status read_object(span bytes, weft_type type, const weft_read_options *options, void *out) {
  OWNED void *from_file = NULL;
  OWNED void *from_memory = NULL;
  const bool is_gzip = span_starts_with(bytes, "\x1f\x8b");
  const weft_status parsed = weft_parse(ctx, bytes.data, bytes.length, type, options, &from_memory);
  const weft_status status = weft_read(ctx, save("file", bytes), type, options, &from_file);
  if (parsed == WEFT_ERROR_MEMORY) return parsed;
  if (status == WEFT_ERROR_MEMORY) return status;
  EXPECT(is_gzip || status == parsed);
  TRY(status);
  if (weft_object_bytes(from_file) <= LARGEST_CHECKED && !is_gzip) {
    EXPECT(are_the_same(type, from_file, from_memory));
  }
  check_object(type, from_file);
  *(void **)out = weft_retain(from_file);
  return WEFT_OK;
}

weft_status read_table(const char *name, weft_type type, const weft_read_options *options) {
  OWNED weft_reader *reader = NULL;
  TRY(weft_reader_open(ctx, name, type, options, &reader));
  const int shards = choose(3);
  if (shards > 0) TRY(weft_reader_shard(reader, 1 + choose(shards), shards));
  for (;;) {
    OWNED void *object = NULL;
    const char *key;
    const weft_status status = weft_reader_next(reader, &key, &object);
    if (!key || status == WEFT_ERROR_MEMORY) return status;
    EXPECT(strlen(key) > 0 && weft_reader_progress(reader) <= 1);
    if (status == WEFT_OK) check_object(type, object);
  }
}

weft_status look_up(const char *name, weft_type type) {
  OWNED weft_tokens *keys = words_of(next_string("u1 u3 u2 u1"));
  OWNED weft_reader *reader = NULL;
  TRY(weft_reader_open(ctx, name, type, NULL, &reader));
  for (int64_t i = 0; i < weft_tokens_count(keys); i++) {
    OWNED void *object = NULL;
    const weft_status status = weft_reader_find(reader, weft_tokens_at(keys, i), &object);
    if (status == WEFT_ERROR_MEMORY) return status;
    if (status == WEFT_OK && object) check_object(type, object);
  }
  return WEFT_OK;
}

weft_symbols *usual_symbols(void) {
  static const char TABLE[] =
      "<eps> 0\na 1\nb 2\nc 3\nx 4\ny 5\nan 6\nant 7\ntan 8\n<s> 9\n</s> 10\n<unk> 11\n#0 12\n";
  weft_symbols *symbols;
  EXPECT(weft_parse(ctx, TABLE, strlen(TABLE), WEFT_TYPE_SYMBOLS, NULL, &symbols) == WEFT_OK);
  return symbols;
}

weft_tokens *words_of(const char *text) {
  weft_tokens *words;
  EXPECT(weft_tokens_create(ctx, &words) == WEFT_OK);
  for (span rest = span_of(text), word; span_next_field(&rest, &word);) {
    (void)weft_tokens_add(ctx, words, word.data, word.length);
  }
  return words;
}
