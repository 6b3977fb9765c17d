/* What this library and the helpers that it shares with the core need of base/error.h, written on
 * the core's public calls. A program that links the core statically takes the core's instead. */
#include <gpuarray/array.h>

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

static _Thread_local const char *call;

bool ga_call_enter(const char *name)
{
    const bool outermost = !call;
    if (outermost)
        call = name;
    return outermost;
}

void ga_call_leave(const bool *outermost)
{
    if (*outermost)
        call = NULL;
}

void ga_record_failure(ga_status status, const char *format, ...)
{
    char cause[GA_MESSAGE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    ga_set_error(status, call, "%s", cause);
}

ga_status ga_record_null_argument(const char *what)
{
    if (ga_last_status() == GA_OK)
        return ga_fail(GA_ERR_ARGUMENT, "%s is NULL", what);
    ga_size(NULL); /* keeps the failure, and shows it to the innermost scope */
    return ga_last_status();
}
