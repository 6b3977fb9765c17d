/* The cases run in a child process, since a faulty driver may crash. The parent never touches
 * OpenCL, so it can start another child at the next case. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "command.h"
#include "selftest_cases.h"

typedef struct request {
    const char *filter, *family; /* either may be NULL */
} request;

/* In memory that the parent and its children share. */
typedef struct tally {
    int next; /* the case that is running, or is to run */
    bool is_in_case;
    int passed, failed, skipped;
} tally;

static bool is_wanted(const request *wanted, const selftest_case *test)
{
    return !wanted->family || strcmp(wanted->family, test->family) == 0;
}

static int count_wanted(const request *wanted)
{
    int count = 0;
    for (int i = 0; i < selftest_case_count; i++)
        count += is_wanted(wanted, &selftest_cases[i]);
    return count;
}

static int count_done(const tally *so_far)
{
    return so_far->passed + so_far->failed + so_far->skipped;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void print_heading(const ga_queue *q)
{
    const ga_device *device = ga_queue_device(q);
    printf("gpuarray  %s\n", ga_version());
    printf("device    %s (%s)\n", ga_device_name(device), ga_device_text(device, GA_TEXT_FILTER));
    printf("platform  %s, %s\n", ga_device_text(device, GA_TEXT_PLATFORM),
           ga_device_text(device, GA_TEXT_PLATFORM_VERSION));
    printf("driver    %s\n", ga_device_text(device, GA_TEXT_DRIVER_VERSION));
    printf("kernels   %s style\n\n", ga_queue_kernel_style(q));
    printf("%-8s%-30s%-7s%-9s%-10s%s\n", "family", "case", "dtype", "result", "L2 error",
           "seconds");
}

static void begin_row(const selftest_case *test, const char *result)
{
    erase_progress();
    printf("%-8s%-30s%-7s%-9s", test->family, test->name, ga_dtype_name(test->dtype), result);
}

/* A driver that fails the library's own test of FFTs fails them all with one long message. */
static void print_cause(const char *cause)
{
    static char previous[4096];
    printf("    %s\n", strcmp(cause, previous) == 0 ? "as above" : cause);
    snprintf(previous, sizeof previous, "%s", cause);
}

static void run_case(ga_queue *q, const selftest_case *test, tally *so_far)
{
    if ((test->dtype == GA_F64 || test->dtype == GA_C128) &&
        !ga_device_trait(ga_queue_device(q), GA_TRAIT_HAS_FP64)) {
        begin_row(test, "skipped");
        puts("the device has no fp64");
        so_far->skipped++;
        return;
    }
    const double start = seconds_now();
    const ga_scope scope = ga_scope_begin();
    ga_check_report report = {0};
    const bool passed = run_selftest_case(q, test, &report) == GA_OK;
    ga_scope_end(scope);

    char error[16] = "";
    if (report.size > 0)
        snprintf(error, sizeof error, "%.1e", report.l2);
    begin_row(test, passed ? "ok" : "FAILED");
    printf("%-10s%.1f\n", error, seconds_now() - start);
    if (!passed)
        print_cause(ga_last_error());
    so_far->passed += passed;
    so_far->failed += !passed;
}

/* The child's work. */
static int run_remaining_cases(const request *wanted, tally *so_far)
{
    ga_queue *q = ga_queue_open(wanted->filter);
    if (ga_kernel_cache_set_strict(q, false) != GA_OK) {
        ga_queue_free(q);
        return fail("%s", ga_last_error());
    }
    if (so_far->next == 0)
        print_heading(q);
    for (; so_far->next < selftest_case_count; so_far->next++) {
        const selftest_case *test = &selftest_cases[so_far->next];
        if (!is_wanted(wanted, test))
            continue;
        fflush(stdout);
        if (isatty(STDERR_FILENO))
            show_progress(count_done(so_far), count_wanted(wanted), test->name);
        so_far->is_in_case = true;
        run_case(q, test, so_far);
        so_far->is_in_case = false;
    }
    fflush(stdout);
    ga_queue_free(q);
    return EXIT_SUCCESS;
}

/* A child that ends in the middle of a case fails that case, and not the whole run. */
static int run_child(const request *wanted, tally *so_far)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        exit(run_remaining_cases(wanted, so_far));
    int ending;
    if (child < 0 || waitpid(child, &ending, 0) < 0)
        return fail("cannot run a process for the cases: %s", strerror(errno));

    const char *cause = WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "the driver exited";
    if (!so_far->is_in_case)
        return WIFSIGNALED(ending) ? fail("the driver crashed: %s", cause) : WEXITSTATUS(ending);
    begin_row(&selftest_cases[so_far->next++], "CRASHED");
    puts(cause);
    so_far->is_in_case = false;
    so_far->failed++;
    return EXIT_SUCCESS;
}

static int selftest(const request *wanted)
{
    tally *so_far =
        mmap(NULL, sizeof *so_far, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (so_far == MAP_FAILED)
        return fail("cannot map memory: %s", strerror(errno));
    int status = EXIT_SUCCESS;
    while (status == EXIT_SUCCESS && so_far->next < selftest_case_count)
        status = run_child(wanted, so_far);
    if (count_done(so_far) > 0)
        printf("\n%d passed, %d failed, %d skipped\n", so_far->passed, so_far->failed,
               so_far->skipped);
    const bool passed = status == EXIT_SUCCESS && so_far->failed == 0;
    munmap(so_far, sizeof *so_far);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const command_line *line)
{
    if (line->count > 1)
        return refuse(&selftest_command, "selftest takes one filter, and also got \"%s\"",
                      line->words[1]);
    const request wanted = {.filter = line->words[0], .family = line->values[0]};
    if (count_wanted(&wanted) == 0)
        return refuse(&selftest_command, "there is no family \"%s\"", wanted.family);
    return selftest(&wanted);
}

const subcommand selftest_command = {
    .name = "selftest",
    .synopsis = "[--only FAMILY] [FILTER]",
    .summary = "check the library's kernels on a device",
    .details = "Runs each family of kernels and each FFT method against the host reference, and\n"
               "prints a table for a bug report. It takes about a minute, and fails if any case\n"
               "does.\n\n"
               "  FILTER         the device: by default, the one that GPUARRAY_DEVICE chooses\n"
               "  --only FAMILY  map, index, ops, reduce, scan, fft, row, sort, scatter, random,\n"
               "                 matmul or filter\n",
    .options = {"only"},
    .run = run,
};
