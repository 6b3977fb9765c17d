#include "tune/store.h"

#include <complex.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tune/fixture.h"
#include "tune/study.h"

SAMPLE_SUITE(tune_store);

static sample *make_stored_sample(void)
{
    static const int64_t groups[] = {1, 2}, faults[] = {NO_FAULT, MISCOUNTS};
    static const ga_tune_param params[] = {{"GROUP", {groups, 2}}, {"FAULT", {faults, 2}}};
    static const ga_observer *const observers[] = {&coster};
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = (ga_tune_params){params, 2};
    tuned->opts.observers = (ga_observers){observers, 1};
    tuned->opts.store = path_in(temporary_folder(), "store");
    return tuned;
}

static int count_stored(sample tuned)
{
    tuned.opts.strategy = GA_SEARCH_NONE;
    ga_study *study = tune_sample(&tuned);
    const int count = count_trials(study);
    ga_study_free(study);
    return count;
}

/* How many configurations a tuning observes. */
static int count_fresh(const sample *tuned)
{
    observed = 0;
    ga_study_free(tune_sample(tuned));
    return observed;
}

static ga_status interrupt_the_third(ga_observation *seen)
{
    return observed == 2 && seen->state ? GA_ERR_IO : GA_OK;
}

Test(tune_store, an_interrupted_search_resumes_on_its_own_path)
{
    sample *tuned = make_stored_sample();
    const char *store = tuned->opts.store;
    ga_observer interrupter = *GA_OBSERVER(.name = "interrupter", .configure = interrupt_the_third);
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(1, 2, 3, 4, 5, 6, 7, 8)});
    tuned->opts.observers = GA_OBSERVERS(&coster, &interrupter);
    tuned->opts.strategy = GA_SEARCH_LOCAL;
    tuned->opts.objective = "cost";
    tuned->opts.max_trials = 5;
    tuned->opts.store = NULL;
    ga_study *whole = tune_sample(tuned);

    /* However often the tuning fails, the configuration is not blamed. */
    silence_errors();
    observed = 0;
    tuned->opts.store = store;
    interrupter.user = "on";
    for (int round = 0; round < 2; round++) {
        cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
        assert_failed(GA_ERR_IO, "interrupter");
    }
    interrupter.user = NULL;
    ga_study *resumed = tune_sample(tuned);
    cr_assert(observed == 5 && count_trials(resumed) == 5);
    for (int i = 0; i < 5; i++)
        cr_assert_eq(ga_study_trial_at(resumed, i)->config.values[0],
                     ga_study_trial_at(whole, i)->config.values[0]);
    cr_assert_eq(count_fresh(tuned), 0);
    ga_study_free(whole);
    ga_study_free(resumed);
}

Test(tune_store, gives_a_tuned_kernel_with_no_tuning_in_any_locale)
{
    sample *tuned = make_stored_sample();
    silence_errors();
    cr_assert_eq(count_stored(*tuned), 0);
    cr_assert_neq(access(tuned->opts.store, F_OK), 0);
    ga_study *first = tune_sample(tuned);

    use_german_locale();
    ga_queue *queue = ga_queue_of(tuned->y);
    const int64_t launches = ga_counter(queue, GA_COUNT_LAUNCHES);
    ga_tune_opts opts =
        *GA_TUNE_OPTS(.params = tuned->opts.params, .global = GA_INTS(N), .local = "GROUP",
                      .strategy = GA_SEARCH_NONE, .store = tuned->opts.store);
    ga_study *later = ga_tune(&tuned->desc, &opts, tuned->args);
    cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), launches);
    for (int i = 0; i < 4; i++) {
        const ga_trial *a = ga_study_trial_at(first, i), *b = ga_study_trial_at(later, i);
        cr_assert(a->status == b->status && strcmp(a->cause, b->cause) == 0);
        cr_assert(a->status || number_of(a, "seconds") == number_of(b, "seconds"));
    }
    ga_kernel *k = ga_study_kernel(later, ga_study_best(later, "cost"));
    assert_ok(ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(N)), tuned->args));
    assert_ok(ga_compare(tuned->y, tuned->answer, NULL));

    opts.global = GA_INTS(N + 1);
    ga_study *other = ga_tune(&tuned->desc, &opts, tuned->args);
    cr_assert_null(ga_study_best(other, NULL));
    assert_failed(GA_ERR_ARGUMENT, "no trial of add_twice(i32[10], i32[10], 10); global [11]");
    ga_kernel_free(k);
    ga_study_free(other);
    ga_study_free(later);
    ga_study_free(first);
}

static bool is_odd(ga_config config, void *user)
{
    (void)user;
    return ga_config_value(config, "GROUP") % 2;
}

Test(tune_store, is_keyed_by_source_device_driver_and_problem_and_keeps_other_keys)
{
    sample *tuned = make_stored_sample();
    cr_assert_eq(count_fresh(tuned), 2);
    sample changed[7];
    for (int i = 0; i < 7; i++)
        changed[i] = *tuned;
    ga_array *shorter = ga_slice(tuned->x, ":9");
    changed[0].desc.source = "/* another */";
    changed[1].desc.defines = GA_SNIPPETS({"ITEMS", "2"});
    changed[2].args = GA_ARGS(tuned->y, tuned->x, N - 1);
    changed[3].args = GA_ARGS(tuned->y, shorter, N);
    changed[4].opts.tile = "GROUP * 1";
    changed[5].opts.check = GA_CHECK_OPTS(.absolute = 1);
    changed[6].desc.types = GA_ALIASES({"real", GA_F32});
    for (int i = 0; i < 7; i++)
        cr_assert_eq(count_stored(changed[i]), 0, "%d", i);
    ga_free(shorter);

    ga_device *device = (ga_device *)ga_queue_device(ga_queue_of(tuned->y));
    char *const texts[] = {device->name, device->driver_version};
    for (int i = 0; i < 2; i++) {
        texts[i][0] ^= 1;
        cr_assert_eq(count_stored(*tuned), 0);
        texts[i][0] ^= 1;
    }
    cr_assert_eq(count_fresh(&changed[0]), 2);
    cr_assert(count_stored(*tuned) == 4 && count_stored(changed[0]) == 4);

    /* The space may change, but a new observer has yet to see anything. */
    tuned->opts.params = GA_TUNE_PARAMS({"FAULT", GA_INTS(NO_FAULT)}, {"GROUP", GA_INTS(5, 2, 1)});
    cr_assert_eq(count_fresh(tuned), 1);
    tuned->opts.admits = is_odd;
    cr_assert_eq(count_stored(*tuned), 2);
    tuned->opts.observers = GA_OBSERVERS(&coster, ga_builtin_observer(GA_OBSERVE_MEMORY));
    cr_assert_eq(count_fresh(tuned), 2);
    tuned->opts.observers.n = 0;
    ga_study *study = tune_sample(tuned);
    cr_assert(count_trials(study) == 2 && ga_study_best(study, "local_bytes"));
    ga_study_free(study);
}

Test(tune_store, damage_costs_only_the_lines_that_it_touches)
{
    sample *tuned = make_stored_sample();
    const char *path = tuned->opts.store;
    cr_assert_eq(count_fresh(tuned), 2);
    char whole[4096], edited[8192] = "\xef\xbb\xbf";
    const int length = snprintf(whole, sizeof whole, "%s", text_of(path));

    /* Cut anywhere: of the nine lines, every other one from the third is a trial. */
    for (int cut = 0, lines = 0; cut <= length; cut++) {
        lines += whole[cut] == '\n';
        snprintf(edited + 3, (size_t)cut + 1, "%s", whole);
        write_text(path, edited + 3);
        cr_assert_eq(count_stored(*tuned), lines > 0 ? (lines - 1) / 2 : 0, "at %d", cut);
    }
    const int cuts[] = {5, 17, length / 2};
    for (int i = 0; i < 3; i++) {
        write_text(path, whole);
        cr_assert_eq(truncate(path, cuts[i]), 0);
        cr_assert_gt(count_fresh(tuned), 0);
        cr_assert_eq(count_stored(*tuned), 4);
    }

    for (int at = 0; at < length; at++) {
        whole[at] ^= 1;
        write_text(path, whole);
        whole[at] ^= 1;
        cr_assert_geq(count_stored(*tuned), 3, "at %d", at);
    }
    strstr(whole, "n:cost=3")[7] = '0';
    char *end = edited + 3;
    for (const char *c = whole; *c; c++)
        end += *c == '\n' ? sprintf(end, " \r\n\r\n") : sprintf(end, "%c", *c);
    sprintf(end, "# a note\n");
    write_text(path, edited);
    cr_assert_eq(count_stored(*tuned), 3);
    cr_assert_eq(count_fresh(tuned), 1);
    cr_assert_eq(strncmp(text_of(path), edited, strlen(edited)), 0);
}

Test(tune_store, a_file_that_it_cannot_take_is_left_as_it_is)
{
    sample *tuned = make_stored_sample();
    const char *path = tuned->opts.store;
    silence_errors();
    const struct {
        const char *text;
        ga_status status;
        const char *fragment;
    } cases[] = {
        {"Dear diary,\n", GA_ERR_FORMAT, "is not a store"},
        {"gpuarray-tuning-2 of another form\n", GA_ERR_UNSUPPORTED, "has format 2"},
        {"gpuarray-tuning-1 torn\ngpuarray-tuning-12 whole cca4b05ff30868c9\n", GA_ERR_UNSUPPORTED,
         "has format 12"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text(path, cases[i].text);
        cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
        assert_failed(cases[i].status, cases[i].fragment);
        cr_assert_str_eq(text_of(path), cases[i].text);
    }

    cr_assert_eq(truncate(path, GA_MAX_TUNE_STORE_BYTES + 1), 0);
    cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
    assert_failed(GA_ERR_LIMIT, "is over 268435456 bytes");
    cr_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
    assert_failed(GA_ERR_IO, "not a regular file");
    tuned->opts.store = path_in(path, "below");
    cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
    assert_failed(GA_ERR_IO, "cannot open the store");
}

/* Tunes each sample of a list, up to one with no store, during the trial of the one before. */
static ga_status tune_meanwhile(ga_observation *seen)
{
    sample *next = seen->state;
    if (!next->opts.store)
        return GA_OK;
    sample own = *next;
    own.opts.observers =
        GA_OBSERVERS(GA_OBSERVER(.name = "nest", .user = next + 1, .configure = tune_meanwhile));
    ga_study *study = tune_sample(&own);
    const ga_trial *trial = ga_study_trial_at(study, 0);
    cr_assert_neq(trial->status, GA_ERR_LAUNCH, "%s", trial->cause);
    observed++;
    ga_study_free(study);
    return GA_OK;
}

Test(tune_store, a_trial_that_others_are_still_making_has_not_ended_their_processes)
{
    sample *tuned = make_stored_sample();
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(1)});
    sample at_once[5] = {*tuned, *tuned, *tuned, *tuned};
    assert_ok(tune_meanwhile(&(ga_observation){.state = at_once}));
    cr_assert_eq(observed, 4);
}

/* Reads the store's lines, lets `change` alter each, and writes them to the stream. */
static void rewrite_lines(FILE *stream, char *text, void (*change)(ga_line *line))
{
    for (char *rest, *at = strtok_r(text, "\n", &rest); at; at = strtok_r(NULL, "\n", &rest)) {
        ga_line_room room;
        ga_line line = ga_line_read(at, strlen(at), &room);
        ga_text written = {0};
        change(&line);
        if (line.kind == GA_LINE_TRIAL) {
            ga_line_write(&written, &line);
            fputs(written.bytes, stream);
        }
        ga_text_free(&written);
    }
}

static void find_wrong(ga_line *line)
{
    line->trial = (ga_trial){line->trial.config, GA_ERR_MISMATCH, .cause = "a race"};
}

Test(tune_store, a_configuration_that_any_study_found_wrong_never_wins)
{
    sample *tuned = make_stored_sample();
    cr_assert_eq(count_fresh(tuned), 2);
    char *found_right = strdup(text_of(tuned->opts.store));
    char *text = text_of(tuned->opts.store);
    FILE *stream = fopen(tuned->opts.store, "w");
    rewrite_lines(stream, text, find_wrong);
    cr_assert(fputs(found_right, stream) >= 0 && fclose(stream) == 0);
    free(found_right);
    ga_study *study = tune_sample(tuned);
    cr_assert_eq(ga_study_trial_at(study, 0)->status, GA_ERR_MISMATCH);
    ga_study_free(study);
}

/* ---- Other answers ---- */

static int64_t best_fault(sample tuned, ga_strategy strategy)
{
    tuned.opts.strategy = strategy;
    ga_study *study = tune_sample(&tuned);
    const int64_t fault = ga_config_value(ga_study_best(study, NULL)->config, "FAULT");
    ga_study_free(study);
    return fault;
}

/* Moves the answer between what NO_FAULT gives and what MISCOUNTS does. */
static void shift_answer(const sample *tuned, int by)
{
    int32_t answer[N];
    assert_ok(ga_read(answer, sizeof answer, GA_I32, tuned->answer));
    answer[7] += by;
    assert_ok(ga_write(tuned->answer, answer, sizeof answer, GA_I32));
}

Test(tune_store, comparisons_hold_only_for_their_answers_and_inputs)
{
    sample *tuned = make_stored_sample();
    shift_answer(tuned, 1);
    cr_assert_eq(best_fault(*tuned, GA_SEARCH_EXHAUSTIVE), MISCOUNTS);
    shift_answer(tuned, -1);
    cr_assert_eq(best_fault(*tuned, GA_SEARCH_EXHAUSTIVE), NO_FAULT);
    cr_assert_eq(best_fault(*tuned, GA_SEARCH_NONE), NO_FAULT);

    shift_answer(tuned, 1);
    cr_assert_eq(count_fresh(tuned), 0);
    cr_assert_eq(best_fault(*tuned, GA_SEARCH_NONE), MISCOUNTS);

    /* With another input, all are wrong; and an output that is right already needs no trial. */
    sample other = *tuned;
    other.args = GA_ARGS(tuned->y, tuned->answer, N);
    ga_study *study = tune_sample(&other);
    cr_assert_null(ga_study_winner(study, "seconds"));
    ga_study_free(study);
    other.args = GA_ARGS(tuned->answer, tuned->x, N);
    cr_assert_eq(best_fault(other, GA_SEARCH_EXHAUSTIVE), MISCOUNTS);
}

static void forget_data(ga_line *line)
{
    line->data = 0;
}

Test(tune_store, trials_that_name_no_answers_stand_if_their_winner_is_right)
{
    sample *tuned = make_stored_sample();
    cr_assert_eq(count_fresh(tuned), 2);
    for (int shifted = 0; shifted < 2; shifted++) {
        char *text = text_of(tuned->opts.store);
        FILE *stream = fopen(tuned->opts.store, "w");
        rewrite_lines(stream, text, forget_data);
        fclose(stream);
        shift_answer(tuned, shifted);
        cr_assert_eq(count_stored(*tuned), 4);
        cr_assert_eq(count_fresh(tuned), 2 * shifted);
        cr_assert_eq(count_stored(*tuned), 4);
        cr_assert_eq(best_fault(*tuned, GA_SEARCH_NONE), shifted ? MISCOUNTS : NO_FAULT);
    }
}

/* ---- The first format ----
 *
 * Users have files like these. If a test fails, mend the library, and leave the text. */

static ga_queue *open_card(void)
{
    ga_queue *queue = open_emulator();
    ga_device *device = (ga_device *)ga_queue_device(queue);
    strcpy(device->name, "Card");
    strcpy(device->driver_version, "1.0");
    return queue;
}

Test(tune_store, a_store_of_the_first_format_still_opens)
{
    ga_queue *queue = open_card();
    const char *path = path_in(temporary_folder(), "store");
    write_text(path, "gpuarray-tuning-1 30378323ebccbdf3 unlaunched p:A=-1 c:cause=too%20small "
                     "658a378273df9585\n"
                     "gpuarray-tuning-1 30378323ebccbdf3 ok p:A=2 o:time= n:seconds=1.5e-05 "
                     "t:note=5%25%20%0a%c3%a9 z:new=kind f2942d85a395352d\n"
                     "gpuarray-tuning-1 30378323ebccbdf3 mused p:A=2 b4fb7b5c20f1441b\n");

    ga_array *y = ga_empty(queue, GA_F32, GA_SHAPE(2, 3)), *turned = ga_permute(y, GA_AXES(1, 0));
    ga_study *study = ga_tune(
        GA_KERNEL_DESC(.name = "f",
                       .params = "strided(2) global T *y, global int *z, int n, float a",
                       .body = "${b}", .helpers = GA_SNIPPETS({"h", "void h(void) {}"}),
                       .defines = GA_SNIPPETS({"D", "1"}), .holes = GA_SNIPPETS({"b", ";"}),
                       .types = GA_ALIASES({"T", GA_F32})),
        GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"A", GA_INTS(-1, 2)}), .global = GA_INTS(3, 2),
                     .local = "A, 1", .tile = "A, 2", .check = GA_CHECK_OPTS(.relative = 0.1),
                     .strategy = GA_SEARCH_NONE, .store = path),
        GA_ARGS(turned, ga_host_buffer(&(int){0}, 4, GA_AUTO), 7, 0.5));
    const ga_trial *best = ga_study_best(study, NULL);
    cr_assert(best && best->config.values[0] == 2 && number_of(best, "seconds") == 1.5e-05);
    cr_assert_str_eq(ga_trial_metric(best, "note")->text, "5% \n\xc3\xa9");
    cr_assert_str_eq(ga_study_trial_at(study, 0)->cause, "too small");
    ga_study_free(study);
    ga_free(turned);
    ga_free(y);
    ga_queue_free(queue);
}

Test(tune_store, the_first_format_keeps_its_other_words_and_parts_of_a_key)
{
    ga_queue *queue = open_card();
    const char *path = path_in(temporary_folder(), "store");
    write_text(path, "gpuarray-tuning-1 b21fb59001a2c67f key t:name=g 9288544bc8964b75\n"
                     "gpuarray-tuning-1 b21fb59001a2c67f wrong p:A=1 c:cause=w a4a683eb025ff7f1\n"
                     "gpuarray-tuning-1 b21fb59001a2c67f unbuilt p:A=2 c:cause=u fcc2f78d7c961578\n"
                     "gpuarray-tuning-1 b21fb59001a2c67f begun p:A=3 eb12def12be1d317\n"
                     "gpuarray-tuning-1 b21fb59001a2c67f dropped p:A=3 4ef60af831f28a4a\n");
    ga_tune_opts opts =
        *GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"A", GA_INTS(1, 2, 3)}), .strategy = GA_SEARCH_NONE,
                      .store = path, .language = GA_LANGUAGE_C, .flags = "-O3");
    ga_study *study =
        ga_tune(GA_KERNEL_DESC(.name = "f", .params = "int n", .body = ";"), &opts, GA_ARGS(1));
    cr_assert_not_null(study, "%s", ga_last_error());
    cr_assert_str_eq(study->key.source, "e44773a2aa73c488");
    ga_study_free(study);

    ga_array *recipe = ga_arange(GA_LAZY, queue, GA_F32, 0, 3, 1);
    const ga_check_opts check =
        *GA_CHECK_OPTS(.absolute = 0.30000000000000004, .ulps = 2, .l2 = 1e-6, .length = 8,
                       .exact = true, .nans = GA_NANS_SKIP);
    opts = *GA_TUNE_OPTS(.params = opts.params, .global = GA_INTS(3), .check = &check,
                         .strategy = GA_SEARCH_NONE, .store = path);
    study = ga_tune(
        GA_KERNEL_DESC(.name = "g",
                       .source = "kernel void g(global const T *x, ulong n, int on, c64 z) {}",
                       .types = GA_ALIASES({"T", GA_AUTO}), .signatures = "f32", .debug = true),
        &opts, GA_ARGS(recipe, UINT64_MAX, (bool)true, 2 * I));
    cr_assert_eq(count_trials(study), 2, "%s", study ? study->key.problem : ga_last_error());
    cr_assert_eq(ga_study_trial_at(study, 0)->status, GA_ERR_MISMATCH);
    cr_assert_eq(ga_study_trial_at(study, 1)->status, GA_ERR_BUILD);
    ga_study_free(study);
    ga_free(recipe);
    ga_queue_free(queue);
}
