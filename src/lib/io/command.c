#include "io/command.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "base/context.h"

weft_status command_start(weft_context *ctx, const char *command, bool writing, FILE **out) {
  if (!ctx->settings.allow_commands) {
    return FAIL(ctx, WEFT_ERROR_IO, "running commands is not allowed (--allow-commands)");
  }
  *out = popen(command, writing ? "we" : "re");
  if (!*out) return FAIL(ctx, WEFT_ERROR_IO, "cannot start the command: %s", strerror(errno));
  return WEFT_OK;
}

weft_status command_wait(weft_context *ctx, FILE **child) {
  const int status = pclose(*child);
  *child = NULL;
  if (status == 0) return WEFT_OK;
  if (status < 0) {
    return FAIL(ctx, WEFT_ERROR_IO, "cannot wait for the command: %s", strerror(errno));
  }
  if (WIFSIGNALED(status)) {
    return FAIL(ctx, WEFT_ERROR_IO, "the command was killed by signal %d", WTERMSIG(status));
  }
  return FAIL(ctx, WEFT_ERROR_IO, "the command failed with status %d", WEXITSTATUS(status));
}

void enlarge_pipe(int fd) {
  fcntl(fd, F_SETPIPE_SZ, 1 << 20);
}
