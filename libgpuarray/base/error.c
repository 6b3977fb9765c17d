#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/handler.h"

static _Thread_local struct {
    const char *call;
    ga_status last, unhandled;
    bool muted;
    ga_status last_muted;
    char message[GA_MESSAGE_BYTES];
    char muted_cause[1024];
} thread;

static ga_handler installed = GA_DEFAULT_HANDLER;

void ga_set_error_handler(ga_error_handler *handler, void *user)
{
    ga_handler_set(&installed, handler, user);
}

bool ga_call_enter(const char *name)
{
    if (thread.call)
        return false;
    thread.call = name;
    return true;
}

void ga_call_leave(const bool *outermost)
{
    if (*outermost)
        thread.call = NULL;
}

static void note_unhandled(ga_status status)
{
    if (thread.unhandled == GA_OK)
        thread.unhandled = status;
}

static void record(ga_status status, const char *call, const char *format, va_list values)
{
    if (thread.muted) {
        char cause[sizeof thread.muted_cause];
        vsnprintf(cause, sizeof cause, format, values);
        memcpy(thread.muted_cause, cause, strlen(cause) + 1);
        thread.last_muted = status;
        return;
    }

    /* Built aside, as a value may be the previous message. */
    char message[GA_MESSAGE_BYTES];
    const int prefix = snprintf(message, 128, "%.120s: ", call);
    const int length = vsnprintf(message + prefix, sizeof message - (size_t)prefix, format, values);
    if (length >= GA_MESSAGE_BYTES - prefix)
        memcpy(message + sizeof message - sizeof "...", "...", sizeof "...");

    memcpy(thread.message, message, strlen(message) + 1);
    thread.last = status;
    note_unhandled(status);
    ga_handler_call(&installed, status, message);
}

void ga_record_failure(ga_status status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    record(status, thread.call ? thread.call : "gpuarray", format, values);
    va_end(values);
}

ga_status ga_set_error(ga_status status, const char *call, const char *format, ...)
{
    if (status == GA_OK || !call || !format) {
        GA_ENTER();
        return ga_fail(GA_ERR_ARGUMENT, "it takes a status other than GA_OK, a call and a format");
    }
    va_list values;
    va_start(values, format);
    record(status, call, format, values);
    va_end(values);
    return status;
}

ga_status ga_record_null_argument(const char *what)
{
    if (thread.last == GA_OK)
        return ga_fail(GA_ERR_ARGUMENT, "%s is NULL", what);
    note_unhandled(thread.last);
    return thread.last;
}

bool ga_mute_failures(bool muted)
{
    const bool before = thread.muted;
    thread.muted = muted;
    return before;
}

const char *ga_muted_cause(void)
{
    return thread.muted_cause;
}

ga_status ga_swap_unhandled(ga_status status)
{
    const ga_status before = thread.unhandled;
    thread.unhandled = status;
    return before;
}

ga_status ga_last_status(void)
{
    return thread.muted ? thread.last_muted : thread.last;
}

const char *ga_last_error(void)
{
    return thread.message;
}

void ga_clear_error(void)
{
    thread.last = thread.unhandled = GA_OK;
    thread.message[0] = '\0';
}
