/* Scanning the small languages that users write, whatever the locale. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* A piece of a longer string. Print it with "%.*s". */
typedef struct ga_word {
    const char *start;
    int length;
} ga_word;

static inline bool ga_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool ga_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static inline char ga_lowered(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline const char *ga_past_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* The bytes of the mark that some editors begin a file with, or 0 if `text` has none. */
static inline size_t ga_byte_order_mark_at(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

/* The C identifier that `text` begins with. It is empty if there is none. */
static inline ga_word ga_identifier_at(const char *text)
{
    int length = 0;
    while (ga_is_letter(text[length]) || (length > 0 && ga_is_digit(text[length])))
        length++;
    return (ga_word){text, length};
}

static inline bool ga_words_equal(ga_word a, ga_word b)
{
    return a.length == b.length && memcmp(a.start, b.start, (size_t)a.length) == 0;
}

static inline bool ga_word_is(ga_word word, const char *string)
{
    return ga_words_equal(word, (ga_word){string, (int)strlen(string)});
}
