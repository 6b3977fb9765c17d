#include "tune/observer_set.h"

#include <math.h>

#include "base/options.h"
#include "custom/description.h"
#include "tune/callback.h"
#include "tune/observers/observers.h"
#include "tune/study.h"

static ga_status add(ga_observer_set *set, const ga_observer *given)
{
    ga_observer_entry *entry = &set->v[set->count];
    if (!given)
        return ga_fail_null_argument("an observer");
    GA_TRY(ga_options_read(&entry->observer, sizeof entry->observer, given));
    const char *name = entry->observer.name;
    GA_TRY(ga_check_name(name, "observers"));
    if (ga_find_name(set->names, set->count, name) >= 0)
        return ga_fail(GA_ERR_ARGUMENT, "there is an observer named %s already", name);
    entry->set = set;
    entry->seen.state = entry->observer.user;
    set->names[set->count++] = name;
    return GA_OK;
}

ga_status ga_observer_set_read(ga_observer_set *set, ga_observers observers)
{
    GA_TRY(
        ga_check_list((const void *)observers.v, observers.n, GA_MAX_TUNE_OBSERVERS, "observers"));
    GA_TRY(add(set, &ga_time_observer));
    for (int i = 0; i < observers.n; i++)
        GA_TRY(add(set, observers.v[i]));
    return GA_OK;
}

/* ---- Calls ---- */

static ga_observation *show(ga_observer_entry *entry)
{
    ga_observation seen = entry->set->shown;
    seen.state = entry->seen.state;
    seen.sustain = entry->seen.sustain;
    entry->seen = seen;
    return &entry->seen;
}

/* `*returned` gets the callback's own result, which may be GA_OK even if it left a failure
 * uncleared. */
static ga_status call(ga_observer_entry *entry, ga_observer_callback *callback, const char *name,
                      ga_status *returned)
{
    const bool was_muted = ga_mute_failures(false);
    ga_unhandled begun;
    ga_failures_begin(&begun);
    *returned = callback ? callback(show(entry)) : GA_OK;
    const ga_status status = ga_callback_end(&begun, *returned, entry->observer.name, name);
    ga_mute_failures(was_muted);
    entry->set->has_failed |= status != GA_OK;
    return status;
}

ga_status ga_observer_set_begin(ga_observer_set *set)
{
    ga_status status = GA_OK, returned;
    while (status == GA_OK && set->ready < set->count) {
        ga_observer_entry *entry = &set->v[set->ready];
        status = call(entry, entry->observer.setup, "setup", &returned);
        set->ready += returned == GA_OK;
    }
    return status;
}

ga_status ga_observer_set_notify(ga_observer_set *set, ga_occasion occasion)
{
    static const char *const names[] = {"configure", "before_start", "during", "after_finish",
                                        "results"};
    if (occasion == GA_AT_CONFIGURE) {
        set->metric_count = 0;
        ga_arena_free(&set->texts);
    }
    set->is_reporting = occasion == GA_AT_RESULTS;
    for (ga_observer_entry *entry = set->v; entry < set->v + set->count; entry++) {
        const ga_observer *own = &entry->observer;
        ga_observer_callback *const callbacks[] = {own->configure, own->before_start, own->during,
                                                   own->after_finish, own->results};
        entry->seen.sustain &= occasion != GA_AT_CONFIGURE;
        GA_TRY(call(entry, callbacks[occasion], names[occasion], &(ga_status){GA_OK}));
    }
    return GA_OK;
}

bool ga_observer_set_has_during(const ga_observer_set *set)
{
    for (int i = 0; i < set->count; i++)
        if (set->v[i].observer.during)
            return true;
    return false;
}

/* An observer with no `during` could never end the run. */
bool ga_observer_set_sustains(const ga_observer_set *set)
{
    for (int i = 0; i < set->count; i++)
        if (set->v[i].seen.sustain && set->v[i].observer.during)
            return true;
    return false;
}

void ga_observer_set_end(ga_observer_set *set)
{
    set->is_reporting = false;
    while (set->ready > 0) {
        ga_observer_entry *entry = &set->v[--set->ready];
        if (entry->observer.teardown)
            entry->observer.teardown(show(entry));
    }
    ga_arena_free(&set->texts);
}

/* ---- Reports ---- */

static ga_status report(ga_observation *seen, ga_metric metric)
{
    if (!seen)
        return ga_fail(GA_ERR_ARGUMENT, "seen is NULL");
    ga_observer_set *set = ((ga_observer_entry *)seen)->set;
    GA_TRY(ga_check_name(metric.name, "name"));
    if (!set->is_reporting)
        return ga_fail(GA_ERR_ARGUMENT, "%s is reported outside `results`", metric.name);
    if (ga_trial_metric(&(ga_trial){.metrics = set->metrics, .metric_count = set->metric_count},
                        metric.name))
        return ga_fail(GA_ERR_ARGUMENT, "the metric %s is reported twice", metric.name);
    if (set->metric_count == GA_MAX_TUNE_METRICS)
        return ga_fail(GA_ERR_LIMIT, "with %s there are over %d metrics", metric.name,
                       GA_MAX_TUNE_METRICS);
    if (metric.text && strnlen(metric.text, GA_MAX_TUNE_TEXT + 1) > GA_MAX_TUNE_TEXT)
        return ga_fail(GA_ERR_LIMIT, "the text of %s is over %d bytes long", metric.name,
                       GA_MAX_TUNE_TEXT);
    GA_TRY(ga_metric_keep(&metric, &set->texts));
    set->metrics[set->metric_count++] = metric;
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
