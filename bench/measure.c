#include "measure.h"

#include <inttypes.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "expected.h"
#include "failure.h"

/* The check reads this many runs of the output: its start, its end, and others at random. */
enum { CHECKED_RUNS = 16 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double time_batch(const contender *who, int calls)
{
    const double start = now();
    for (int call = 0; call < calls; call++)
        if (!who->call())
            return NAN;
    return who->finish() ? (now() - start) / calls : NAN;
}

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static double median(double *times, int count)
{
    qsort(times, (size_t)count, sizeof *times, ascending);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

static double median_time(const contender *who, const method *how)
{
    if (how->batches == 0)
        return who->poison() && who->finish() ? time_batch(who, 1) : NAN;

    /* The first call builds kernels and touches memory; the second shows how long one takes. */
    if (isnan(time_batch(who, 1)))
        return NAN;
    const double estimate = time_batch(who, 1);
    if (isnan(estimate) || !who->poison() || !who->finish())
        return NAN;

    const int calls = (int)ceil(how->batch_seconds / fmax(estimate, 1e-6));
    const double deadline = now() + how->enough_seconds;
    double times[MAX_BATCHES];
    int count = 0;
    while (count < how->batches && (count < MIN_BATCHES || now() < deadline)) {
        times[count] = time_batch(who, calls);
        if (isnan(times[count++]))
            return NAN;
    }
    return median(times, count);
}

static bool is_as_expected(double complex got, expectation want)
{
    if (isnan(creal(want.value)))
        return isnan(creal(got));
    return isinf(creal(want.value)) ? got == want.value : cabs(got - want.value) <= want.tolerance;
}

static bool check_run(const contender *who, const bench_case *c, int64_t first, int64_t count)
{
    static double complex elements[LONGEST_RUN];
    static expectation wanted[LONGEST_RUN];
    if (!who->read(elements, first, count) || !expect_run(c, first, count, wanted))
        return false;
    for (int64_t i = 0; i < count; i++) {
        const double complex got = load_element(elements, c->z.dtype, i);
        const expectation want = wanted[i];
        if (!is_as_expected(got, want))
            return fail("wrong result: element %" PRId64 " is %.9g%+.9gi, not %.9g%+.9gi",
                        first + i, creal(got), cimag(got), creal(want.value), cimag(want.value));
    }
    return true;
}

static bool check(const contender *who, const bench_case *c)
{
    const int64_t size = type_size(&c->z), wanted = run_length(c);
    const int64_t length = wanted < size ? wanted : size, last = size - length;
    for (int64_t run = 0; run < CHECKED_RUNS && run <= last; run++) {
        const int64_t anywhere = (int64_t)(scrambled((uint64_t)run) % (uint64_t)(last + 1));
        const int64_t first = last < CHECKED_RUNS ? run : run < 2 ? run * last : anywhere;
        if (!check_run(who, c, first, length))
            return false;
    }
    return true;
}

double measure(const contender *who, const rig *on, const bench_case *c, const method *how)
{
    double seconds = who->open(on, c) ? median_time(who, how) : NAN;
    if (!isnan(seconds) && !check(who, c))
        seconds = NAN;
    who->close();
    return seconds;
}

/* Linux keeps the peak of a process's resident memory, and lets it be reset. */
static double peak_resident_bytes(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    double kibibytes = NAN;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kibibytes = strtod(line + strlen("VmHWM:"), NULL);
    if (status)
        fclose(status);
    return 1024 * kibibytes;
}

static bool reset_peak(void)
{
    malloc_trim(0);
    FILE *control = fopen("/proc/self/clear_refs", "w");
    const bool written = control && fputs("5", control) >= 0;
    return (control && fclose(control) == 0 && written) ||
           fail("cannot reset the peak of resident memory");
}

double measure_host_memory(const contender *who, const rig *on, const bench_case *c)
{
    double bytes = NAN;
    if (who->open(on, c) && !isnan(time_batch(who, 1)) && reset_peak()) {
        const double before = peak_resident_bytes();
        if (!isnan(time_batch(who, 1)))
            bytes = peak_resident_bytes() - before;
    }
    who->close();
    return bytes;
}

void measure_in_turns(const contender *const who[2], const rig *on, const bench_case *c,
                      const method *how, double seconds[2])
{
    double times[2][TURNS];
    seconds[0] = seconds[1] = NAN;
    for (int turn = 0; turn < 2 * TURNS; turn++)
        if (isnan(times[turn % 2][turn / 2] = measure(who[turn % 2], on, c, how)))
            return;
    seconds[0] = median(times[0], TURNS);
    seconds[1] = median(times[1], TURNS);
}
