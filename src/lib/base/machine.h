/* What this process may use of the machine, after affinity masks and cgroups. */
#ifndef WEFT_BASE_MACHINE_H
#define WEFT_BASE_MACHINE_H

#include <stdint.h>

int machine_cpus(void);
int64_t machine_memory(void);

#endif
