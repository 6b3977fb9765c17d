/* The text of a subscript:
 *
 *     subscript = [item {"," item} [","]]
 *     item      = "..." | "None" | integer | [bound] ":" [bound] [":" [bound]]
 *     bound     = integer | "None" */
#include "layout/slice.h"

#include <string.h>

#include "base/error.h"
#include "base/words.h"

typedef struct text_reader {
    const char *text, *at;
} text_reader;

static void skip_spaces(text_reader *reader)
{
    reader->at = ga_past_spaces(reader->at);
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

/* For what Python, C or MATLAB would take where the reader has stopped. */
static const char *hint_for(const text_reader *reader)
{
    const char *at = reader->at;
    if (*at == '[' || *at == '(')
        return at == ga_past_spaces(reader->text)
                   ? ": leave out the brackets around it; for a list of indices, use ga_take"
                   : ": for a list of indices, use ga_take";
    if (ga_is_letter(*at) && strstr(at, "newaxis"))
        return ": write \"None\" for a new axis";
    if (ga_word_is(ga_identifier_at(at), "end"))
        return ": leave a bound out to reach the end, or count back from -1";
    if (strncmp(at, "..", 2) == 0)
        return ": write \"1:3\" for a range, and \"...\" for the other axes";
    if (ga_is_letter(*at) || (*at && strchr("{$+-*/", *at)))
        return ": it has no variables or arithmetic, so write \"%d\" and pass the value, as to "
               "printf";
    return *at == '.' ? ": its numbers are integers" : "";
}

static ga_status fail_expecting(const text_reader *reader, const char *expected)
{
    return ga_fail(GA_ERR_ARGUMENT, "expected %s at column %td of the subscript \"%s\"%s", expected,
                   reader->at - reader->text + 1, reader->text, hint_for(reader));
}

/* Gives GA_OMITTED if there is no integer. A huge one saturates, and is still past any axis. */
static ga_status read_bound(text_reader *reader, int64_t *bound)
{
    *bound = GA_OMITTED;
    if (accept(reader, "None"))
        return GA_OK;
    const bool negative = accept(reader, "-");
    const bool has_sign = negative || accept(reader, "+");
    if (!ga_is_digit(*reader->at))
        return has_sign ? fail_expecting(reader, "a digit") : GA_OK;

    int64_t magnitude = 0;
    for (; ga_is_digit(*reader->at); reader->at++)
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
