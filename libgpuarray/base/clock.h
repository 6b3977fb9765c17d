#pragma once

#include <stdint.h>
#include <time.h>

/* The host's clock, which only goes forwards, from an unknown start. */
static inline int64_t ga_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double ga_seconds(void)
{
    return 1e-9 * (double)ga_nanoseconds();
}
