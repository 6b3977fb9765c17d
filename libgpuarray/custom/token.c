#include "custom/token.h"

/* The length of a backslash that joins two lines, with its line end; or 0. */
static int splice_at(const char *at)
{
    if (at[0] != '\\')
        return 0;
    return at[1] == '\n' ? 2 : at[1] == '\r' && at[2] == '\n' ? 3 : 0;
}

static const char *end_of_line(const char *at)
{
    while (*at && *at != '\n')
        at += splice_at(at) ? splice_at(at) : 1;
    return at;
}

static const char *end_of_comment(const char *at)
{
    while (*at && !(at[0] == '*' && at[1] == '/'))
        at++;
    return *at ? at + 2 : at;
}

static const char *past_blanks(const char *at, const char *spaces)
{
    for (;;) {
        at += strspn(at, spaces);
        if (splice_at(at))
            at += splice_at(at);
        else if (at[0] == '/' && at[1] == '/')
            at = end_of_line(at);
        else if (at[0] == '/' && at[1] == '*')
            at = end_of_comment(at + 2);
        else
            return at;
    }
}

static int length_of_token(const char *at)
{
    int length = ga_identifier_at(at).length;
    if (length || !*at)
        return length;
    length = 1;
    if (ga_is_digit(*at)) {
        while (ga_is_digit(at[length]) || ga_is_letter(at[length]) || at[length] == '.')
            length++;
    } else if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != '\n' && at[length] != *at)
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        length += at[length] == *at;
    }
    return length;
}

ga_word ga_token_at(const char *text)
{
    const char *start = past_blanks(text, " \t\v\f\r\n");
    return (ga_word){start, length_of_token(start)};
}

ga_word ga_code_token_at(const char *text)
{
    ga_word token = ga_token_at(text);
    while (*token.start == '#') {
        const char *at = token.start;
        while (*at && *at != '\n')
            at = past_blanks(at + length_of_token(at), " \t\v\f\r");
        token = ga_token_at(at);
    }
    return token;
}

bool ga_is_keyword(ga_word token, const char *keyword)
{
    const int prefix = token.length > 2 && token.start[0] == '_' && token.start[1] == '_' ? 2 : 0;
    return ga_word_is((ga_word){token.start + prefix, token.length - prefix}, keyword);
}

ga_word ga_closing_bracket(ga_word opening)
{
    const char open = *opening.start;
    const int close = open == '(' ? ')' : open == '[' ? ']' : '}';
    ga_word token = opening;
    for (int depth = 1; depth > 0 && token.length;) {
        token = ga_code_token_after(token);
        depth += (*token.start == open) - (*token.start == close);
    }
    return token;
}
