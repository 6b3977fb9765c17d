/* Errors. A failed call returns NULL or a status, and records the failure for its thread; success
 * leaves the record alone. A NULL array argument fails a call and keeps the recorded failure, so a
 * chain of calls needs one check, at its end. The library never exits or aborts. */
#pragma once

#include <gpuarray/types.h>

typedef enum ga_status {
    GA_OK,
    GA_ERR_ARGUMENT,    /* a value that makes no sense for the call */
    GA_ERR_SHAPE,       /* shapes or axes that do not agree */
    GA_ERR_DTYPE,       /* no such operation or cast for these dtypes */
    GA_ERR_BOUNDS,      /* an index or a region outside its array */
    GA_ERR_QUEUE,       /* arrays of different queues or contexts */
    GA_ERR_NO_DEVICE,   /* no device matches */
    GA_ERR_UNSUPPORTED, /* the device or this build cannot do it */
    GA_ERR_LIMIT,       /* past a stated limit */
    GA_ERR_MEMORY,      /* out of host or device memory */
    GA_ERR_BUILD,       /* a kernel did not compile */
    GA_ERR_LAUNCH,      /* a kernel could not be launched */
    GA_ERR_DEVICE,      /* the driver failed */
    GA_ERR_IO,          /* a file could not be read or written */
    GA_ERR_FORMAT,      /* a file or a text is malformed */
    GA_ERR_MISMATCH,    /* a result differs from its reference */
} ga_status;

/* This thread's last failure: GA_OK and "" if there is none. The message names the call, the cause
 * and the values, and is valid until the thread's next failure. Control characters in it are
 * spelt as in C, such as \r, but for tabs and line breaks outside quotation marks or in a build
 * log. */
GA_API ga_status ga_last_status(void);
GA_API const char *ga_last_error(void);

/* Marks the last failure as handled: forgets it, and takes it from the innermost scope. An earlier
 * failure that was not cleared in its turn still fails that scope, however often this is called. */
GA_API void ga_clear_error(void);

/* For code that builds on the library: records a root failure as a call of the library would, so
 * that scopes, the handler and the NULL that you then return all carry it. The message is `call`, a
 * colon, and the rest as by printf; it is cut at 4095 bytes. If it quotes ga_last_error, the two
 * are one failure to ga_clear_error. Returns `status`. GA_OK and a NULL text are themselves
 * GA_ERR_ARGUMENT. */
GA_API ga_status ga_set_error(ga_status status, const char *call, const char *format, ...)
    GA_PRINTF_(3, 4);

/* The handler is called on the failing thread, once for each root failure. It serves the whole
 * process. The default one prints a line to stderr; NULL is silent. */
typedef void ga_error_handler(ga_status status, const char *message, void *user);
GA_API void ga_set_error_handler(ga_error_handler *handler, void *user);
