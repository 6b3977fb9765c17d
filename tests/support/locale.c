#include "support/support.h"

#include <locale.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

/* In Latin-1, which compiles several times faster than UTF-8. */
static bool compile_german(void)
{
    const char *folder = temporary_folder(), *path = path_in(folder, "comma");
    const char *command[] = {"localedef", "-i", "de_DE", "-f", "ISO-8859-1", path, NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char **)command, (char *[]){NULL}) == 0)
        waitpid(child, NULL, 0);
    setenv("LOCPATH", folder, 1);
    return setlocale(LC_ALL, "comma");
}

void use_german_locale(void)
{
    cr_assert(setlocale(LC_ALL, "de_DE.UTF-8") || compile_german(),
              "there is no German locale, nor its source: install the package locales");
    cr_assert_str_eq(localeconv()->decimal_point, ",");
}
