#include "tune/study.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

/* ---- Keeping trials ---- */

static const void *address_for(int64_t index)
{
    return (const void *)(uintptr_t)(index + 1);
}

const ga_trial *ga_study_find(const ga_study *study, int64_t index)
{
    return ga_study_trial_at(study, ga_address_find(&study->places, address_for(index)));
}

ga_status ga_metric_keep(ga_metric *metric, ga_arena *arena)
{
    if (!(metric->name = ga_keep_string(arena, metric->name)) ||
        (metric->text && !(metric->text = ga_keep_string(arena, metric->text))))
        return GA_ERR_MEMORY;
    return GA_OK;
}

static const ga_trial *copy_trial(ga_study *study, int64_t index, const ga_trial *trial)
{
    ga_arena *arena = &study->arena;
    int64_t *values = ga_arena_allocate(arena, (size_t)study->space.count, sizeof *values);
    const char *cause = values ? ga_keep_string(arena, trial->cause) : NULL;
    const size_t metric_bytes = (size_t)trial->metric_count * sizeof *trial->metrics;
    ga_metric *metrics = cause ? ga_arena_duplicate(arena, trial->metrics, metric_bytes) : NULL;
    if (!metrics)
        return NULL;
    for (int i = 0; i < trial->metric_count; i++)
        if (ga_metric_keep(&metrics[i], arena) != GA_OK)
            return NULL;
    const ga_trial copy = {ga_config_at(&study->space, index, values), trial->status, cause,
                           metrics, trial->metric_count};
    return ga_arena_duplicate(arena, &copy, sizeof copy);
}

ga_status ga_study_put(ga_study *study, int64_t index, const ga_trial *trial)
{
    const ga_trial *copy = copy_trial(study, index, trial);
    if (!copy)
        return GA_ERR_MEMORY;
    int place = ga_address_find(&study->places, address_for(index));
    if (place < 0) {
        place = ga_study_count(study);
        const ga_trial **trials = ga_grow((void *)study->trials, place, sizeof *trials);
        if (!trials)
            return GA_ERR_MEMORY;
        study->trials = trials;
        GA_TRY(ga_address_add(&study->places, address_for(index)));
    }
    study->trials[place] = copy;
    return GA_OK;
}

void ga_study_clear(ga_study *study)
{
    ga_address_map_free(&study->places);
    free((void *)study->trials);
    study->places = (ga_address_map){0};
    study->trials = NULL;
}

void ga_study_free(ga_study *study)
{
    if (!study)
        return;
    ga_kernel_free(study->kernel);
    ga_study_clear(study);
    ga_arena_free(&study->arena);
    free(study);
}

/* ---- Asking for them ---- */

const ga_trial *ga_study_trial_at(const ga_study *study, int index)
{
    return study && index >= 0 && index < ga_study_count(study) ? study->trials[index] : NULL;
}

const ga_metric *ga_trial_metric(const ga_trial *trial, const char *name)
{
    for (int i = 0; trial && name && i < trial->metric_count; i++)
        if (strcmp(trial->metrics[i].name, name) == 0)
            return &trial->metrics[i];
    return NULL;
}

double ga_trial_cost(const ga_trial *trial, const char *objective)
{
    const bool wants_more = *objective == '-';
    const ga_metric *metric = ga_trial_metric(trial, objective + wants_more);
    if (!metric || isnan(metric->number))
        return INFINITY;
    return wants_more ? -metric->number : metric->number;
}

const ga_trial *ga_study_winner(const ga_study *study, const char *objective)
{
    const ga_trial *winner = NULL;
    for (int i = 0; i < ga_study_count(study); i++)
        if (ga_trial_cost(study->trials[i], objective) < ga_trial_cost(winner, objective))
            winner = study->trials[i];
    return winner;
}

static void explain_no_winner(const ga_study *study, const char *objective)
{
    const ga_study_key *key = &study->key;
    const ga_trial *first = ga_study_trial_at(study, 0);
    if (!first) {
        ga_record_failure(GA_ERR_ARGUMENT,
                          "there is no trial of %s%s on %s: none was admitted, or none is stored",
                          key->name, key->problem, key->device);
    } else if (ga_study_winner(study, "seconds")) {
        ga_record_failure(GA_ERR_ARGUMENT, "no trial of %s has a number for the objective \"%s\"",
                          key->name, objective);
    } else {
        ga_record_failure(first->status ? first->status : GA_ERR_FORMAT,
                          "all %d trials of %s failed; the first: %s", ga_study_count(study),
                          key->name, first->cause);
    }
}

const ga_trial *ga_study_best(const ga_study *study, const char *objective)
{
    GA_ENTER();
    if (!study) {
        ga_fail_null_argument("the study");
        return NULL;
    }
    objective = objective ? objective : study->objective;
    const ga_trial *winner = ga_study_winner(study, objective);
    if (!winner)
        explain_no_winner(study, objective);
    return winner;
}

static ga_status check_launchable(const ga_study *study, const ga_trial *trial)
{
    if (!study || !trial)
        return ga_fail_null_argument(study ? "the trial" : "the study");
    if (!study->kernel)
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "%s is a host function: build it with the trial's values", study->key.name);
    if (trial->config.names != study->space.names)
        return ga_fail(GA_ERR_ARGUMENT, "the trial is another study's");
    if (trial->status != GA_OK)
        return ga_fail(GA_ERR_ARGUMENT, "the trial failed: %s", trial->cause);
    return GA_OK;
}

ga_kernel *ga_study_kernel(const ga_study *study, const ga_trial *trial)
{
    GA_ENTER();
    ga_cover cover;
    ga_text before = {0}, after = {0};
    ga_kernel *k = NULL;
    if (check_launchable(study, trial) == GA_OK &&
        ga_cover_of(&cover, &study->rule, trial->config) == GA_OK &&
        ga_config_write_defines(trial->config, &before, &after) == GA_OK)
        k = ga_kernel_vary(study->kernel, before.bytes, after.bytes, &cover);
    ga_text_free(&before);
    ga_text_free(&after);
    return k;
}
