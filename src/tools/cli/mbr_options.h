/* The options that the programs on confidences share. */
#ifndef WEFT_CLI_MBR_OPTIONS_H
#define WEFT_CLI_MBR_OPTIONS_H

#include "cli/lattices.h"

#define CLI_MBR(options)                                                                       \
  CLI_SCALES(&(options)->scales),                                                              \
      CLI_BOOL("decode-mbr", &(options)->decode, "If false, keep the words of the best path"), \
      CLI_BOOL("determinize", &(options)->determinize,                                         \
               "Count only the best path of each word sequence"),                              \
      CLI_FLOAT("beam", &(options)->beam, "Of that determinization, if a lattice needs it"),   \
      CLI_MAX_MEM(options)

#endif
