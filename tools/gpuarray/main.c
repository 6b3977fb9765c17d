#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

static const subcommand *const commands[] = {&info_command,  &selftest_command,
                                             &cache_command, &prebuild_command,
                                             &tune_command,  &compare_command};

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

static int print_usage(const subcommand *command)
{
    printf("usage: gpuarray %s%s%s\n\n%s", command->name, *command->synopsis ? " " : "",
           command->synopsis, command->details);
    return EXIT_SUCCESS;
}

/* After getopt_long has refused an option. A short one may be in the middle of its argument. */
static int refuse_option(const subcommand *command, char **argv)
{
    const char letter[] = {'-', (char)optopt, '\0'}, *last = argv[optind - 1];
    return refuse(command, "%s has no option \"%s\"", command ? command->name : "gpuarray",
                  optopt && strncmp(last, "--", 2) != 0 ? letter : last);
}

/* argv[0] is the subcommand's name. getopt_long gives 1 + the index of one of its options. */
static int run_command(const subcommand *command, int argc, char **argv)
{
    struct option known[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < MAX_OPTIONS && command->options[i]; i++)
        known[i + 1] = (struct option){command->options[i], required_argument, NULL, i + 1};

    command_line line = {0};
    optind = 0;
    for (int found; (found = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (found == 'h')
            return print_usage(command);
        if (found == ':')
            return refuse(command, "--%s needs a value", known[optopt].name);
        if (found == '?')
            return refuse_option(command, argv);
        if (line.values[found - 1])
            return refuse(command, "--%s is given twice", known[found].name);
        line.values[found - 1] = optarg;
    }
    line.words = argv + optind;
    line.count = argc - optind;
    return command->run(&line);
}

static int run(int argc, char **argv)
{
    static const struct option known[] = {
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {0}};
    const int found = getopt_long(argc, argv, "+:h", known, NULL);
    if (found == 'h')
        return print_help();
    if (found == 'V') {
        printf("gpuarray %s\n", ga_version());
        return EXIT_SUCCESS;
    }
    if (found != -1)
        return refuse_option(NULL, argv);
    if (optind >= argc)
        return refuse(NULL, "a command is needed");
    for (int i = 0; i < LENGTH(commands); i++) {
        if (strcmp(argv[optind], commands[i]->name) == 0)
            return run_command(commands[i], argc - optind, argv + optind);
    }
    return refuse(NULL, "there is no command \"%s\"", argv[optind]);
}

int main(int argc, char **argv)
{
    ga_set_error_handler(NULL, NULL);
    const int status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    const int failure = fail("cannot write the output");
    return status == EXIT_SUCCESS ? failure : status;
}
