#include "support/support.h"

#include <string.h>

void silence_errors(void)
{
    ga_set_error_handler(NULL, NULL);
}

void assert_failed_at(const char *file, int line, ga_status status, const char *fragment)
{
    cr_assert(ga_last_status() == status && strstr(ga_last_error(), fragment),
              "%s:%d: expected status %d with \"%s\", got %d with \"%s\"", file, line, status,
              fragment, ga_last_status(), ga_last_error());
    ga_clear_error();
}
