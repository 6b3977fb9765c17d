/* Recording failures. The function that finds a fault calls ga_fail once; its callers only pass
 * the status, or NULL, up. */
#pragma once

#include <errno.h>

#include <gpuarray/error.h>

/* Room for the head of a build log. The buffer is fixed so that reporting never allocates. */
enum { GA_MESSAGE_BYTES = 4096 };

/* Opens each public function that can fail, so that messages begin with its name. Where public
 * functions call one another, the outermost is named. */
#define GA_ENTER() GA_ENTER_AS(__func__)
#define GA_ENTER_AS(name) \
    __attribute__((cleanup(ga_call_leave), unused)) const bool outermost_ = ga_call_enter(name)
bool ga_call_enter(const char *name);
void ga_call_leave(const bool *outermost);

/* Records a root failure, tells the handler, and yields `status`. A macro, so that static
 * analysis sees which status comes back. */
#define ga_fail(status, ...) (ga_record_failure(status, __VA_ARGS__), (ga_status)(status))
#define ga_fail_null(status, ...) (ga_record_failure(status, __VA_ARGS__), NULL)
void ga_record_failure(ga_status status, const char *format, ...) GA_PRINTF_(2, 3);

/* For a NULL handle given as the argument `what`: keeps the recorded failure, which is taken to be
 * its cause, or records GA_ERR_ARGUMENT if there is none. */
#define ga_fail_null_argument(what) ga_never_ok(ga_record_null_argument(what))
ga_status ga_record_null_argument(const char *what);

/* Shows static analysis that a status is a failure. */
static inline ga_status ga_never_ok(ga_status status)
{
    if (status == GA_OK)
        __builtin_unreachable();
    return status;
}

static inline ga_status ga_status_of_errno(int cause)
{
    return cause == ENOMEM ? GA_ERR_MEMORY : GA_ERR_IO;
}

/* Returns from the calling function unless `call` gives GA_OK. */
#define GA_TRY(call)                       \
    do {                                   \
        const ga_status failure_ = (call); \
        if (failure_ != GA_OK)             \
            return failure_;               \
    } while (0)

/* While muted, this thread's failures are not recorded: for an attempt that has a fallback.
 * Meanwhile ga_last_status gives the last of them. Returns the previous setting, to be restored. */
bool ga_mute_failures(bool muted);
bool ga_failures_are_muted(void);

/* The last muted failure's message, without the call's name. */
const char *ga_muted_cause(void);

/* A scope's first failure that nobody has cleared. */
typedef struct ga_unhandled {
    ga_status status;  /* GA_OK if there is none */
    uint64_t serial;   /* ga_clear_error clears it only while this is that of the last failure */
    char message[240]; /* the start of it */
} ga_unhandled;

/* A scope, or a callback, collects its own failures between these two, while those from before wait
 * in `outer`. The end gives the first that is unhandled, and makes it the thread's last failure if
 * that has been cleared. */
void ga_failures_begin(ga_unhandled *outer);
ga_status ga_failures_end(const ga_unhandled *outer, bool passes_up);
