#include "cli/console.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 2.0
#define REDRAW_SECONDS 0.2
#define ERASE_LINE "\r\033[K"

double wall_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void console_open(console *screen, const char *program) {
  *screen = (console){
      .program = program, .started = wall_seconds(), .is_terminal = isatty(STDERR_FILENO)};
}

void console_clear_progress(console *screen) {
  flockfile(stderr);
  if (screen->progress_shown > 0) fputs(ERASE_LINE, stderr);
  screen->progress_shown = 0;
  funlockfile(stderr);
}

void console_say(console *screen, const char *kind, const char *key, const char *message) {
  flockfile(stderr);
  console_clear_progress(screen);
  /* One call is one write, so the stages of a pipeline do not mix their lines. */
  fprintf(stderr, "%s: %s%s%s%s%s\n", screen->program, kind ? kind : "", kind ? ": " : "",
          key ? key : "", key ? ": " : "", message);
  funlockfile(stderr);
}

void console_log(void *source, weft_log_level level, const char *message) {
  const log_source *from = source;
  if ((int)level - WEFT_LOG_INFO > from->screen->verbosity) return;
  console_say(from->screen, level == WEFT_LOG_WARNING ? "warning" : NULL, from->key, message);
}

static void draw_progress(const console *screen, const char *what, int64_t done, int64_t total,
                          double seconds) {
  char share[32] = "";
  if (total > 0) snprintf(share, sizeof share, " (%.0f%%)", 100.0 * (double)done / (double)total);
  fprintf(stderr, ERASE_LINE "%s: %s: %" PRId64 "%s, %.0f s", screen->program, what, done, share,
          seconds);
}

void console_progress(void *screen, const char *what, int64_t done, int64_t total) {
  console *self = screen;
  if (!self->is_terminal || self->verbosity < 0) return;
  const double now = wall_seconds();
  if (now < self->started + QUIET_SECONDS) return;
  flockfile(stderr);
  if (now >= self->progress_shown + REDRAW_SECONDS) {
    draw_progress(self, what, done, total, now - self->started);
    self->progress_shown = now;
  }
  funlockfile(stderr);
}
