#include "base/options.h"

#include <string.h>

#include "base/error.h"

/* Far above any struct of ours: a larger size was never set. */
enum { MOST_BYTES = 1024 };

ga_status ga_options_read(void *options, size_t size, const void *given)
{
    memset(options, 0, size);
    if (!given)
        return GA_OK;

    const size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size || given_size > MOST_BYTES)
        return ga_fail(GA_ERR_ARGUMENT,
                       "the options' struct_size is %zu: set it to the size of the struct, %zu",
                       given_size, size);
    for (size_t at = size; at < given_size; at++)
        if (((const unsigned char *)given)[at] != 0)
            return ga_fail(GA_ERR_UNSUPPORTED,
                           "an option at byte %zu is set, but version %s knows only %zu bytes", at,
                           GA_VERSION, size);
    memcpy(options, given, given_size < size ? given_size : size);
    return GA_OK;
}
