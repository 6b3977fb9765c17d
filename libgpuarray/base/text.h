/* A growing string of text or bytes. A zeroed ga_text is empty and ready. Running out of memory is
 * recorded once and makes later appends do nothing, so a writer checks `status` at its end. */
#pragma once

#include <string.h>

#include <gpuarray/error.h>

typedef struct ga_text {
    char *bytes; /* zero-terminated, once anything has been appended */
    size_t length, capacity;
    bool borrowed; /* `bytes` is the caller's array */
    ga_status status;
} ga_text;

/* A text that starts in `array`, and touches the heap only if it outgrows that. */
#define GA_TEXT_IN(array) ((ga_text){.bytes = (array), .capacity = sizeof(array), .borrowed = true})

/* Makes room for `extra` more bytes and the terminator. */
bool ga_text_reserve(ga_text *text, size_t extra);

static inline void ga_text_append(ga_text *text, const void *bytes, size_t length)
{
    if (text->capacity - text->length <= length && !ga_text_reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void ga_text_add(ga_text *text, const char *string);
void ga_text_format(ga_text *text, const char *format, ...) GA_PRINTF_(2, 3);
void ga_text_free(ga_text *text);

/* Copies as much of the text as fits into a caller's buffer, as snprintf does, and frees the text.
 * `status` says whether writing the text succeeded. Returns the text's full length. On failure it
 * returns -1, and leaves an empty string in the buffer. */
int64_t ga_text_copy_out(ga_text *text, ga_status status, char *buffer, size_t size);
