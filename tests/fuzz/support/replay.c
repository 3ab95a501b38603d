/* Runs a target on the files that are named, without libFuzzer. */
#include <stdio.h>
#include <unistd.h>

#include "fuzz/support/fuzz.h"

enum { LARGEST_INPUT = 1 << 20, TIMEOUT_SECONDS = 60 };

int main(int argc, char **argv) {
  static uint8_t bytes[LARGEST_INPUT];
  EXPECT(argc > 1);
  for (int i = 1; i < argc; i++) {
    printf("%s\n", argv[i]);
    fflush(stdout);
    FILE *file = fopen(argv[i], "rb");
    EXPECT(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    EXPECT(feof(file));
    fclose(file);
    alarm(TIMEOUT_SECONDS);
    LLVMFuzzerTestOneInput(bytes, size);
  }
  return 0;
}
