#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/context.h"

const char *weft_error(const weft_context *ctx) {
  return ctx->error;
}

weft_status weft_fail(weft_context *ctx, weft_status status, const char *format, ...) {
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  /* The tasks of a parallel loop may fail together. */
  spin_lock(&ctx->error_lock);
  memcpy(ctx->error, message, strlen(message) + 1);
  spin_unlock(&ctx->error_lock);
  return status;
}

weft_status error_at(weft_context *ctx, weft_status status, const char *format, ...) {
  if (status == WEFT_OK) return status;
  char place[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place, sizeof place, format, arguments);
  va_end(arguments);
  return weft_fail(ctx, status, "%s: %s", place, ctx->error);
}

void weft_log(weft_context *ctx, weft_log_level level, const char *format, ...) {
  if (!ctx->settings.log) return;
  char message[MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  ctx->settings.log(ctx->settings.log_user, level, message);
}
