/* A search from its options to its results: which trials are made, and the budget. */
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/options.h"
#include "custom/description.h"
#include "tune/decimal.h"
#include "tune/search.h"
#include "tune/tuner.h"

/* A configuration during which this many processes in a row have ended is taken to be the cause. */
enum { MAX_DEATHS = 2 };

/* ---- The options ---- */

static ga_status check_text(const char *text, const char *field)
{
    if (text && strnlen(text, GA_MAX_TUNE_TEXT + 1) > GA_MAX_TUNE_TEXT)
        return ga_fail(GA_ERR_LIMIT, "`%s` is over %d bytes long", field, GA_MAX_TUNE_TEXT);
    return GA_OK;
}

static const char *fault_in(const ga_tune_opts *opts)
{
    const bool has_answers = opts->answers.values.n != 0;
    if ((unsigned)opts->strategy > GA_SEARCH_NONE)
        return "`strategy` is not a ga_strategy";
    if ((unsigned)opts->language > GA_LANGUAGE_C)
        return "`language` is not a ga_language";
    if (opts->max_trials < 0 || opts->max_seconds < 0 || isnan(opts->max_seconds))
        return "`max_trials` and `max_seconds` must be 0 or more";
    if (opts->strategy == GA_SEARCH_NONE)
        return opts->store ? NULL : "GA_SEARCH_NONE needs a `store`";
    if (has_answers == (opts->reference != NULL))
        return "set one of `answers` and `reference`, to verify each configuration";
    return NULL;
}

static ga_status check_options(const ga_tune_opts *opts, int64_t size)
{
    const char *fault = fault_in(opts);
    if (fault)
        return ga_fail(GA_ERR_ARGUMENT, "%s", fault);
    if (opts->runs < 0 || opts->runs > GA_MAX_TUNE_RUNS)
        return ga_fail(opts->runs < 0 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                       "`runs` is %" PRId64 ", not 0 to %d", opts->runs, GA_MAX_TUNE_RUNS);
    const bool is_bounded =
        opts->strategy != GA_SEARCH_EXHAUSTIVE && (opts->max_trials || opts->max_seconds > 0);
    if (size > GA_MAX_TUNE_VISITS && opts->strategy != GA_SEARCH_NONE && !is_bounded)
        return ga_fail(GA_ERR_LIMIT,
                       "there are %" PRId64
                       " configurations, and past %d a search must be random or "
                       "local, with a budget",
                       size, GA_MAX_TUNE_VISITS);
    GA_TRY(check_text(opts->local, "local"));
    GA_TRY(check_text(opts->tile, "tile"));
    GA_TRY(check_text(opts->flags, "flags"));
    return opts->objective ? ga_check_name(opts->objective + (*opts->objective == '-'), "objective")
                           : GA_OK;
}

static ga_status read_description(ga_tuner *self, const ga_kernel_desc *given)
{
    ga_kernel_desc *desc = &self->desc;
    GA_TRY(ga_options_read(desc, sizeof *desc, given));
    GA_TRY(ga_description_complete(desc, &self->file));

    const ga_search_space *space = &self->study->space;
    const ga_snippets all = desc->defines;
    desc->defines = (ga_snippets){self->defines, 0};
    for (int i = 0; i < all.n; i++)
        if (ga_find_name(space->names, space->count, all.v[i].name) < 0)
            self->defines[desc->defines.n++] = all.v[i];
    return GA_OK;
}

/* What the results need once the call has returned. */
static ga_status keep_options(ga_study *study, const ga_tune_opts *opts)
{
    ga_cover_rule *rule = &study->rule;
    *rule = (ga_cover_rule){opts->global.n, opts->local, opts->tile};
    study->objective = opts->objective ? opts->objective : "seconds";
    const char **const texts[] = {&rule->local, &rule->tile, &study->objective};
    for (int i = 0; i < GA_LENGTH(texts); i++)
        if (*texts[i] && !(*texts[i] = ga_keep_string(&study->arena, *texts[i])))
            return GA_ERR_MEMORY;
    return ga_cover_of(&(ga_cover){0}, rule,
                       (ga_config){study->space.names, NULL, study->space.count});
}

static ga_status read_call(ga_tuner *self, const ga_kernel_desc *desc, const ga_tune_opts *given,
                           ga_args args)
{
    const ga_tune_opts *opts = self->bench.opts = &self->opts;
    ga_study *study = self->study;
    GA_TRY(ga_options_read(&self->opts, sizeof self->opts, given));
    GA_TRY(ga_search_space_read(&study->space, opts->params, &study->arena));
    GA_TRY(check_options(opts, study->space.size));
    GA_TRY(ga_observer_set_read(&self->bench.observers, opts->observers));
    GA_TRY(read_description(self, desc));
    ga_subject_maker *make = opts->language == GA_LANGUAGE_C ? ga_host_subject : ga_opencl_subject;
    GA_TRY(make(&self->desc, opts, args, &self->bench.subject));
    GA_TRY(keep_options(study, opts));
    return ga_study_key_of(&study->key, &self->desc, opts, self->bench.subject, &study->arena);
}

/* ---- New trials ---- */

/* The cursor is left at the line's start, so that a message overwrites it. */
static void show_progress(const ga_tuner *self)
{
    if (!self->shows_progress)
        return;
    const ga_study *study = self->study;
    const bool wants_more = *study->objective == '-';
    const int64_t budget = self->opts.max_trials;
    const ga_decimal best = ga_decimal_of(wants_more ? -self->least_cost : self->least_cost, 4);
    fprintf(stderr, "\033[K%.20s: trial %d of up to %" PRId64 ", %d failed, best %.16s %s\r",
            study->key.name, ga_study_count(study) + 1,
            budget && budget < study->space.size ? budget : study->space.size, self->failed,
            study->objective + wants_more, self->least_cost < INFINITY ? best.text : "-");
}

static void count_trial(ga_tuner *self, const ga_trial *trial)
{
    self->failed += trial->status != GA_OK;
    self->least_cost = fmin(self->least_cost, ga_trial_cost(trial, self->study->objective));
}

static ga_status run_trial(ga_tuner *self, ga_config config, ga_trial *trial)
{
    GA_TRY(ga_bench_prepare(&self->bench, &self->desc));
    GA_TRY(ga_store_add(&self->store, (ga_line){GA_LINE_BEGUN, .trial.config = config}));
    const ga_status status = ga_bench_try(&self->bench, config, GA_TRIAL_WHOLE, trial);
    if (status != GA_OK) {
        const bool was_muted = ga_mute_failures(true);
        ga_store_add(&self->store, (ga_line){GA_LINE_DROPPED, .trial.config = config});
        ga_mute_failures(was_muted);
    }
    return status;
}

static ga_status make_trial(ga_tuner *self, int64_t index)
{
    int64_t values[GA_MAX_TUNE_PARAMS];
    const ga_config config = ga_config_at(&self->study->space, index, values);
    ga_trial trial = {config, GA_ERR_LAUNCH,
                      .cause = "the process ended during this trial, twice in a row"};
    show_progress(self);
    if (!self->store.tracks_beginnings || index != self->suspect || self->deaths < MAX_DEATHS)
        GA_TRY(run_trial(self, config, &trial));
    self->made++;
    count_trial(self, &trial);
    return ga_tuner_keep(self, &trial);
}

static bool is_late(const ga_tuner *self)
{
    return self->opts.max_seconds > 0 && ga_seconds() - self->start >= self->opts.max_seconds;
}

static bool is_spent(const ga_tuner *self)
{
    const ga_tune_opts *opts = &self->opts;
    return (opts->max_trials && ga_study_count(self->study) >= opts->max_trials) ||
           (self->made && is_late(self));
}

static ga_status visit(void *context, int64_t index, ga_visit *seen)
{
    ga_tuner *self = context;
    seen->is_admitted = ga_study_find(self->study, index);
    if (!seen->is_admitted) {
        GA_TRY(ga_tuner_admits(self, index, &seen->is_admitted));
        if (seen->is_admitted)
            GA_TRY(make_trial(self, index));
    }
    seen->cost = ga_trial_cost(ga_study_find(self->study, index), self->study->objective);
    seen->is_last = is_spent(self);
    return GA_OK;
}

/* ---- Stored trials that may be out of date ---- */

static bool has_include(const char *text)
{
    return text && strstr(text, "include");
}

/* Whether a build may read headers or libraries, which are not in the key. */
static bool reads_files(const ga_kernel_desc *desc, const ga_tune_opts *opts)
{
    bool reads = opts->flags || has_include(desc->source) || has_include(desc->body);
    for (int i = 0; i < desc->helpers.n; i++)
        reads |= has_include(desc->helpers.v[i].text);
    for (int i = 0; i < desc->holes.n; i++)
        reads |= has_include(desc->holes.v[i].text);
    return reads;
}

/* One that still does not build adds nothing to the store, and is no trial of this call's. */
static ga_status retry_unbuilt(ga_tuner *self)
{
    const ga_study *study = self->study;
    for (int i = 0; i < ga_study_count(study) && !is_late(self); i++) {
        const ga_config config = study->trials[i]->config;
        ga_trial probe;
        if (study->trials[i]->status != GA_ERR_BUILD)
            continue;
        GA_TRY(ga_bench_try(&self->bench, config, GA_TRIAL_BUILD, &probe));
        if (probe.status == GA_OK)
            GA_TRY(make_trial(self, ga_config_index(&study->space, config)));
    }
    return GA_OK;
}

static ga_status confirm_winner(ga_tuner *self)
{
    const ga_study *study = self->study;
    for (const ga_trial *winner; (winner = ga_study_winner(study, study->objective));) {
        ga_trial trial;
        GA_TRY(ga_bench_try(&self->bench, winner->config, GA_TRIAL_ONE_RUN, &trial));
        if (trial.status == GA_OK)
            break;
        GA_TRY(ga_tuner_keep(self, &trial));
    }
    return GA_OK;
}

/* ---- The whole ---- */

static ga_status search(ga_tuner *self)
{
    const ga_tune_opts *opts = &self->opts;
    ga_study *study = self->study;
    if (opts->store)
        GA_TRY(ga_tuner_load(self));
    if (opts->strategy == GA_SEARCH_NONE)
        return GA_OK;
    if (reads_files(&self->desc, opts)) {
        GA_TRY(retry_unbuilt(self));
        GA_TRY(confirm_winner(self));
    }
    if (is_spent(self))
        return GA_OK;

    self->shows_progress = !opts->quiet && isatty(fileno(stderr));
    self->failed = 0;
    self->least_cost = INFINITY;
    for (int i = 0; i < ga_study_count(study); i++)
        count_trial(self, study->trials[i]);
    const ga_status status = ga_search(&study->space, opts->strategy, opts->seed, visit, self);
    if (self->shows_progress)
        fputs("\033[K", stderr);
    return status;
}

ga_study *ga_tune(const ga_kernel_desc *desc, const ga_tune_opts *opts, ga_args args)
{
    GA_ENTER();
    if (!desc || !opts)
        return ga_fail_null(GA_ERR_ARGUMENT, "%s is NULL", desc ? "opts" : "desc");
    ga_tuner *self = ga_allocate(1, sizeof *self);
    if (!self)
        return NULL;
    self->start = ga_seconds();
    ga_study *study = self->study = ga_allocate(1, sizeof *study);
    if (study && read_call(self, desc, opts, args) == GA_OK && search(self) == GA_OK) {
        study->kernel = self->bench.subject->kernel;
        self->bench.subject->kernel = NULL;
    } else {
        study = NULL;
    }
    ga_store_close(&self->store);
    ga_bench_free(&self->bench);
    ga_text_free(&self->file);
    if (!study)
        ga_study_free(self->study);
    free(self);
    return study;
}
