#include "base/json.h"

#include "base/integer.h"

/* The bytes in the UTF-8 character that begins `text`, or 0 if it is malformed. */
static int character_bytes(const unsigned char *text)
{
    static const struct {
        unsigned char first_least, first_most, second_least, second_most;
        int bytes;
    } forms[] = {
        {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3},
        {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4},
        {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
    };
    for (int i = 0; i < GA_LENGTH(forms); i++) {
        if (text[0] < forms[i].first_least || text[0] > forms[i].first_most ||
            text[1] < forms[i].second_least || text[1] > forms[i].second_most)
            continue;
        int bytes = 2;
        while (bytes < forms[i].bytes && (text[bytes] & 0xc0) == 0x80)
            bytes++;
        return bytes == forms[i].bytes ? bytes : 0;
    }
    return text[0] < 0x80;
}

void ga_json_write_escaped(FILE *stream, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int bytes = character_bytes(c);
        if (bytes == 0)
            fputs("\\ufffd", stream);
        else if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(stream, "\\u%04x", *c);
        else
            fwrite(c, 1, (size_t)bytes, stream);
        c += bytes ? bytes : 1;
    }
}
