#include "dispatch/log.h"

#include <stdlib.h>

#include "base/integer.h"

/* What those compilers call the source. */
static const char *const source_names[] = {"<kernel>:", "input.cl:"};

typedef struct place {
    const char *file; /* NULL before the first directive */
    size_t file_length;
    long line;
} place;

static const char *next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

static place find_place(const char *source, long number)
{
    static const char directive[] = "#line ";
    place found = {.line = 1};
    for (; number > 1 && *source; number--, source = next_line(source)) {
        found.line++;
        if (strncmp(source, directive, strlen(directive)) != 0)
            continue;
        char *end;
        found.line = strtol(source + strlen(directive), &end, 10);
        if (end[0] == ' ' && end[1] == '"') {
            found.file = end + 2;
            found.file_length = strcspn(found.file, "\"\n");
        }
    }
    return found;
}

/* Returns what is left of the line. */
static const char *relocate_start(ga_text *text, const char *line, const char *source)
{
    for (int k = 0; k < GA_LENGTH(source_names); k++) {
        if (strncmp(line, source_names[k], strlen(source_names[k])) != 0)
            continue;
        char *rest;
        const place found = find_place(source, strtol(line + strlen(source_names[k]), &rest, 10));
        if (found.file) {
            ga_text_append(text, found.file, found.file_length);
            ga_text_format(text, ":%ld", found.line);
            return rest;
        }
    }
    return line;
}

void ga_relocate_log(ga_text *text, const char *log, const char *source)
{
    for (const char *line = log; *line; line = next_line(line)) {
        const char *rest = relocate_start(text, line, source);
        ga_text_append(text, rest, (size_t)(next_line(line) - rest));
    }
}
