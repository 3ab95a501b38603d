/* A client of libweft that does the main job: it builds a graph from a token list and a language
 * model, decodes a table of scores with it, and writes the words.
 *   cc client.c $(pkg-config --cflags --libs weft) -o client
 */
#include <stdio.h>
#include <weft.h>

static weft_status recognize(weft_context *ctx, weft_decoder *decoder, const weft_symbols *words,
                             const weft_matrix *scores, weft_tokens **sentence) {
  weft_decoding *decoding = NULL;
  weft_fsa *lattice = NULL;
  weft_fsa *path = NULL;
  weft_status status = weft_decoder_submit(ctx, decoder, NULL, scores, &decoding);
  if (status == WEFT_OK) status = weft_decoding_wait(ctx, decoding, NULL, &lattice);
  if (status == WEFT_OK) status = weft_best_path(ctx, lattice, NULL, &path);
  if (status == WEFT_OK) status = weft_path_symbols(ctx, path, WEFT_OUTPUT, words, sentence);
  weft_release(decoding);
  weft_release(lattice);
  weft_release(path);
  return status;
}

static weft_status transcribe(weft_context *ctx, weft_decoder *decoder, const weft_symbols *words,
                              const char *from, const char *to) {
  weft_reader *reader = NULL;
  weft_writer *writer = NULL;
  weft_status status = weft_reader_open(ctx, from, WEFT_TYPE_MATRIX, NULL, &reader);
  if (status == WEFT_OK) status = weft_writer_open(ctx, to, WEFT_TYPE_TOKENS, NULL, &writer);
  while (status == WEFT_OK) {
    const char *key;
    weft_matrix *scores;
    status = weft_reader_next(reader, &key, &scores);
    if (status != WEFT_OK || !key) break;
    weft_tokens *sentence = NULL;
    status = recognize(ctx, decoder, words, scores, &sentence);
    if (status == WEFT_OK) status = weft_writer_put(writer, key, sentence);
    weft_release(scores);
    weft_release(sentence);
  }
  if (status == WEFT_OK) status = weft_writer_commit(writer);
  weft_release(reader);
  weft_release(writer);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 5) {
    fputs("usage: client tokens lm.arpa scp:scores.scp ark,t:hyp.txt\n", stderr);
    return 2;
  }
  weft_context *ctx = weft_context_create();
  if (!ctx) return 1;
  weft_fsa *graph = NULL;
  weft_symbols *words = NULL;
  weft_decoder *decoder = NULL;
  weft_status status = weft_make_graph(ctx, argv[1], NULL, argv[2], NULL, &graph, &words, NULL);
  if (status == WEFT_OK) status = weft_decoder_create(ctx, graph, NULL, &decoder);
  if (status == WEFT_OK) status = transcribe(ctx, decoder, words, argv[3], argv[4]);
  if (status != WEFT_OK) fprintf(stderr, "%s\n", weft_error(ctx));
  weft_release(decoder);
  weft_release(graph);
  weft_release(words);
  weft_context_destroy(ctx);
  return status != WEFT_OK;
}
