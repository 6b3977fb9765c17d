#pragma once
#include <stdint.h>
#include <stdlib.h>
static inline int knob(const char *name, int64_t fallback)
{
    const char *text = getenv(name);
    return text ? atoi(text) : (int)fallback;
}
