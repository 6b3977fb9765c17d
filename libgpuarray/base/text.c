#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"

bool ga_text_reserve(ga_text *text, size_t extra)
{
    if (text->status != GA_OK)
        return false;
    if (text->capacity - text->length > extra)
        return true;

    const size_t capacity = 2 * (text->length + extra) + 64;
    char *bytes = ga_reallocate(text->borrowed ? NULL : text->bytes, capacity, 1);
    if (!bytes) {
        text->status = GA_ERR_MEMORY;
        text->capacity = text->length;
        return false;
    }
    if (text->borrowed)
        memcpy(bytes, text->bytes, text->length);
    *text = (ga_text){.bytes = bytes, .length = text->length, .capacity = capacity};
    return true;
}

void ga_text_add(ga_text *text, const char *string)
{
    ga_text_append(text, string, strlen(string));
}

void ga_text_format(ga_text *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = vsnprintf(NULL, 0, format, values);
    va_end(values);
    if (length < 0 || !ga_text_reserve(text, (size_t)length))
        return;

    va_start(values, format);
    vsnprintf(text->bytes + text->length, (size_t)length + 1, format, values);
    va_end(values);
    text->length += (size_t)length;
}

void ga_text_free(ga_text *text)
{
    if (!text->borrowed)
        free(text->bytes);
    *text = (ga_text){0};
}

int64_t ga_text_copy_out(ga_text *text, ga_status status, char *buffer, size_t size)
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
