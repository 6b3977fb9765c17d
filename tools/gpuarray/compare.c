#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "command.h"

/* As cmp's. */
enum { EXIT_SAME = 0, EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

static bool parse_tolerance(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value) && *value >= 0;
}

static bool parse_tolerances(const command_line *line, ga_check_opts *options)
{
    double *const tolerances[] = {&options->absolute, &options->relative, &options->ulps,
                                  &options->l2};
    for (int i = 0; i < LENGTH(tolerances); i++) {
        if (line->values[i] && !parse_tolerance(line->values[i], tolerances[i])) {
            refuse(&compare_command, "--%s needs a number of 0 or more, and got \"%s\"",
                   compare_command.options[i], line->values[i]);
            return false;
        }
    }
    options->exact = options->l2 == 0; /* with it, `l2` would not judge alone */
    return true;
}

static bool names_archive(const char *path)
{
    const size_t length = strlen(path);
    return length >= 4 && strcasecmp(path + length - 4, ".npz") == 0;
}

/* "FILE" or "ARCHIVE:MEMBER". Paths and members may hold colons too, so a file of the whole name
 * wins, and then the first colon that follows ".npz" or the name of a file. */
static ga_array *load(ga_queue *queue, const char *argument)
{
    const char *colon = access(argument, F_OK) == 0 ? NULL : strchr(argument, ':');
    for (; colon; colon = strchr(colon + 1, ':')) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s", (int)(colon - argument), argument);
        if (names_archive(path) || access(path, F_OK) == 0)
            return ga_load_npz(queue, path, colon + 1);
    }
    return names_archive(argument) ? ga_load_npz(queue, argument, NULL) : ga_load(queue, argument);
}

/* The library's last message, without the name of the call. */
static const char *cause(void)
{
    const char *colon = strstr(ga_last_error(), ": ");
    return colon ? colon + 2 : ga_last_error();
}

static int compare(ga_queue *queue, char **files, const ga_check_opts *options)
{
    const ga_array *got = load(queue, files[0]);
    const ga_array *expected = got ? load(queue, files[1]) : NULL;
    const ga_status status = ga_compare(got, expected, options);
    if (status == GA_OK)
        return EXIT_SAME;
    if (!expected || (status != GA_ERR_MISMATCH && status != GA_ERR_SHAPE)) {
        fail("%s", cause());
        return EXIT_TROUBLE;
    }
    printf("%s %s differ: %s\n", files[0], files[1], cause());
    return fflush(stdout) == 0 ? EXIT_DIFFERENT : EXIT_TROUBLE;
}

static int run(const command_line *line)
{
    if (line->count != 2)
        return refuse(&compare_command, "compare takes two files, and got %d", line->count);
    ga_check_opts options = {.struct_size = sizeof options};
    if (!parse_tolerances(line, &options))
        return EXIT_TROUBLE;
    ga_queue *queue = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    const int status = compare(queue, line->words, &options);
    ga_scope_end(scope);
    ga_queue_free(queue);
    return status;
}

const subcommand compare_command = {
    .name = "compare",
    .synopsis = "[--absolute X] [--relative X] [--ulps X] [--l2 X] A B",
    .summary = "compare the arrays in two .npy or .npz files",
    .details = "A and B are FILE.npy, FILE.npz:NAME, or a FILE.npz that has one member.\n\n"
               "Compares shapes and values, whatever the dtypes and orders. A NaN equals a NaN.\n"
               "An element passes if |a - b| <= absolute + relative * |b| + ulps * ULP(b), and\n"
               "each tolerance is 0 unless given. --l2 limits |A - B| / |B| over the whole\n"
               "arrays, and if it is the only tolerance it alone judges finite values.\n\n"
               "The exit status is 0 if they agree, 1 if they differ, and 2 for any trouble.\n",
    .options = {"absolute", "relative", "ulps", "l2"},
    .run = run,
};
