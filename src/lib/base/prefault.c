#include "base/prefault.h"

#include "base/threads.h"

enum { PAGE = 4096, HUGE_PAGE = 2 << 20 };

static weft_status touch_pages(void *data, int64_t begin, int64_t end, int worker) {
  (void)worker;
  volatile char *pages = data;
  for (int64_t at = begin; at < end; at += PAGE) {
    pages[at] = 0;
  }
  return WEFT_OK;
}

void prefault(weft_context *ctx, void *array, int64_t bytes) {
  /* One thread does better to clear a page just before it fills it. */
  if (weft_context_threads(ctx) == 1) return;
  const int64_t skipped = (int64_t)(-(uintptr_t)array % HUGE_PAGE);
  if (bytes - skipped <= HUGE_PAGE) return;
  (void)parallel_for(ctx, bytes - skipped, HUGE_PAGE, touch_pages, (char *)array + skipped);
}
