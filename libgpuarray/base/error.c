#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/handler.h"

static _Thread_local struct {
    const char *call;
    ga_status last;
    uint64_t last_serial, serials;
    ga_unhandled unhandled;
    bool muted;
    ga_status last_muted;
    char message[GA_MESSAGE_BYTES];
    char muted_cause[GA_MESSAGE_BYTES];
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

/* Ends a text that did not fit its `size` bytes with an ellipsis. */
static void mark_as_cut(char *text, size_t size)
{
    memcpy(text + size - sizeof "...", "...", sizeof "...");
}

static void note_last_as_unhandled(void)
{
    ga_unhandled *first = &thread.unhandled;
    if (first->status != GA_OK)
        return;
    first->status = thread.last;
    first->serial = thread.last_serial;
    memcpy(first->message, thread.message, sizeof first->message);
    if (strlen(thread.message) >= sizeof first->message)
        mark_as_cut(first->message, sizeof first->message);
}

/* Spells a character as a C string would if it is a control character. Gives the length. */
static size_t spell(char spelling[sizeof "\\xff"], unsigned char c)
{
    static const char named[] = "\t\n\r", names[] = "tnr";
    const char *found = strchr(named, c);
    if (found)
        return (size_t)sprintf(spelling, "\\%c", names[found - named]);
    return (size_t)sprintf(spelling, c < ' ' || c == '\x7f' ? "\\x%02x" : "%c", c);
}

/* Stores the message with its control characters shown. Tabs and line breaks stay as they are
 * outside quotation marks, and all through a build log, whose marks need not come in pairs. */
static void store_message(const char *message, bool is_log)
{
    size_t length = 0;
    for (bool is_quoted = false; *message; message++) {
        is_quoted ^= *message == '"' && !is_log;
        char spelling[sizeof "\\xff"] = {*message};
        const bool stays = !is_quoted && (*message == '\t' || *message == '\n');
        const size_t size = stays ? 1 : spell(spelling, (unsigned char)*message);
        if (length + size >= sizeof thread.message) {
            mark_as_cut(thread.message, length + 1);
            return;
        }
        memcpy(thread.message + length, spelling, size);
        length += size;
    }
    thread.message[length] = '\0';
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
        mark_as_cut(message, sizeof message);

    /* A failure that quotes the last one stands for it, so that one clearing handles both. */
    if (thread.last == GA_OK || !strstr(message + prefix, thread.message))
        thread.last_serial = ++thread.serials;
    thread.last = status;
    store_message(message, status == GA_ERR_BUILD);
    note_last_as_unhandled();

    /* The handler gets a copy, as it may fail or clear the failure itself. */
    memcpy(message, thread.message, strlen(thread.message) + 1);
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
    note_last_as_unhandled();
    return thread.last;
}

bool ga_mute_failures(bool muted)
{
    const bool before = thread.muted;
    thread.muted = muted;
    return before;
}

bool ga_failures_are_muted(void)
{
    return thread.muted;
}

const char *ga_muted_cause(void)
{
    return thread.muted_cause;
}

void ga_failures_begin(ga_unhandled *outer)
{
    *outer = thread.unhandled;
    thread.unhandled.status = GA_OK;
}

ga_status ga_failures_end(const ga_unhandled *outer, bool passes_up)
{
    ga_unhandled *first = &thread.unhandled;
    const ga_status status = first->status;
    if (status != GA_OK && thread.last == GA_OK) {
        thread.last = status;
        thread.last_serial = first->serial;
        memcpy(thread.message, first->message, sizeof first->message);
    }
    if (passes_up && outer->status == GA_OK)
        first->serial = thread.last_serial; /* the outer scope sees one failure, however many */
    else
        *first = *outer;
    return status;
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
    if (thread.unhandled.serial == thread.last_serial)
        thread.unhandled.status = GA_OK;
    thread.last = GA_OK;
    thread.message[0] = '\0';
}
