/* What the library holds: blocks of host memory, and references to OpenCL objects. A leak checker
 * cannot tell these from the driver's own. Any thread may make entries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One more reference, which `call` gave. NULL is ignored. */
void ledger_add(const void *address, size_t bytes, const char *call);

/* One fewer. Aborts if there was none. Call it before the address can be used again. */
void ledger_remove(const void *address, const char *call);

bool ledger_has(const void *address);

typedef struct holdings {
    long references;
    size_t bytes; /* on the host and on the device */
} holdings;
holdings ledger_totals(void);

void ledger_print(void);

/* The library keeps kernels' descriptions for as long as the process lasts. This drops them. */
void forget_descriptions(void);
