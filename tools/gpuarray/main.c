#include <stdio.h>
#include <string.h>

#include "command.h"

static const subcommand *const commands[] = {&info_command,  &selftest_command,
                                             &cache_command, &prebuild_command,
                                             &tune_command,  &compare_command};

static bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int print_help(void)
{
    puts("usage: gpuarray COMMAND [ARGUMENT...]\n"
         "       gpuarray [COMMAND] --help\n"
         "       gpuarray --version\n");
    for (int i = 0; i < LENGTH(commands); i++)
        printf("  %-10s%s\n", commands[i]->name, commands[i]->summary);
    puts("\nThe exit status is 0 on success, 1 on failure, and 2 for a mistake in the arguments.\n"
         "That of compare is as cmp's: 1 for a difference, and 2 for any trouble.");
    return EXIT_SUCCESS;
}

static int run_command(const subcommand *command, int count, char **arguments)
{
    for (int i = 0; i < count; i++) {
        if (asks_for_help(arguments[i])) {
            printf("usage: gpuarray %s%s%s\n\n%s", command->name, *command->synopsis ? " " : "",
                   command->synopsis, command->details);
            return EXIT_SUCCESS;
        }
    }
    return command->run(count, arguments);
}

static int run(int count, char **arguments)
{
    if (count < 1)
        return refuse(NULL, "a command is needed");
    for (int i = 0; i < LENGTH(commands); i++) {
        if (strcmp(arguments[0], commands[i]->name) == 0)
            return run_command(commands[i], count - 1, arguments + 1);
    }
    if (asks_for_help(arguments[0]))
        return print_help();
    if (strcmp(arguments[0], "--version") != 0)
        return refuse(NULL, "there is no command or option \"%s\"", arguments[0]);
    printf("gpuarray %s\n", ga_version());
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    ga_set_error_handler(NULL, NULL);
    const int status = run(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    const int failure = fail("cannot write the output");
    return status == EXIT_SUCCESS ? failure : status;
}
