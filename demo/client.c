/* A client of libweft, which composes two FSAs:
 *   cc -Isrc/lib demo/client.c -Llib -Wl,-rpath,"$PWD/lib" -lweft -o client
 */
#include <stdio.h>

#include "weft.h"

static weft_status compose_files(weft_context *ctx, char *const *names) {
  weft_fsa *left = NULL;
  weft_fsa *right = NULL;
  weft_fsa *composed = NULL;
  weft_status status = weft_read(ctx, names[0], WEFT_TYPE_FSA, NULL, &left);
  if (status == WEFT_OK) status = weft_read(ctx, names[1], WEFT_TYPE_FSA, NULL, &right);
  if (status == WEFT_OK) status = weft_compose(ctx, left, right, NULL, &composed);
  if (status == WEFT_OK) status = weft_write(ctx, names[2], WEFT_TYPE_FSA, NULL, composed);
  weft_release(left);
  weft_release(right);
  weft_release(composed);
  return status;
}

int main(int argc, char **argv) {
  if (argc != 4) {
    fputs("usage: client left.fst right.fst out.fst\n", stderr);
    return 2;
  }
  weft_context *ctx = weft_context_create();
  if (!ctx) return 1;
  const weft_status status = compose_files(ctx, argv + 1);
  if (status != WEFT_OK) fprintf(stderr, "%s\n", weft_error(ctx));
  weft_context_destroy(ctx);
  return status != WEFT_OK;
}
