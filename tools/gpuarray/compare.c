#include <math.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

/* As cmp's. */
enum { EXIT_SAME = 0, EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

typedef struct request {
    const char *paths[2];
    ga_check_opts options;
} request;

static double *tolerance_named(const char *option, ga_check_opts *options)
{
    const struct {
        const char *option;
        double *value;
    } tolerances[] = {{"--absolute", &options->absolute},
                      {"--relative", &options->relative},
                      {"--ulps", &options->ulps},
                      {"--l2", &options->l2}};
    for (int i = 0; i < LENGTH(tolerances); i++) {
        if (strcmp(option, tolerances[i].option) == 0)
            return tolerances[i].value;
    }
    return NULL;
}

static bool parse_tolerance(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value) && *value >= 0;
}

static int parse(int count, char **arguments, request *asked)
{
    int files = 0;
    for (int i = 0; i < count; i++) {
        const char *argument = arguments[i];
        double *tolerance = tolerance_named(argument, &asked->options);
        if (tolerance) {
            const char *value = ++i < count ? arguments[i] : "";
            if (!parse_tolerance(value, tolerance))
                return refuse(&compare_command, "%s needs a number of 0 or more, and got \"%s\"",
                              argument, value);
        } else if (argument[0] == '-') {
            return refuse(&compare_command, "compare has no option \"%s\"", argument);
        } else if (files++ < LENGTH(asked->paths)) {
            asked->paths[files - 1] = argument;
        }
    }
    if (files != LENGTH(asked->paths))
        return refuse(&compare_command, "compare takes two files, and got %d", files);
    return EXIT_SUCCESS;
}

/* The library's last message, without the name of the call. */
static const char *cause(void)
{
    const char *colon = strstr(ga_last_error(), ": ");
    return colon ? colon + 2 : ga_last_error();
}

static int compare(ga_queue *queue, const request *asked)
{
    const ga_array *got = ga_load(queue, asked->paths[0]);
    const ga_array *expected = got ? ga_load(queue, asked->paths[1]) : NULL;
    const ga_status status = ga_compare(got, expected, &asked->options);
    if (status == GA_OK)
        return EXIT_SAME;
    if (!expected || (status != GA_ERR_MISMATCH && status != GA_ERR_SHAPE)) {
        fail("%s", cause());
        return EXIT_TROUBLE;
    }
    printf("%s %s differ: %s\n", asked->paths[0], asked->paths[1], cause());
    return fflush(stdout) == 0 ? EXIT_DIFFERENT : EXIT_TROUBLE;
}

static int run(int count, char **arguments)
{
    request asked = {.options = {.struct_size = sizeof asked.options}};
    if (parse(count, arguments, &asked) != EXIT_SUCCESS)
        return EXIT_TROUBLE;
    asked.options.exact = asked.options.l2 == 0; /* with it, `l2` would not judge alone */
    ga_queue *queue = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    const int status = compare(queue, &asked);
    ga_scope_end(scope);
    ga_queue_free(queue);
    return status;
}

const subcommand compare_command = {
    .name = "compare",
    .synopsis = "[--absolute X] [--relative X] [--ulps X] [--l2 X] A.npy B.npy",
    .summary = "compare the arrays in two .npy files",
    .details = "Compares shapes and values, whatever the dtypes and orders. A NaN equals a NaN.\n"
               "An element passes if |a - b| <= absolute + relative * |b| + ulps * ULP(b), and\n"
               "each tolerance is 0 unless given. --l2 limits |A - B| / |B| over the whole\n"
               "arrays, and if it is the only tolerance it alone judges finite values.\n\n"
               "The exit status is 0 if they agree, 1 if they differ, and 2 for any trouble.\n",
    .run = run,
};
