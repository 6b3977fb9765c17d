#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static char cause[4096];

bool fail(const char *format, ...)
{
    if (*cause)
        return false;
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    return false;
}

bool succeeded(int status, const char *call)
{
    return status == 0 || fail("%s returned %d", call, status);
}

void *allocate(size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, 64, bytes) == 0)
        return memory;
    fail("no host memory for %zu bytes", bytes);
    return NULL;
}

const char *failure(void)
{
    return cause;
}

void forget_failure(void)
{
    *cause = '\0';
}
