/* The text of a subscript:
 *
 *     subscript = [item {"," item} [","]]
 *     item      = "..." | "None" | integer | [bound] ":" [bound] [":" [bound]]
 *     bound     = integer | "None" */
#include "layout/slice.h"

#include <string.h>

#include "base/error.h"

typedef struct text_reader {
    const char *text, *at;
} text_reader;

static void skip_spaces(text_reader *reader)
{
    reader->at += strspn(reader->at, " \t\r\n");
}

static bool accept(text_reader *reader, const char *token)
{
    const size_t length = strlen(token);
    if (strncmp(reader->at, token, length) != 0)
        return false;
    reader->at += length;
    skip_spaces(reader);
    return true;
}

static ga_status fail_expecting(const text_reader *reader, const char *expected)
{
    return ga_fail(GA_ERR_ARGUMENT, "expected %s at column %td of the subscript \"%s\"", expected,
                   reader->at - reader->text + 1, reader->text);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Gives GA_OMITTED if there is no integer. A huge one saturates, and is still past any axis. */
static ga_status read_bound(text_reader *reader, int64_t *bound)
{
    *bound = GA_OMITTED;
    if (accept(reader, "None"))
        return GA_OK;
    const bool negative = accept(reader, "-");
    const bool has_sign = negative || accept(reader, "+");
    if (!is_digit(*reader->at))
        return has_sign ? fail_expecting(reader, "a digit") : GA_OK;

    int64_t magnitude = 0;
    for (; is_digit(*reader->at); reader->at++)
        if (__builtin_mul_overflow(magnitude, 10, &magnitude) ||
            __builtin_add_overflow(magnitude, *reader->at - '0', &magnitude))
            magnitude = INT64_MAX;
    skip_spaces(reader);
    *bound = negative ? -magnitude : magnitude;
    return GA_OK;
}

static ga_status read_item(text_reader *reader, ga_range *item)
{
    *item = (ga_range){GA_RANGE_ELLIPSIS, GA_OMITTED, GA_OMITTED, GA_OMITTED};
    if (accept(reader, "..."))
        return GA_OK;

    const char *beginning = reader->at;
    GA_TRY(read_bound(reader, &item->start));
    if (accept(reader, ":")) {
        item->kind = GA_RANGE_SLICE;
        GA_TRY(read_bound(reader, &item->stop));
        return accept(reader, ":") ? read_bound(reader, &item->step) : GA_OK;
    }
    if (reader->at == beginning)
        return fail_expecting(reader, "an integer, \":\", \"...\" or \"None\"");
    item->kind = item->start == GA_OMITTED ? GA_RANGE_NEW_AXIS : GA_RANGE_INDEX;
    return GA_OK;
}

ga_status ga_subscript_parse(const char *text, ga_subscript *subscript)
{
    subscript->count = 0;
    if (strnlen(text, GA_MAX_SLICE_TEXT + 1) > GA_MAX_SLICE_TEXT)
        return ga_fail(GA_ERR_LIMIT, "the subscript is longer than the limit of %d bytes",
                       GA_MAX_SLICE_TEXT);
    text_reader reader = {text, text};
    skip_spaces(&reader);
    while (*reader.at) {
        if (subscript->count == GA_MAX_RANGES)
            return ga_fail(GA_ERR_LIMIT, "the subscript has more items than the limit of %d",
                           GA_MAX_RANGES);
        GA_TRY(read_item(&reader, &subscript->items[subscript->count++]));
        if (*reader.at && !accept(&reader, ","))
            return fail_expecting(&reader, "\",\"");
    }
    return GA_OK;
}
