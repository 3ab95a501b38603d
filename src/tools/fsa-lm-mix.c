/* fsa-lm-mix: linear interpolation of n-gram models, SRILM's ngram -mix-lm. */
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/lm_text_options.h"
#include "cli/names.h"

static const char usage[] =
    "Mix n-gram language models into one, by linear interpolation.\n"
    "The weights are given, or found on a held-out text, or else equal.\n"
    "Usage: fsa-lm-mix [options] first.arpa second.arpa ... mixed.arpa\n"
    " e.g.: fsa-lm-mix --held-out=dev.txt --fold own.arpa general.arpa mixed.arpa\n"
    "       fsa-lm-mix --weights=0.3,0.7 own.arpa general.arpa mixed.arpa\n";

enum { MAX_MODELS = 256 };

typedef struct {
  weft_lm_mix_options options;
  const char *weights;
} settings;

static weft_status parse_weights(weft_context *ctx, const char *list, int count, float *weights) {
  const char *at = list;
  for (int i = 0; i < count; i++) {
    char *end;
    weights[i] = strtof(at, &end);
    if (end == at || *end != (i + 1 < count ? ',' : '\0')) {
      return weft_fail(ctx, WEFT_ERROR_ARGUMENT,
                       "--weights takes a number for each of the %d models, with commas between "
                       "them; found '%s'",
                       count, list);
    }
    at = end + 1;
  }
  return WEFT_OK;
}

/* A pattern such as *.arpa names a model where the output belongs. */
static weft_status refuse_to_replace(weft_context *ctx, const char *output) {
  struct stat file;
  if (cli_is_standard_stream(output) || stat(output, &file) != 0 || !S_ISREG(file.st_mode) ||
      file.st_size == 0) {
    return WEFT_OK;
  }
  return weft_fail(ctx, WEFT_ERROR_ARGUMENT,
                   "%s was not replaced, as it may be one more model to mix; name the output after "
                   "it, or remove it first",
                   output);
}

static weft_status mix(cli_app *app, void *user) {
  const settings *given = user;
  weft_context *ctx = cli_context(app);
  const int count = cli_argument_count(app) - 1;
  const char *models[MAX_MODELS];
  for (int i = 0; i < count; i++) {
    models[i] = cli_argument(app, i);
  }
  float weights[MAX_MODELS];
  weft_lm_mix_options options = given->options;
  if (given->weights) {
    TRY(parse_weights(ctx, given->weights, count, weights));
    options.weights = weights;
  } else {
    TRY(refuse_to_replace(ctx, cli_argument(app, count)));
  }
  if (!options.held_out && (options.text->fold || options.text->tokens)) {
    return weft_fail(ctx, WEFT_ERROR_ARGUMENT, "--fold and --tokens apply only to --held-out");
  }
  return weft_lm_mix(ctx, models, count, &options, cli_argument(app, count), NULL);
}

int main(int argc, char **argv) {
  weft_lm_text_options text = weft_lm_text_defaults();
  settings given = {weft_lm_mix_defaults(), NULL};
  given.options.text = &text;
  const cli_option table[] = {
      CLI_STRING("weights", &given.weights, "The weight of each model, as in 0.3,0.7"),
      CLI_STRING("held-out", &given.options.held_out,
                 "Find the weights that suit this text, which no model was trained on"),
      CLI_LM_TEXT(&text), CLI_END};
  const cli_program program = {.usage = usage,
                               .options = table,
                               .min_arguments = 3,
                               .max_arguments = MAX_MODELS + 1,
                               .run = mix};
  return cli_main(argc, argv, &program, &given);
}
