/* The median of the runs, which a few that are disturbed do not move. */
#include "base/memory.h"
#include "tune/median.h"
#include "tune/observers/observers.h"

typedef struct times {
    int count;
    double seconds[GA_MAX_TUNE_RUNS];
} times;

static ga_status set_up(ga_observation *seen)
{
    seen->state = ga_allocate(1, sizeof(times));
    return seen->state ? GA_OK : GA_ERR_MEMORY;
}

static ga_status forget(ga_observation *seen)
{
    ((times *)seen->state)->count = 0;
    return GA_OK;
}

static ga_status note_run(ga_observation *seen)
{
    times *runs = seen->state;
    if (!seen->is_sustained)
        runs->seconds[runs->count++] = seen->seconds;
    return GA_OK;
}

static ga_status report(ga_observation *seen)
{
    times *runs = seen->state;
    const double median = ga_sort_to_median(runs->seconds, runs->count);
    const double range = runs->seconds[runs->count - 1] - runs->seconds[0];
    GA_TRY(ga_report_number(seen, "seconds", median));
    return ga_report_number(seen, "spread", median > 0 ? range / median : 0);
}

static void tear_down(ga_observation *seen)
{
    free(seen->state);
}

const ga_observer ga_time_observer = {
    .struct_size = sizeof(ga_observer),
    .name = "time",
    .setup = set_up,
    .configure = forget,
    .after_finish = note_run,
    .results = report,
    .teardown = tear_down,
};
