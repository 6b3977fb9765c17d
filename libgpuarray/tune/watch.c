#include "tune/watch.h"

#include <math.h>

#include "base/options.h"
#include "custom/description.h"
#include "tune/callback.h"
#include "tune/observers/observers.h"
#include "tune/study.h"

// NOLINTNEXTLINE(bugprone-sizeof-expression): the last field is a pointer
GA_ASSERT_ENDS_WITH(ga_observer, teardown);

static ga_status add(ga_watch *watch, const ga_observer *given)
{
    ga_watcher *watcher = &watch->v[watch->count];
    if (!given)
        return ga_fail_null_argument("an observer");
    GA_TRY(ga_options_read(&watcher->observer, sizeof watcher->observer, given));
    const char *name = watcher->observer.name;
    GA_TRY(ga_check_name(name, "observers"));
    if (ga_find_name(watch->names, watch->count, name) >= 0)
        return ga_fail(GA_ERR_ARGUMENT, "there is an observer named %s already", name);
    watcher->watch = watch;
    watcher->seen.state = watcher->observer.user;
    watch->names[watch->count++] = name;
    return GA_OK;
}

ga_status ga_watch_read(ga_watch *watch, ga_observers observers)
{
    GA_TRY(
        ga_check_list((const void *)observers.v, observers.n, GA_MAX_TUNE_OBSERVERS, "observers"));
    GA_TRY(add(watch, &ga_time_observer));
    for (int i = 0; i < observers.n; i++)
        GA_TRY(add(watch, observers.v[i]));
    return GA_OK;
}

/* ---- Calls ---- */

static ga_observation *show(ga_watcher *watcher)
{
    ga_observation seen = watcher->watch->shown;
    seen.state = watcher->seen.state;
    seen.sustain = watcher->seen.sustain;
    watcher->seen = seen;
    return &watcher->seen;
}

/* `returned` gets what the callback says, which may be GA_OK though it left a failure. */
static ga_status call(ga_watcher *watcher, ga_observer_callback *callback, const char *name,
                      ga_status *returned)
{
    const bool was_muted = ga_mute_failures(false);
    ga_unhandled begun;
    ga_failures_begin(&begun);
    *returned = callback ? callback(show(watcher)) : GA_OK;
    const ga_status status = ga_callback_end(&begun, *returned, watcher->observer.name, name);
    ga_mute_failures(was_muted);
    watcher->watch->has_failed |= status != GA_OK;
    return status;
}

ga_status ga_watch_set_up(ga_watch *watch)
{
    ga_status status = GA_OK, returned;
    while (status == GA_OK && watch->ready < watch->count) {
        ga_watcher *watcher = &watch->v[watch->ready];
        status = call(watcher, watcher->observer.setup, "setup", &returned);
        watch->ready += returned == GA_OK;
    }
    return status;
}

ga_status ga_watch_tell(ga_watch *watch, ga_occasion occasion)
{
    static const char *const names[] = {"configure", "before_start", "during", "after_finish",
                                        "results"};
    if (occasion == GA_AT_CONFIGURE) {
        watch->metric_count = 0;
        ga_arena_free(&watch->texts);
    }
    watch->is_reporting = occasion == GA_AT_RESULTS;
    for (ga_watcher *watcher = watch->v; watcher < watch->v + watch->count; watcher++) {
        const ga_observer *own = &watcher->observer;
        ga_observer_callback *const callbacks[] = {own->configure, own->before_start, own->during,
                                                   own->after_finish, own->results};
        watcher->seen.sustain &= occasion != GA_AT_CONFIGURE;
        GA_TRY(call(watcher, callbacks[occasion], names[occasion], &(ga_status){GA_OK}));
    }
    return GA_OK;
}

bool ga_watch_has_during(const ga_watch *watch)
{
    for (int i = 0; i < watch->count; i++)
        if (watch->v[i].observer.during)
            return true;
    return false;
}

/* An observer with no `during` could never end the run. */
bool ga_watch_sustains(const ga_watch *watch)
{
    for (int i = 0; i < watch->count; i++)
        if (watch->v[i].seen.sustain && watch->v[i].observer.during)
            return true;
    return false;
}

void ga_watch_end(ga_watch *watch)
{
    watch->is_reporting = false;
    while (watch->ready > 0) {
        ga_watcher *watcher = &watch->v[--watch->ready];
        if (watcher->observer.teardown)
            watcher->observer.teardown(show(watcher));
    }
    ga_arena_free(&watch->texts);
}

/* ---- Reports ---- */

static ga_status report(ga_observation *seen, ga_metric metric)
{
    if (!seen)
        return ga_fail(GA_ERR_ARGUMENT, "seen is NULL");
    ga_watch *watch = ((ga_watcher *)seen)->watch;
    GA_TRY(ga_check_name(metric.name, "name"));
    if (!watch->is_reporting)
        return ga_fail(GA_ERR_ARGUMENT, "%s is reported outside `results`", metric.name);
    if (ga_trial_metric(&(ga_trial){.metrics = watch->metrics, .metric_count = watch->metric_count},
                        metric.name))
        return ga_fail(GA_ERR_ARGUMENT, "the metric %s is reported twice", metric.name);
    if (watch->metric_count == GA_MAX_TUNE_METRICS)
        return ga_fail(GA_ERR_LIMIT, "with %s there are over %d metrics", metric.name,
                       GA_MAX_TUNE_METRICS);
    if (metric.text && strnlen(metric.text, GA_MAX_TUNE_TEXT + 1) > GA_MAX_TUNE_TEXT)
        return ga_fail(GA_ERR_LIMIT, "the text of %s is over %d bytes long", metric.name,
                       GA_MAX_TUNE_TEXT);
    GA_TRY(ga_metric_keep(&metric, &watch->texts));
    watch->metrics[watch->metric_count++] = metric;
    return GA_OK;
}

ga_status ga_report_number(ga_observation *seen, const char *name, double number)
{
    GA_ENTER();
    return report(seen, (ga_metric){name, NULL, number});
}

ga_status ga_report_text(ga_observation *seen, const char *name, const char *text)
{
    GA_ENTER();
    if (!text)
        return ga_fail(GA_ERR_ARGUMENT, "text is NULL");
    return report(seen, (ga_metric){name, text, NAN});
}
