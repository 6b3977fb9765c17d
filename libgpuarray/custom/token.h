/* The tokens of OpenCL C, as far as finding declarations needs them: an identifier, a number, a
 * quoted literal, or one other character. Any text can be scanned; the compiler finds its faults.
 */
#pragma once

#include "base/words.h"

/* The first token at or after `text`, past spaces and comments. It is empty at the end. */
ga_word ga_token_at(const char *text);

/* The same, but past preprocessor directives too. */
ga_word ga_code_token_at(const char *text);

static inline const char *ga_end_of(ga_word word)
{
    return word.start + word.length;
}

static inline ga_word ga_token_after(ga_word token)
{
    return ga_token_at(ga_end_of(token));
}

static inline ga_word ga_code_token_after(ga_word token)
{
    return ga_code_token_at(ga_end_of(token));
}

static inline ga_word ga_word_of(const char *string)
{
    return (ga_word){string, (int)strlen(string)};
}

static inline bool ga_is_identifier(ga_word token)
{
    return ga_is_letter(*token.start);
}

/* Whether it is `keyword` or `__keyword`, which OpenCL takes alike. */
bool ga_is_keyword(ga_word token, const char *keyword);

/* The bracket that closes `opening`, a "(", "[" or "{", or the empty token if none does. */
ga_word ga_closing_bracket(ga_word opening);

/* For "%.*s". */
#define GA_SPELL(word) (word).length, (word).start
