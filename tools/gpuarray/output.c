#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "command.h"

static void complain(const char *format, va_list values) GA_PRINTF_(1, 0);

/* Control characters are shown as the library's messages show them. */
static void complain(const char *format, va_list values)
{
    char message[8192];
    vsnprintf(message, sizeof message, format, values);
    fflush(stdout);
    fputs("gpuarray: ", stderr);
    for (const char *at = message; *at; at++) {
        if (*at == '\r')
            fputs("\\r", stderr);
        else if (iscntrl((unsigned char)*at) && *at != '\n' && *at != '\t')
            fprintf(stderr, "\\x%02x", (unsigned)*at);
        else
            fputc(*at, stderr);
    }
    fputc('\n', stderr);
}

int fail(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    complain(format, values);
    va_end(values);
    return EXIT_FAILURE;
}

int refuse(const subcommand *command, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    complain(format, values);
    va_end(values);
    fprintf(stderr, "Try 'gpuarray %s%s--help'.\n", command ? command->name : "",
            command ? " " : "");
    return EXIT_USAGE;
}

size_text format_size(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 1024 && unit < LENGTH(units) - 1; unit++)
        amount /= 1024;
    size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit > 0, amount, units[unit]);
    return size;
}

void show_progress(int64_t done, int64_t total, const char *doing)
{
    static const char full[] = "##############################";
    const int width = (int)sizeof full - 1;
    const bool redraws = isatty(STDERR_FILENO);
    if (redraws)
        fprintf(stderr, "\r\033[K[%-*.*s] ", width, total ? (int)(width * done / total) : width,
                full);
    fprintf(stderr, "%" PRId64 "/%" PRId64 " %s%s", done, total, doing,
            redraws && done < total ? "" : "\n");
}

void erase_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
