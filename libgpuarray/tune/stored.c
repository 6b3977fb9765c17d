/* Decides which stored trials count. A trial's comparison is valid for one set of inputs and
 * answers, here called its data, so its line holds their fingerprint. A search takes the trials of
 * its own data. A study that only reads the store has no answers, so it takes the trials of the
 * data that the store names last. */
#include "base/error.h"
#include "custom/description.h"
#include "tune/callback.h"
#include "tune/tuner.h"

/* Data that no study has: a fingerprint is odd. */
enum { LOST_DATA = 2 };

ga_status ga_tuner_admits(const ga_tuner *self, int64_t index, bool *is_admitted)
{
    int64_t values[GA_MAX_TUNE_PARAMS];
    const ga_config config = ga_config_at(&self->study->space, index, values);
    ga_unhandled begun;
    ga_failures_begin(&begun);
    *is_admitted = !self->opts.admits || self->opts.admits(config, self->opts.user);
    return ga_callback_end(&begun, GA_OK, "the options", "admits");
}

static bool was_seen_by_all(const ga_line *line, const ga_observer_set *observers)
{
    for (int i = 0; i < observers->count; i++)
        if (ga_find_name(line->observers, line->observer_count, observers->names[i]) < 0)
            return false;
    return true;
}

/* Finds the first and the last data that the store names. */
static ga_status note_data(void *context, const ga_line *line)
{
    ga_tuner *self = context;
    self->first_data = self->first_data ? self->first_data : line->data;
    self->data = line->data ? line->data : self->data;
    return GA_OK;
}

/* Whether a stored trial says what this study would find. A trial that did not run was never
 * compared, so it is valid for any data. */
static bool is_current(const ga_tuner *self, const ga_line *line)
{
    const ga_status status = line->trial.status;
    if (status != GA_OK && status != GA_ERR_MISMATCH)
        return true;
    return (line->data ? line->data : self->first_data) == self->data &&
           (status != GA_OK || was_seen_by_all(line, &self->bench.observers));
}

static ga_status take_line(void *context, const ga_line *line)
{
    ga_tuner *self = context;
    if (line->kind == GA_LINE_DATA)
        return GA_OK;
    const int64_t index = ga_config_index(&self->study->space, line->trial.config);
    self->deaths = line->kind != GA_LINE_BEGUN ? 0 : index == self->suspect ? self->deaths + 1 : 1;
    self->suspect = index;
    if (line->kind != GA_LINE_TRIAL || index < 0 || !is_current(self, line))
        return GA_OK;

    /* Concurrent studies may disagree, for example about a kernel with a race. A configuration that
     * was wrong in any of them counts as wrong. */
    const ga_trial *earlier = ga_study_find(self->study, index);
    if (earlier && earlier->status == GA_ERR_MISMATCH)
        return GA_OK;
    bool is_admitted;
    GA_TRY(ga_tuner_admits(self, index, &is_admitted));
    return is_admitted ? ga_study_put(self->study, index, &line->trial) : GA_OK;
}

static ga_status load_trials(ga_tuner *self)
{
    ga_study_clear(self->study);
    self->deaths = 0;
    return ga_store_load(&self->store, take_line, self);
}

static ga_status name_data(ga_tuner *self, uint64_t data)
{
    const ga_line line = {GA_LINE_DATA, .data = data};
    note_data(self, &line);
    return ga_store_add(&self->store, line);
}

/* Stored trials with no fingerprint count for this study's data if their best configuration passes
 * on it. */
static ga_status identify_unnamed_data(ga_tuner *self)
{
    GA_TRY(load_trials(self));
    if (ga_study_count(self->study) == 0)
        return GA_OK;
    const ga_trial *winner = ga_study_winner(self->study, self->study->objective);
    ga_trial trial = {.status = GA_ERR_MISMATCH};
    if (winner)
        GA_TRY(ga_bench_try(&self->bench, winner->config, GA_TRIAL_ONE_RUN, &trial));
    return name_data(self, trial.status == GA_OK ? self->bench.answers.fingerprint : LOST_DATA);
}

static ga_status switch_to_own_data(ga_tuner *self)
{
    GA_TRY(ga_bench_take_answers(&self->bench));
    const uint64_t own = self->bench.answers.fingerprint;
    if (!self->data)
        GA_TRY(identify_unnamed_data(self));
    if (self->data && self->data != own)
        GA_TRY(name_data(self, own));
    self->data = own;
    return GA_OK;
}

ga_status ga_tuner_load(ga_tuner *self)
{
    const bool only_reads = self->opts.strategy == GA_SEARCH_NONE;
    GA_TRY(ga_store_open(&self->store, self->opts.store, only_reads, &self->study->key));
    GA_TRY(ga_store_load(&self->store, note_data, self));
    if (!only_reads)
        GA_TRY(switch_to_own_data(self));
    return load_trials(self);
}

ga_status ga_tuner_keep(ga_tuner *self, const ga_trial *trial)
{
    const ga_observer_set *observers = &self->bench.observers;
    GA_TRY(ga_store_add(&self->store,
                        (ga_line){GA_LINE_TRIAL, 0, *trial, observers->names,
                                  trial->status == GA_OK ? observers->count : 0, self->data}));
    return ga_study_put(self->study, ga_config_index(&self->study->space, trial->config), trial);
}
