/* Tuning: finding the parameters under which a kernel of yours is right, and fastest.
 *
 *     ga_study *study = ga_tune(&description, GA_TUNE_OPTS(
 *         .params = GA_TUNE_PARAMS({"GROUP", GA_INTS(64, 256)}, {"ITEMS", GA_INTS(1, 2, 4)}),
 *         .global = GA_INTS(n), .local = "GROUP", .tile = "GROUP * ITEMS",
 *         .answers = GA_NAMED("y", expected)), GA_ARGS(y, x, n));
 *     ga_kernel *k = ga_study_kernel(study, ga_study_best(study, NULL));
 *     ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(n)), GA_ARGS(y, x, n));
 *
 * A configuration is a value for each parameter. A trial builds one, runs it once, and then runs it
 * under the observers. The outputs of every run are verified.
 *
 * Trials work on copies of all that the kernel may write, so your arrays and host buffers never
 * change. A copy holds its array's whole buffer, and keeps its strides and its overlap with the
 * other arguments. Before every run it is set back to what you passed. */
#pragma once

#include <stdio.h>

#include <gpuarray/compare.h>
#include <gpuarray/kernel.h>

#define GA_MAX_TUNE_PARAMS 32
#define GA_MAX_TUNE_VALUES 1024 /* of one parameter */
#define GA_MAX_TUNE_RUNS 1000
#define GA_MAX_TUNE_OBSERVERS 16
#define GA_MAX_TUNE_METRICS 64            /* of one trial */
#define GA_MAX_TUNE_TEXT 1023             /* bytes in an option's text, a metric's or a cause */
#define GA_MAX_TUNE_STORE_BYTES (1 << 28) /* of a store that is opened */

/* A space has at most GA_MAX_SIZE configurations. A search looks at no more than this many,
 * counting those that the restriction refuses, so a larger space needs a budget and is not
 * exhaustive. */
#define GA_MAX_TUNE_VISITS (1 << 24)

/* ---- Parameters and configurations ---- */

/* The name becomes a macro, and replaces any that the description's `defines` have. A source that
 * has a default of its own must put it under #ifndef. */
typedef struct ga_tune_param {
    const char *name;
    ga_ints values; /* all different; local search takes those side by side to be alike */
} ga_tune_param;

typedef struct ga_tune_params {
    const ga_tune_param *v;
    int n;
} ga_tune_params;

/* Borrowed, and in the parameters' order. */
typedef struct ga_config {
    const char *const *names;
    const int64_t *values;
    int n;
} ga_config;

/* A parameter's value. An unknown name is a failure, and gives 0. */
GA_API int64_t ga_config_value(ga_config config, const char *name);

/* ---- Tuning ---- */

typedef enum ga_language {
    GA_LANGUAGE_OPENCL,

    /* A function for the host, built by $CC or else cc, and run in this process on a thread of its
     * own. The description has a `name`, and a `source`, a `path`, or `params` and a `body`; it may
     * have `defines` and `holes`, and nothing else. Arguments are host buffers and numbers. */
    GA_LANGUAGE_C,
} ga_language;

typedef enum ga_strategy {
    GA_SEARCH_EXHAUSTIVE, /* in order, with the last parameter changing fastest */
    GA_SEARCH_RANDOM,     /* with no repeats */
    GA_SEARCH_LOCAL,      /* from a random start to better neighbours, and then from another */
    GA_SEARCH_NONE,       /* only reads the store, which need not exist: nothing is built or run */
} ga_strategy;

/* See <gpuarray/observer.h>. */
typedef struct ga_observer ga_observer;
typedef struct ga_observers {
    const ga_observer *const *v;
    int n;
} ga_observers;

typedef struct ga_tune_opts {
    size_t struct_size;
    ga_tune_params params;
    bool (*admits)(ga_config config, void *user); /* the restriction; NULL admits all */
    void *user;                                   /* for `admits` and `reference` */

    /* The problem's one to three sizes. For each, `local` has the work-group's size and `tile` how
     * much of the problem a group covers, as parameters and whole numbers that are multiplied or
     * exactly divided: "TILE, TILE / ROWS". A launch has as many groups as cover the problem.
     * `tile` defaults to `local`. With no `local`, it is what one work-item covers, by default 1.
     */
    ga_ints global;
    const char *local, *tile;
    ga_queue *queue; /* whose device is used; the default is ga_launch's */

    /* One of these two says what is right. `answers` has an array, a recipe or a host buffer for
     * each output that is to be verified, under its parameter's name. `reference` is called once,
     * with the copies of the arguments, and does to them what the kernel should; an argument that
     * it leaves as it was is not verified. If the outputs are right before any run, a kernel that
     * did nothing would pass, so that is GA_ERR_ARGUMENT. */
    ga_named answers;
    ga_status (*reference)(ga_args args, void *user);
    const ga_check_opts *check; /* as for ga_check with a recipe, and else as for ga_compare */

    ga_strategy strategy;
    ga_language language;
    const char *flags; /* for the C compiler, after -O2, between spaces: "-O3 -fopenmp" */

    /* The budget; 0 is no limit. Stored trials count. The time is this call's, and is looked at
     * after each trial. */
    int64_t max_trials;
    double max_seconds;
    uint64_t seed; /* the same seed gives the same random order */

    /* The metric of which less is better, or after a "-" more: "-gflops". The default is "seconds",
     * the median of the runs. "spread" is their range as a share of that. */
    const char *objective;
    int64_t runs;           /* of each configuration that is right; the default is 7 */
    ga_observers observers; /* beside the one that times */
    bool quiet; /* show no progress, which otherwise goes to stderr if it is a terminal */

    /* A file that each trial is added to as it ends, and whose trials are not made again. It may be
     * shared: only those of this source, device, driver and problem are used, and the others stay.
     * The problem is the ranges, the tolerances, and the arguments' dtypes, layouts and integers.
     * Trials are made again if the answers or the inputs have other values. A file that is no store
     * is GA_ERR_FORMAT, and one from a later format GA_ERR_UNSUPPORTED. */
    const char *store;
} ga_tune_opts;

/* The literals live as long as those of GA_SHAPE. */
#define GA_TUNE_PARAMS(...) GA_LIST_(ga_tune_params, ga_tune_param, __VA_ARGS__)
#define GA_TUNE_OPTS(...) GA_OPTS_(ga_tune_opts, __VA_ARGS__)

/* The trials of one call. */
typedef struct ga_study ga_study;

/* Searches, and gives a study, which the caller frees. It borrows nothing, and never changes.
 * `args` are as for ga_launch. It waits for their queue, and for all its own work.
 *
 * A configuration that fails is a result, and no failure of the call. A failure of the options, a
 * callback, the store or memory ends the search and gives NULL; the store keeps the trials so far.
 */
GA_API ga_study *ga_tune(const ga_kernel_desc *desc, const ga_tune_opts *opts, ga_args args);

/* NULL is fine. */
GA_API void ga_study_free(ga_study *study);

/* ---- Results ---- */

typedef struct ga_metric {
    const char *name;
    const char *text; /* NULL for a number */
    double number;    /* NaN for a text */
} ga_metric;

/* Lent until the study is freed. */
typedef struct ga_trial {
    ga_config config;
    ga_status status;  /* GA_OK, GA_ERR_MISMATCH, GA_ERR_BUILD or GA_ERR_LAUNCH */
    const char *cause; /* "" with GA_OK */
    const ga_metric *metrics;
    int metric_count; /* 0 unless it is GA_OK */
} ga_trial;

/* In the order in which they were made, so stored ones come first. Past the last, and for a NULL
 * study, this gives NULL and records no failure. */
GA_API const ga_trial *ga_study_trial_at(const ga_study *study, int index);

/* NULL, and no failure, if the trial is NULL or has no such metric. */
GA_API const ga_metric *ga_trial_metric(const ga_trial *trial, const char *name);

/* The best trial that is right, by an objective as in the options; NULL is the study's own. If
 * there is none, the failure says why. */
GA_API const ga_trial *ga_study_best(const ga_study *study, const char *objective);

/* A new kernel with the values of one of the study's right trials, which needs the study no more.
 * Launched with no `local`, it takes `global` for the problem's sizes, whatever they are now, and
 * covers them as the trial did. A host function is GA_ERR_UNSUPPORTED. */
GA_API ga_kernel *ga_study_kernel(const ga_study *study, const ga_trial *trial);

/* Writes a table: the best first, and last those that failed, with the start of the cause. */
GA_API ga_status ga_study_print(const ga_study *study, FILE *stream);

/* Writes all the results as JSON. The file is replaced whole, or not at all. */
GA_API ga_status ga_study_save_json(const ga_study *study, const char *path);
