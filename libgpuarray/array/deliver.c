#include "array/deliver.h"

#include "base/error.h"

int64_t ga_text_deliver(ga_text *text, ga_status status, char *buffer, size_t size)
{
    if (status == GA_OK && !buffer && size > 0)
        status = ga_fail(GA_ERR_ARGUMENT, "the buffer is NULL, but its size is %zu", size);
    const size_t length = status == GA_OK ? text->length : 0;
    if (buffer && size > 0) {
        const size_t copied = length < size ? length : size - 1;
        if (copied > 0)
            memcpy(buffer, text->bytes, copied);
        buffer[copied] = '\0';
    }
    ga_text_free(text);
    return status == GA_OK ? (int64_t)length : -1;
}
