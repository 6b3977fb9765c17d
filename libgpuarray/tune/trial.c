#include "tune/trial.h"

#include <math.h>

#include "base/clock.h"
#include "base/integer.h"
#include "dispatch/program.h"
#include "tune/space.h"

enum { DEFAULT_RUNS = 7, POLL_NANOSECONDS = 1000000 };

/* A sustained run has two batches in flight, so the device is busy while the observers are. */
static const double batch_seconds = 0.02;

ga_status ga_bench_take_answers(ga_bench *bench)
{
    if (bench->has_answers)
        return GA_OK;
    ga_subject *subject = bench->subject;
    GA_TRY(subject->type->prepare(subject));
    GA_TRY(ga_trial_args_make(&bench->arguments, subject));
    GA_TRY(ga_answers_make(&bench->answers, subject, bench->arguments.args, bench->opts));
    bench->has_answers = true;
    return GA_OK;
}

ga_status ga_bench_prepare(ga_bench *bench, const ga_kernel_desc *desc)
{
    if (bench->is_prepared)
        return GA_OK;
    ga_subject *subject = bench->subject;
    GA_TRY(ga_bench_take_answers(bench));
    if (subject->queue)
        GA_TRY(ga_check_may_compile(subject->queue, "each configuration",
                                    "tune with a cache that is not"));
    GA_TRY(ga_answers_check_unmet(&bench->answers, subject));
    GA_TRY(ga_trial_args_restore(&bench->arguments));
    bench->observers.shown = (ga_observation){
        .device = ga_queue_device(subject->queue),
        .language = bench->opts->language,
        .desc = desc,
        .opts = bench->opts,
        .args = bench->arguments.args,
    };
    GA_TRY(ga_observer_set_begin(&bench->observers));
    bench->is_prepared = true;
    return GA_OK;
}

void ga_bench_free(ga_bench *bench)
{
    ga_observer_set_end(&bench->observers);
    ga_answers_free(&bench->answers);
    ga_trial_args_free(&bench->arguments);
    if (bench->subject)
        bench->subject->type->free(bench->subject);
}

/* ---- Runs ---- */

static ga_status observe_batch(ga_bench *bench, const ga_batch *batch)
{
    bool has_ended = !ga_observer_set_has_during(&bench->observers);
    while (!has_ended) {
        GA_TRY(ga_observer_set_notify(&bench->observers, GA_AT_DURING));
        GA_TRY(bench->subject->type->poll(bench->subject, batch, &has_ended));
        if (!has_ended)
            nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return GA_OK;
}

/* Ends a batch that has started, whatever has failed since. */
static ga_status see_out(ga_bench *bench, ga_batch *batch, ga_status status, double *seconds)
{
    if (status == GA_OK)
        status = observe_batch(bench, batch);
    const ga_status finished = bench->subject->type->finish(bench->subject, batch, seconds);
    return status != GA_OK ? status : finished;
}

static ga_status launch_once(ga_bench *bench, ga_observation *shown)
{
    ga_batch batch = {.launches = 1};
    GA_TRY(bench->subject->type->start(bench->subject, &batch));
    shown->launches = 1;
    return see_out(bench, &batch, GA_OK, &shown->seconds);
}

static ga_status launch_on_and_on(ga_bench *bench, ga_observation *shown)
{
    ga_subject *subject = bench->subject;
    const double fitting = ceil(batch_seconds / fmax(shown->seconds, 1e-9));
    const ga_batch blank = {.launches = ga_lesser((int64_t)fitting, subject->type->max_batch)};
    const double start = ga_seconds();
    double unused;

    ga_batch older = blank;
    GA_TRY(subject->type->start(subject, &older));
    ga_status status = GA_OK;
    int64_t launches = blank.launches;
    while (status == GA_OK && ga_observer_set_sustains(&bench->observers)) {
        ga_batch newer = blank;
        if ((status = subject->type->start(subject, &newer)) != GA_OK)
            break;
        status = see_out(bench, &older, status, &unused);
        older = newer;
        launches += blank.launches;
    }
    status = see_out(bench, &older, status, &unused);
    shown->launches = launches;
    shown->seconds = ga_seconds() - start;
    return status;
}

/* A run that no observer sees, on restored copies. */
static ga_status verify(ga_bench *bench, bool is_first_run)
{
    ga_subject *subject = bench->subject;
    ga_batch batch = {.launches = 1};
    GA_TRY(subject->type->start(subject, &batch));
    GA_TRY(subject->type->finish(subject, &batch, &(double){0}));
    return ga_answers_judge(&bench->answers, is_first_run);
}

/* The launches of a sustained run work on one another's results, so one more is verified. */
static ga_status run(ga_bench *bench, bool is_sustained)
{
    ga_observation *shown = &bench->observers.shown;
    shown->is_sustained = is_sustained;
    GA_TRY(ga_trial_args_restore(&bench->arguments));
    GA_TRY(ga_observer_set_notify(&bench->observers, GA_AT_BEFORE_START));
    GA_TRY(is_sustained ? launch_on_and_on(bench, shown) : launch_once(bench, shown));
    GA_TRY(ga_observer_set_notify(&bench->observers, GA_AT_AFTER_FINISH));
    if (!is_sustained)
        return ga_answers_judge(&bench->answers, false);
    GA_TRY(ga_trial_args_restore(&bench->arguments));
    return verify(bench, false);
}

/* ---- A trial ---- */

static ga_status build(ga_bench *bench, ga_config config, const ga_cover *cover)
{
    ga_text before = {0}, after = {0};
    ga_status status = ga_config_write_defines(config, &before, &after);
    if (status == GA_OK)
        status = bench->subject->type->build(bench->subject, before.bytes, after.bytes, cover,
                                             bench->arguments.args);
    ga_text_free(&before);
    ga_text_free(&after);
    return status;
}

static ga_status observe(ga_bench *bench, ga_config config)
{
    ga_observer_set *observers = &bench->observers;
    observers->shown.config = config;
    observers->shown.source = bench->subject->source.bytes;
    observers->shown.kernel = bench->subject->handle;
    observers->shown.is_sustained = false;
    GA_TRY(ga_observer_set_notify(observers, GA_AT_CONFIGURE));
    for (int64_t left = bench->opts->runs ? bench->opts->runs : DEFAULT_RUNS; left > 0; left--)
        GA_TRY(run(bench, false));
    if (ga_observer_set_sustains(observers))
        GA_TRY(run(bench, true));
    return ga_observer_set_notify(observers, GA_AT_RESULTS);
}

/* `blame` gets the trial's status for a failure at the step that was reached. The first run also
 * warms up: some drivers compile at the first launch. */
static ga_status attempt(ga_bench *bench, ga_config config, ga_trial_depth depth, ga_status *blame)
{
    const ga_tune_opts *opts = bench->opts;
    ga_cover cover;
    *blame = GA_ERR_LAUNCH;
    GA_TRY(ga_cover_of(&cover, &(ga_cover_rule){opts->global.n, opts->local, opts->tile}, config));
    *blame = GA_ERR_BUILD;
    GA_TRY(build(bench, config, &cover));
    *blame = GA_ERR_LAUNCH;
    if (depth >= GA_TRIAL_ONE_RUN)
        GA_TRY(verify(bench, true));
    return depth == GA_TRIAL_WHOLE ? observe(bench, config) : GA_OK;
}

ga_status ga_bench_try(ga_bench *bench, ga_config config, ga_trial_depth depth, ga_trial *trial)
{
    /* If the last trial has broken the device, that shows here, and is not this one's fault. */
    GA_TRY(ga_trial_args_restore(&bench->arguments));

    ga_status blame;
    const bool was_muted = ga_mute_failures(true);
    const ga_status status = attempt(bench, config, depth, &blame);
    ga_mute_failures(was_muted);
    if (status == GA_OK) {
        *trial =
            (ga_trial){config, GA_OK, "", bench->observers.metrics, bench->observers.metric_count};
        return GA_OK;
    }
    if (bench->observers.has_failed)
        return status;

    snprintf(bench->cause, sizeof bench->cause, "%s", ga_muted_cause());
    if (status == GA_ERR_MEMORY || status == GA_ERR_IO || status == GA_ERR_UNSUPPORTED)
        return ga_fail(status, "%s", bench->cause);
    *trial = (ga_trial){config, status == GA_ERR_MISMATCH ? status : blame, .cause = bench->cause};
    return GA_OK;
}
