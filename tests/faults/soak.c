/* Usage: gpuarray-soak CALLS
 *
 * Makes that many public calls, and prints each measure of memory with its peak in each quarter of
 * the run, as JSON. At the end the library must hold nothing. */
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integer.h"
#include "injector.h"
#include "ledger.h"
#include "workload.h"

enum {
    QUARTERS = 4,
    STEPS_TO_A_SAMPLE = 50,
    STEPS_TO_A_CHORE = 500, /* time enough to fill the caches between trims */
    DESCRIPTIONS = 2000,
};

static world shared;
static long calls;

WRAP(ga_call_enter);
bool wrapped_ga_call_enter(const char *name)
{
    const bool is_outermost = real_ga_call_enter(name);
    calls += is_outermost;
    return is_outermost;
}

static int64_t library_objects(void)
{
    return ledger_totals().references;
}

static int64_t library_bytes(void)
{
    return (int64_t)ledger_totals().bytes;
}

static int64_t device_bytes(void)
{
    return ga_counter(shared.queues[0], GA_COUNT_BYTES_IN_USE) +
           ga_counter(shared.queues[0], GA_COUNT_BYTES_POOLED);
}

/* This and the next take in what the driver keeps on the library's account. */
static int64_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

static int64_t resident_bytes(void)
{
    char line[128], *second;
    FILE *file = fopen("/proc/self/statm", "re");
    require(file && fgets(line, sizeof line, file));
    fclose(file);
    require(strtol(line, &second, 10) > 0);
    return strtol(second, NULL, 10) * sysconf(_SC_PAGESIZE);
}

static struct {
    const char *name;
    int64_t (*take)(void);
    int64_t peaks[QUARTERS];
} measures[] = {
    {.name = "library objects", .take = library_objects},
    {.name = "library bytes", .take = library_bytes},
    {.name = "device bytes", .take = device_bytes},
    {.name = "heap bytes", .take = heap_bytes},
    {.name = "resident bytes", .take = resident_bytes},
};

static void sample(int quarter)
{
    for (int i = 0; i < GA_LENGTH(measures); i++)
        measures[i].peaks[quarter] = ga_larger(measures[i].peaks[quarter], measures[i].take());
}

static void print_peaks(void)
{
    for (int i = 0; i < GA_LENGTH(measures); i++) {
        printf("%s\"%s\": ", i ? ",\n " : "{", measures[i].name);
        for (int quarter = 0; quarter < QUARTERS; quarter++)
            printf("%s%" PRId64, quarter ? ", " : "[", measures[i].peaks[quarter]);
        printf("]");
    }
    printf("}\n");
}

int main(int argc, char **argv)
{
    const long wanted = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (wanted <= 0) {
        fprintf(stderr, "usage: gpuarray-soak CALLS\n");
        return 2;
    }
    open_world(&shared, DESCRIPTIONS);
    worker self = {&shared, 1};
    for (long step = 1; calls < wanted; step++) {
        const int quarter = (int)(calls * QUARTERS / wanted);
        take_step(&self);
        if (step % STEPS_TO_A_SAMPLE == 0)
            sample(quarter);
        if (step % STEPS_TO_A_CHORE == 0)
            do_chore(&self);
    }
    print_peaks();

    close_world(&shared);
    forget_descriptions();
    ledger_print();
    return ledger_totals().references != 0;
}
