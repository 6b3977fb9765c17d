/* The gpuarray command. A subcommand is a file that defines a `subcommand`, which main.c lists. */
#pragma once

#include <stdlib.h>

#include <gpuarray/gpuarray.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

enum { EXIT_USAGE = 2, MAX_OPTIONS = 4 };

/* What follows a subcommand's name. */
typedef struct command_line {
    const char *values[MAX_OPTIONS]; /* of its options, in their order; NULL if not given */
    char **words;                    /* the arguments that are no options */
    int count;
} command_line;

typedef struct subcommand {
    const char *name;
    const char *synopsis; /* of its arguments */
    const char *summary;
    const char *details; /* whole lines, for its --help */

    const char *options[MAX_OPTIONS]; /* their long names. Each takes a value */

    /* Gives the exit status. */
    int (*run)(const command_line *line);
} subcommand;

extern const subcommand cache_command, compare_command, info_command, prebuild_command,
    selftest_command, tune_command;

/* Each prints a line to stderr, and gives the exit status that goes with it. */
int fail(const char *format, ...) GA_PRINTF_(1, 2);
int refuse(const subcommand *command, const char *format, ...) GA_PRINTF_(2, 3);

/* As "512 B" or "1.5 GiB". */
typedef struct size_text {
    char text[32];
} size_text;
size_text format_size(int64_t bytes);

/* Draws a bar over the last on a terminal, and elsewhere prints a line. The last has `done` equal
 * to `total`. */
void show_progress(int64_t done, int64_t total, const char *doing);

/* Takes the bar off a terminal, so that other output can have its line. */
void erase_progress(void);

/* Prints what to do if NVIDIA's driver is installed and has given no device. */
void explain_missing_nvidia(void);
