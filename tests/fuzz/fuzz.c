#include "fuzz.h"

#include <stdio.h>

static int reports;

static void count_report(ga_status status, const char *message, void *user)
{
    (void)status, (void)message, (void)user;
    reports++;
}

void report_broken(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: broken: %s\nthe last failure: %s\n", file, line, condition,
            ga_last_error());
    abort();
}

bool succeeded(ga_status status)
{
    require(reports == (status != GA_OK));
    reports = 0;
    if (status == GA_OK)
        return true;
    const char *cause = strstr(ga_last_error(), ": ");
    require(ga_last_status() == status && cause && cause[2]);
    return false;
}

bool was_made(const void *result)
{
    require(result || ga_last_status() != GA_OK);
    return succeeded(result ? GA_OK : ga_last_status());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *bytes = calloc(size + 1, 1);
    require(bytes);
    memcpy(bytes, data, size);
    ga_set_error_handler(count_report, NULL);
    ga_clear_error();
    fuzz(bytes, size);
    require(reports == 0);
    free(bytes);
    return 0;
}
