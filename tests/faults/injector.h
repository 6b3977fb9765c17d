/* Decides which of the library's calls to libc and to OpenCL fail. The linker's --wrap leads those
 * calls to host.c and driver.c, which ask here. */
#pragma once

#include <stdbool.h>

/* Declares real_NAME, and wrapped_NAME, which the library gets instead. List NAME in meson.build.
 */
#define WRAP(name)                                                \
    extern __typeof__(name) real_##name __asm__("__real_" #name), \
        wrapped_##name __asm__("__wrap_" #name)

typedef enum fault_kind {
    HOST_MEMORY,   /* a call to libc that allocates */
    DRIVER,        /* any call to OpenCL but a retain or a release */
    DEVICE_MEMORY, /* one at which a driver may allocate a buffer, however late */
    FAULT_KINDS,
} fault_kind;

typedef struct fault {
    fault_kind kind;
    long place;    /* how many calls of that kind succeed first */
    bool persists; /* all the later ones fail too */
} fault;

void arm(fault planned);

/* Gives the name of the first call that failed, or NULL if the place was never reached. */
const char *disarm(void);

bool has_struck(void);
bool should_fail(fault_kind kind, const char *call);
