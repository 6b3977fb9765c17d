#include "base/hush.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

ga_hush ga_hush_begin(void)
{
    pthread_mutex_lock(&lock);
    ga_hush hush = {.real_stderr = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
    hush.held = hush.real_stderr >= 0 ? tmpfile() : NULL;
    if (hush.held)
        dup2(fileno(hush.held), STDERR_FILENO);
    return hush;
}

/* As "1 warning generated." or "2 warnings and 1 error generated." */
static bool is_count_of_warnings(const char *line)
{
    static const char noun[] = " warning";
    const size_t digits = strspn(line, "0123456789");
    return digits > 0 && strncmp(line + digits, noun, strlen(noun)) == 0 &&
           strstr(line, " generated.\n");
}

void ga_hush_end(ga_hush hush)
{
    if (hush.held) {
        (void)GA_UNINTERRUPTED(dup2(hush.real_stderr, STDERR_FILENO));
        fseek(hush.held, 0, SEEK_SET);
        for (char line[256]; fgets(line, sizeof line, hush.held);)
            if (!is_count_of_warnings(line))
                fputs(line, stderr);
        fclose(hush.held);
    }
    if (hush.real_stderr >= 0)
        close(hush.real_stderr);
    pthread_mutex_unlock(&lock);
}
