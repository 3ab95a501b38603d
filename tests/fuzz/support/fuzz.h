/* What every fuzz target has: an input in parts, a context, and a folder that it cannot leave.
 *
 * An input is a file, and then optionally further parts, each after "\n%%". The second part is the
 * choices, a byte each, counted from '0'. So any file is an input as it stands. */
#ifndef WEFT_FUZZ_FUZZ_H
#define WEFT_FUZZ_FUZZ_H

#include "base/span.h"
#include "cli/cli.h"

/* On one thread of the CPU, without commands. All its memory must be back after each input. */
extern weft_context *ctx;

/* Each file in tests/fuzz defines this. `file` ends where its block does, so ASan sees any read
 * past it. The status is that of the first refusal, which is no fault. */
weft_status fuzz(span file);

/* The next choice, below `count`; 0 once they are used up. */
int choose(int count);
#define CHOOSE_FROM(array) (array)[choose(COUNT_OF(array))]
/* For a target that reads no file: its choices are these bytes. */
void set_choices(span bytes);
/* The next part after the choices, or `usual` if there is none. */
span next_part(const char *usual);
/* The same as a string, cut at a zero byte, and valid for this input. */
const char *next_string(const char *usual);

/* Makes a file that the library can open, for this input. Returns `name`, which must be static. */
const char *save(const char *name, span bytes);

/* Running out of memory is a fault, as inputs are small, unless this was called for the input. */
void may_exhaust_memory(void);

/* Ends the process, so that the fuzzer keeps the input. */
#define EXPECT(condition) ((condition) ? (void)0 : fault(#condition, __FILE__, __LINE__))
_Noreturn void fault(const char *expected, const char *file, int line);

/* libFuzzer or replay.c calls this. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
