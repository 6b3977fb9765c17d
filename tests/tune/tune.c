#define _XOPEN_SOURCE 700 /* NOLINT: for pseudo-terminals */
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/integer.h"
#include "tune/fixture.h"

SAMPLE_SUITE(tune);

static int reports;

static void count_report(ga_status status, const char *message, void *user)
{
    (void)status;
    (void)message;
    (void)user;
    reports++;
}

Test(tune, faulty_configurations_are_recorded_silently_and_never_win)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = GA_TUNE_PARAMS(
        {"GROUP", GA_INTS(2)},
        {"FAULT", GA_INTS(NO_FAULT, WRITES_NOTHING, MISCOUNTS, DOES_NOT_COMPILE, STRAYS)});
    ga_set_error_handler(count_report, NULL);
    const ga_scope scope = ga_scope_begin();
    ga_study *study = tune_sample(tuned);
    cr_assert(ga_scope_end(scope) == GA_OK && ga_last_status() == GA_OK && reports == 0);

    const struct {
        ga_status status;
        const char *cause;
    } expected[] = {
        {GA_OK, ""},
        {GA_ERR_MISMATCH, "in y, 10 of 10 elements differ"},
        {GA_ERR_MISMATCH, "1 of 10 elements differ; the worst, at (7,), is 717 where 716"},
        {GA_ERR_BUILD, "planted"},
        {GA_ERR_LAUNCH, "the emulator found"},
    };
    cr_assert_eq(count_trials(study), GA_LENGTH(expected));
    for (int i = 0; i < GA_LENGTH(expected); i++) {
        const ga_trial *trial = ga_study_trial_at(study, i);
        cr_assert(trial->status == expected[i].status && strstr(trial->cause, expected[i].cause),
                  "%d: %s", i, trial->cause);
        cr_assert_eq(trial->metric_count, i == 0 ? 2 : 0);
    }
    cr_assert_eq(ga_study_best(study, NULL), ga_study_trial_at(study, 0));
    cr_assert_eq(ga_study_best(study, "-seconds"), ga_study_trial_at(study, 0));
    cr_assert_null(ga_study_kernel(study, ga_study_trial_at(study, 2)));
    assert_failed(GA_ERR_ARGUMENT, "the trial failed: in y");
    cr_assert_null(ga_study_best(study, "joules"));
    assert_failed(GA_ERR_ARGUMENT, "has a number for the objective \"joules\"");

    /* Too large a group, a size that is no whole number, and a source that has its own value. */
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(1 << 20, 3, 0)});
    tuned->opts.local = "GROUP / 2";
    ga_study *hopeless = tune_sample(tuned);
    cr_assert_null(ga_study_best(hopeless, NULL));
    assert_failed(GA_ERR_LAUNCH,
                  "all 3 trials of add_twice failed; the first: a work-group of 524288");
    for (int i = 1; i < 3; i++)
        cr_assert(
            strstr(ga_study_trial_at(hopeless, i)->cause, "no positive whole number on axis 0"));
    cr_assert_null(ga_study_kernel(hopeless, ga_study_best(study, NULL)));
    assert_failed(GA_ERR_ARGUMENT, "another study's");

    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(2)});
    tuned->desc.source = "#define GROUP 8\n";
    ga_study *overridden = tune_sample(tuned);
    cr_assert(strstr(ga_study_trial_at(overridden, 0)->cause, "defines the parameter GROUP"));
    ga_study_free(overridden);
    ga_study_free(hopeless);
    ga_study_free(study);
}

static bool fits_in_sixteen(ga_config config, void *asked)
{
    ++*(int *)asked;
    return ga_config_value(config, "GROUP") * ga_config_value(config, "ITEMS") <= 16;
}

Test(tune, the_best_launches_on_any_size_and_the_arguments_are_left_alone)
{
    sample *tuned = make_sample(open_queue());
    int asked = 0;
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(4, 64)}, {"ITEMS", GA_INTS(3)});
    tuned->opts.tile = "GROUP * ITEMS";
    tuned->opts.admits = fits_in_sixteen;
    tuned->opts.user = &asked;
    tuned->opts.runs = 3;
    tuned->desc.defaults = (ga_named)GA_NAMED("x", tuned->x);
    ga_study *study = tune_sample(tuned);
    cr_assert(asked == 2 && count_trials(study) == 1);
    cr_assert_gt(number_of(ga_study_best(study, NULL), "seconds"), 0);
    ga_kernel *k = ga_study_kernel(study, ga_study_best(study, NULL));
    ga_study_free(study);

    /* With y as it was, one launch gives the answer, and builds nothing. */
    ga_queue *queue = ga_queue_of(tuned->y);
    const int64_t builds = ga_counter(queue, GA_COUNT_BUILDS);
    assert_ok(ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(N), .named = GA_NAMED("n", N)),
                        GA_ARGS(tuned->y)));
    assert_ok(ga_compare(tuned->y, tuned->answer, NULL));
    cr_assert_eq(ga_counter(queue, GA_COUNT_BUILDS), builds);

    /* 25 takes three groups, which cover 36. Given a `local`, 4 work-items cover 12. */
    int32_t y[40] = {0}, x[40];
    for (int i = 0; i < 40; i++)
        x[i] = 1;
    const ga_args args =
        GA_ARGS(ga_host_buffer(y, sizeof y, GA_AUTO), ga_host_buffer(x, sizeof x, GA_AUTO), 40);
    assert_ok(ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(25), .queue = queue), args));
    assert_ok(ga_launch(
        k, GA_LAUNCH_OPTS(.global = GA_INTS(4), .local = GA_INTS(4), .queue = queue), args));
    for (int i = 0; i < 40; i++)
        cr_assert_eq(y[i], 2 * (i < 36) + 2 * (i < 12), "%d", i);

    silence_errors();
    ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(5, 5), .queue = queue), args);
    assert_failed(GA_ERR_LAUNCH, "tuned for a global range of rank 1, not 2");
    ga_kernel_free(k);
}

Test(tune, budgets_stop_a_search_and_any_metric_may_lead_it)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(1, 2, 3, 4, 5, 6, 7, 9)});
    tuned->opts.observers = GA_OBSERVERS(&coster);
    tuned->opts.objective = "cost";
    for (ga_strategy strategy = GA_SEARCH_EXHAUSTIVE; strategy <= GA_SEARCH_LOCAL; strategy++) {
        tuned->opts.strategy = strategy;
        tuned->opts.max_trials = 2;
        tuned->opts.max_seconds = 0;
        ga_study *counted = tune_sample(tuned);
        tuned->opts.max_seconds = 1e-9;
        ga_study *timed = tune_sample(tuned);
        cr_assert(count_trials(counted) == 2 && count_trials(timed) == 1);
        ga_study_free(counted);
        ga_study_free(timed);
    }

    tuned->opts.max_seconds = 0;
    tuned->opts.max_trials = 0;
    ga_study *study = tune_sample(tuned);
    cr_assert_eq(count_trials(study), 8);
    cr_assert_eq(ga_study_best(study, NULL)->config.values[0], 4);
    cr_assert_eq(ga_study_best(study, "-cost")->config.values[0], 9);
    ga_study_free(study);
}

/* What a tuning writes to stderr, if that is `file`, of which `other` is the far end. */
static const char *progress_through(int file, int other, const sample *tuned)
{
    static char text[1024];
    const int saved = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    ga_study_free(tune_sample(tuned));
    fputs("$", stderr);
    dup2(saved, STDERR_FILENO);
    size_t length = 0;
    while (length == 0 || text[length - 1] != '$')
        length += (size_t)read(other, text + length, sizeof text - 1 - length);
    text[length - 1] = '\0';
    return text;
}

Test(tune, progress_shows_on_a_terminal_alone)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(6)},
                                        {"FAULT", GA_INTS(MISCOUNTS, NO_FAULT, WRITES_NOTHING)});
    tuned->opts.observers = GA_OBSERVERS(&coster);
    tuned->opts.objective = "-cost";
    int ends[2];
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    cr_assert(pipe(ends) == 0 && master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    const int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);

    cr_assert_str_eq(progress_through(terminal, master, tuned), "");
    tuned->opts.quiet = false;
    cr_assert_str_eq(progress_through(ends[1], ends[0], tuned), "");
    cr_assert_str_eq(progress_through(terminal, master, tuned),
                     "\033[Kadd_twice: trial 1 of up to 3, 0 failed, best cost -\r"
                     "\033[Kadd_twice: trial 2 of up to 3, 1 failed, best cost -\r"
                     "\033[Kadd_twice: trial 3 of up to 3, 1 failed, best cost 2\r\033[K");
}

static bool misspells(ga_config config, void *user)
{
    (void)user;
    return ga_config_value(config, "GRUOP") == 0;
}

#define REFUSES(status, fragment, change)                        \
    do {                                                         \
        sample bad = *tuned;                                     \
        change;                                                  \
        cr_assert_null(ga_tune(&bad.desc, &bad.opts, bad.args)); \
        assert_failed(status, fragment);                         \
    } while (0)

Test(tune, refuses_bad_options_before_it_builds)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(2)});
    silence_errors();
    static int64_t many[GA_MAX_TUNE_VALUES + 1];
    for (int i = 0; i < GA_LENGTH(many); i++)
        many[i] = i + 1;
    const ga_ints most = {many, GA_MAX_TUNE_VALUES};
    const ga_tune_param wide[] = {{"GROUP", most}, {"b", most}, {"c", most},
                                  {"d", most},     {"e", most}, {"f", most}};
    char long_text[GA_MAX_TUNE_TEXT + 2] = "";
    memset(long_text, ' ', GA_MAX_TUNE_TEXT + 1);

    const ga_status argument = GA_ERR_ARGUMENT, limit = GA_ERR_LIMIT;
    REFUSES(argument, "\"a b\" in `params`", bad.opts.params = GA_TUNE_PARAMS({"a b", most}));
    REFUSES(argument, "has a twice", bad.opts.params = GA_TUNE_PARAMS({"a", most}, {"a", most}));
    REFUSES(argument, "a has no values", bad.opts.params = GA_TUNE_PARAMS({"a", {many, 0}}));
    REFUSES(argument, "the value 2 twice",
            bad.opts.params = GA_TUNE_PARAMS({"a", GA_INTS(2, 3, 2)}));
    REFUSES(limit, "1025 entries",
            bad.opts.params = GA_TUNE_PARAMS({"a", {many, GA_LENGTH(many)}}));
    REFUSES(limit, "33 entries", bad.opts.params.n = 33);
    REFUSES(limit, "with f there are over", bad.opts.params = ((ga_tune_params){wide, 6}));
    REFUSES(limit, "random or local, with a budget",
            (bad.opts.params = (ga_tune_params){wide, 3}, bad.opts.max_trials = 1));
    REFUSES(limit, "random or local, with a budget",
            (bad.opts.params = (ga_tune_params){wide, 3}, bad.opts.strategy = GA_SEARCH_LOCAL));
    REFUSES(argument, "`strategy`", bad.opts.strategy = 9);
    REFUSES(argument, "`language`", bad.opts.language = 9);
    REFUSES(argument, "must be 0 or more", bad.opts.max_seconds = NAN);
    REFUSES(argument, "needs a `store`", bad.opts.strategy = GA_SEARCH_NONE);
    REFUSES(argument, "one of `answers` and `reference`", bad.opts.answers = (ga_named){0});
    REFUSES(limit, "`runs` is 1001", bad.opts.runs = 1001);
    REFUSES(limit, "`tile` is over", bad.opts.tile = long_text);
    REFUSES(argument, "in `objective`", bad.opts.objective = "-");
    REFUSES(argument, "`flags` is for", bad.opts.flags = "-O3");
    REFUSES(argument, "expected a parameter, or a number from 1 to 2^31 - 1 at byte 4",
            bad.opts.local = "2 * GRUOP");
    REFUSES(argument, "expected a parameter", bad.opts.tile = "99999999999999999999");
    REFUSES(argument, "expected the end", bad.opts.local = "GROUP, 1");
    REFUSES(argument, "expected a comma", bad.opts.global = GA_INTS(N, 1));
    REFUSES(GA_ERR_LAUNCH, "no global range", bad.opts.global.n = 0);
    REFUSES(argument, "argument n of add_twice is missing", bad.args.n = 2);
    REFUSES(GA_ERR_DTYPE, "must be of i32", bad.args = GA_ARGS(bad.y, bad.x, 0.5));
    REFUSES(argument, "there is no parameter GRUOP", bad.opts.admits = misspells);
    REFUSES(argument, "in `name`", bad.desc.name = "");
    cr_assert_null(ga_tune(NULL, &tuned->opts, tuned->args));
    assert_failed(argument, "ga_tune: desc is NULL");
    cr_assert_null(ga_study_kernel(NULL, ga_study_best(NULL, NULL)));
    assert_failed(argument, "ga_study_best: the study is NULL");

    ga_queue *queue = ga_queue_of(tuned->y);
    assert_ok(ga_kernel_cache_set_strict(queue, true));
    REFUSES(GA_ERR_BUILD, "the cache is strict", (void)0);
    cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 0);
}
