/* The public handle of a user's kernel. It never changes, so threads may share it. */
#pragma once

#include "custom/signature.h"

struct ga_kernel {
    ga_module *module; /* a reference */
    const ga_entry *entry;
    ga_signatures signatures;
    uint32_t has_default;  /* a bit for each parameter */
    ga_operand defaults[]; /* an array here is a handle of the kernel's own */
};

_Static_assert(GA_MAX_KERNEL_PARAMS <= 32, "has_default holds every parameter");
