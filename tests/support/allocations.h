/* Makes the library's allocations fail. The unit tests are linked so that its calls of malloc,
 * calloc, realloc and free come here. */
#ifndef WEFT_TESTS_ALLOCATIONS_H
#define WEFT_TESTS_ALLOCATIONS_H

#include "support/test.h"

/* Leaves an object in `*out` if it succeeds. `fresh` is a context that only this call uses. */
typedef weft_status trial_fn(weft_context *fresh, const void *given, void *out);

/* Runs `trial` undisturbed, and returns that status. Then it runs once for each allocation, which
 * fails; and again with all the later ones failing too. Each run must give WEFT_ERROR_MEMORY or the
 * undisturbed outcome, and must leave no memory and no file descriptor behind. */
weft_status fail_each_allocation(const char *name, trial_fn *trial, const void *given,
                                 weft_type result);

#endif
