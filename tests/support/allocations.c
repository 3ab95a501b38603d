#include "support/allocations.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/span.h"

enum { DESCRIPTORS_WATCHED = 8 };

/* Allocations are numbered from 1, and those from `first_failing` to `last_failing` fail. */
static atomic_int_fast64_t allocations;
static atomic_int_fast64_t first_failing;
static atomic_int_fast64_t last_failing;
static atomic_int_fast64_t live_blocks;

static bool is_refused(void) {
  const int64_t number = ++allocations;
  return number >= first_failing && number <= last_failing;
}

static void *counted(void *block) {
  live_blocks += block != NULL;
  return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

void *__wrap_malloc(size_t size) {
  return is_refused() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
  return is_refused() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
  if (!block) return __wrap_malloc(size);
  return is_refused() ? NULL : __real_realloc(block, size);
}

void __wrap_free(void *block) {
  live_blocks -= block != NULL;
  __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* A new descriptor takes the lowest free number, so one that leaks lies at or soon after it. */
static int open_descriptors_from(int first) {
  int count = 0;
  for (int fd = first; fd < first + DESCRIPTORS_WATCHED; fd++) {
    count += fcntl(fd, F_GETFD) >= 0;
  }
  return count;
}

typedef struct {
  const char *name;
  trial_fn *trial;
  const void *given;
  weft_type result;
  /* Of the undisturbed run. */
  weft_status status;
  weft_text *bytes;
  int64_t allocations;
} experiment;

static span span_of_text(const weft_text *text) {
  span bytes;
  bytes.data = weft_text_data(text, &bytes.length);
  if (bytes.length == 0) bytes.data = "";
  return bytes;
}

/* Gives the result as bytes, and the message in `ctx`. */
static weft_status run(experiment *work, int64_t first, int64_t last, weft_text **bytes) {
  void *object = NULL;
  allocations = 0;
  first_failing = first;
  last_failing = last;
  weft_context *fresh = weft_context_create();
  weft_status status = fresh ? weft_context_set_device(fresh, "cpu") : WEFT_ERROR_MEMORY;
  if (status == WEFT_OK) status = work->trial(fresh, work->given, &object);
  last_failing = 0;
  if (first == 0) work->allocations = allocations;
  weft_fail(ctx, status, "%s", fresh ? weft_error(fresh) : "no memory for a context");
  weft_context_destroy(fresh);
  /* A caller does not release what a failed call left, so that counts as a leak. */
  if (status != WEFT_OK) return status;
  /* No assertion here: Check's own blocks would upset the count. */
  status = weft_serialize(ctx, work->result, NULL, object, bytes);
  weft_release(object);
  return status;
}

static bool is_sound(experiment *work, int64_t first, int64_t last) {
  OWNED weft_text *bytes = NULL;
  const weft_status status = run(work, first, last, &bytes);
  if (status == WEFT_ERROR_MEMORY) return strstr(weft_error(ctx), "memory");
  if (status != work->status) return false;
  return status != WEFT_OK || span_equal(span_of_text(bytes), span_of_text(work->bytes));
}

weft_status fail_each_allocation(const char *name, trial_fn *trial, const void *given,
                                 weft_type result) {
  experiment work = {.name = name, .trial = trial, .given = given, .result = result};
  work.status = run(&work, 0, 0, &work.bytes);
  ck_assert_msg(work.allocations > 0, "%s: no allocation was seen", name);
  const int first_free = dup(STDERR_FILENO);
  close(first_free);
  const int descriptors = open_descriptors_from(first_free);
  for (int64_t number = 1; number <= work.allocations; number++) {
    const int64_t blocks = live_blocks;
    const char *fault = NULL;
    if (!is_sound(&work, number, number) || !is_sound(&work, number, INT64_MAX)) {
      fault = "another outcome";
    }
    if (live_blocks != blocks) fault = "memory leaks";
    if (open_descriptors_from(first_free) != descriptors) fault = "a descriptor leaks";
    if (!fault) continue;
    ck_abort_msg("%s, allocation %" PRId64 " of %" PRId64 ": %s; the message is: %s", name, number,
                 work.allocations, fault, weft_error(ctx));
  }
  weft_release(work.bytes);
  return work.status;
}
