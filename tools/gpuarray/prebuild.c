/* The common work is run, and not only prepared, as PoCL makes its machine code at the first
 * launch. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

enum { ROWS = 64, COLUMNS = 1024 };

typedef enum group { COPY, ARITHMETIC, MATH, REDUCE, FFT, GROUPS } group;

static const char *const group_names[GROUPS] = {"copy", "arithmetic", "math", "reduce", "fft"};

static ga_array *copy(const ga_array *a)
{
    return ga_copy(GA_NEW, a);
}

static ga_array *transpose(const ga_array *a)
{
    return ga_transpose(GA_NEW, a, GA_AXES(1, 0));
}

static ga_array *sum_along_each_axis(const ga_array *a)
{
    return ga_sum(GA_NEW, a, GA_AXES(0)) ? ga_sum(GA_NEW, a, GA_AXES(1)) : NULL;
}

static ga_array *complex_pair(const ga_array *a)
{
    const ga_array *spectrum = ga_fft(GA_NEW, a, NULL);
    return ga_ifft(GA_NEW, ga_fft(GA_NEW, spectrum, NULL), NULL);
}

static ga_array *real_pair(const ga_array *a)
{
    return ga_irfft(GA_NEW, ga_rfft(GA_NEW, a, NULL), NULL);
}

/* With neither function, the name is a formula of two arrays. */
static const struct job {
    group group;
    const char *name;
    ga_array *(*function)(const ga_array *a);
    ga_array *(*reduction)(ga_array *out, const ga_array *a, ga_ints axes);
} jobs[] = {
    {COPY, "fill", .function = ga_ones_like},
    {COPY, "copy", .function = copy},
    {COPY, "transpose", .function = transpose},
    {ARITHMETIC, .name = "a + b"},
    {ARITHMETIC, .name = "a - b"},
    {ARITHMETIC, .name = "a * b"},
    {ARITHMETIC, .name = "a / b"},
    {ARITHMETIC, .name = "a + 2"},
    {ARITHMETIC, .name = "a - 2"},
    {ARITHMETIC, .name = "a * 2"},
    {ARITHMETIC, .name = "a / 2"},
    {MATH, .name = "abs(a)"},
    {MATH, .name = "sqrt(a)"},
    {MATH, .name = "exp(a)"},
    {MATH, .name = "log(a)"},
    {MATH, .name = "sin(a)"},
    {MATH, .name = "cos(a)"},
    {REDUCE, "sum", .reduction = ga_sum},
    {REDUCE, "mean", .reduction = ga_mean},
    {REDUCE, "min", .reduction = ga_min},
    {REDUCE, "max", .reduction = ga_max},
    {REDUCE, "sum along an axis", .function = sum_along_each_axis},
    {FFT, "fft and ifft", .function = complex_pair},
    {FFT, "rfft and irfft", .function = real_pair},
};

typedef struct request {
    ga_dtype dtype;
    unsigned groups;     /* a bit for each */
    const char *records; /* their folder, or NULL */
} request;

static ga_status run_job(const struct job *job, const ga_array *a, const ga_array *b)
{
    const ga_scope scope = ga_scope_begin();
    char formula[64];
    snprintf(formula, sizeof formula, "a, b -> %s", job->name);
    if (job->function)
        job->function(a);
    else if (job->reduction)
        job->reduction(GA_NEW, a, GA_ALL_AXES);
    else
        ga_eval(GA_NEW, formula, GA_ARGS(a, b));
    ga_queue_finish(ga_queue_of(a));
    return ga_scope_end(scope);
}

static ga_status run_jobs(ga_queue *q, const request *wanted)
{
    static const double zeros[2 * ROWS * COLUMNS];
    int done = 0, total = 0;
    for (int i = 0; i < LENGTH(jobs); i++)
        total += (int)(wanted->groups >> jobs[i].group & 1);

    const ga_scope scope = ga_scope_begin();
    const ga_array *a = ga_from_host(q, wanted->dtype, GA_SHAPE(ROWS, COLUMNS), zeros);
    const ga_array *b = ga_from_host(q, wanted->dtype, GA_SHAPE(ROWS, COLUMNS), zeros);
    ga_status status = a && b ? GA_OK : ga_last_status();
    for (int i = 0; i < LENGTH(jobs) && status == GA_OK; i++) {
        if (!(wanted->groups >> jobs[i].group & 1))
            continue;
        show_progress(done++, total, jobs[i].name);
        status = run_job(&jobs[i], a, b);
        if (status == GA_ERR_DTYPE) /* the dtype has no such operation */
            status = GA_OK;
    }
    show_progress(total, total, status == GA_OK ? "done" : "stopped");
    ga_scope_end(scope);
    return status;
}

static int is_record(const struct dirent *file)
{
    const char *suffix = strrchr(file->d_name, '.');
    return suffix && strcmp(suffix, GA_RECORD_SUFFIX) == 0;
}

/* A record that fails does not keep the others from being built. */
static int build_records(ga_queue *q, const char *folder)
{
    struct dirent **files;
    const int total = scandir(folder, &files, is_record, alphasort);
    if (total < 0)
        return fail("cannot read the folder \"%s\": %s", folder, strerror(errno));

    int failures = 0;
    for (int i = 0; i < total; i++) {
        char path[PATH_MAX + sizeof files[i]->d_name];
        snprintf(path, sizeof path, "%s/%s", folder, files[i]->d_name);
        show_progress(i, total, files[i]->d_name);
        if (ga_disk_cache_prebuild(q, path) != GA_OK) {
            fail("%s", ga_last_error());
            failures++;
        }
        free(files[i]);
    }
    free((void *)files);
    if (total == 0)
        return fail("\"%s\" holds no records: run a program with GPUARRAY_RECORD set to it",
                    folder);
    show_progress(total, total, "done");
    return failures ? fail("%d of %d records were not built", failures, total) : EXIT_SUCCESS;
}

static int build(ga_queue *q, const request *wanted)
{
    if (ga_kernel_cache_set_strict(q, false) != GA_OK ||
        (wanted->groups && run_jobs(q, wanted) != GA_OK))
        return fail("%s", ga_last_error());
    return wanted->records ? build_records(q, wanted->records) : EXIT_SUCCESS;
}

static int measure_cache(int64_t *bytes)
{
    ga_disk_cache_info cache;
    if (ga_disk_cache_inspect(&cache) != GA_OK)
        return fail("%s", ga_last_error());
    if (cache.state == GA_DISK_CACHE_OFF)
        return fail("the disk cache is off, so nothing would be kept: set GPUARRAY_CACHE_DIR");
    if (cache.state == GA_DISK_CACHE_UNTRUSTED)
        return fail("others may write to %s, so it is not used", cache.folder);
    *bytes = cache.bytes;
    return EXIT_SUCCESS;
}

static int prebuild(const request *wanted)
{
    int64_t cached = 0;
    if (measure_cache(&cached) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    ga_queue *q = ga_queue_open(NULL);
    if (build(q, wanted) != EXIT_SUCCESS) {
        ga_queue_free(q);
        return EXIT_FAILURE;
    }
    const int64_t built = ga_counter(q, GA_COUNT_BUILDS);
    printf("%s: %" PRId64 " built, %" PRId64 " in the cache already\n",
           ga_device_name(ga_queue_device(q)), built, ga_counter(q, GA_COUNT_DISK_HITS));
    ga_queue_free(q);

    const int64_t before = cached;
    if (measure_cache(&cached) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    if (built > 0 && cached == before)
        return fail("the cache has not changed: see that its folder can be written");
    return EXIT_SUCCESS;
}

static ga_dtype dtype_named(const char *name)
{
    for (ga_dtype dtype = GA_BOOL; dtype <= GA_C128; dtype++) {
        if (strcmp(name, ga_dtype_name(dtype)) == 0)
            return dtype;
    }
    return GA_AUTO;
}

static unsigned group_named(const char *name)
{
    for (int i = 0; i < GROUPS; i++) {
        if (strcmp(name, group_names[i]) == 0)
            return 1U << i;
    }
    return 0;
}

static int run(const command_line *line)
{
    const char *dtype = line->values[1] ? line->values[1] : "f32";
    request wanted = {.records = line->values[0], .dtype = dtype_named(dtype)};
    if (wanted.dtype == GA_AUTO)
        return refuse(&prebuild_command, "\"%s\" is not a dtype, such as f32", dtype);
    for (int i = 0; i < line->count; i++) {
        if (!group_named(line->words[i]))
            return refuse(&prebuild_command, "there is no group \"%s\"", line->words[i]);
        wanted.groups |= group_named(line->words[i]);
    }
    if (!wanted.groups && !wanted.records)
        wanted.groups = ~0U;
    return prebuild(&wanted);
}

const subcommand prebuild_command = {
    .name = "prebuild",
    .synopsis = "[--record DIR] [--dtype DTYPE] [GROUP...]",
    .summary = "build kernels into the disk cache ahead of time",
    .details = "Builds kernels for the device that GPUARRAY_DEVICE chooses: by default, all the\n"
               "groups of common ones.\n\n"
               "  --record DIR   those that runs with GPUARRAY_RECORD=DIR have used\n"
               "  GROUP          copy, arithmetic, math, reduce or fft\n"
               "  --dtype DTYPE  of the groups' arrays: f32 by default\n",
    .options = {"record", "dtype"},
    .run = run,
};
