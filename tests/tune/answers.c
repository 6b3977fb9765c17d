#include <math.h>

#include "tune/fixture.h"

SAMPLE_SUITE(tune_answers);

/* Frees the study, and gives a letter for each trial: + for right, - for wrong. */
static const char *outcomes_of(ga_study *study)
{
    static char letters[16];
    cr_assert_not_null(study, "%s", ga_last_error());
    int count = 0;
    for (const ga_trial *trial; (trial = ga_study_trial_at(study, count));)
        letters[count++] = "+-?"[trial->status == GA_OK             ? 0
                                 : trial->status == GA_ERR_MISMATCH ? 1
                                                                    : 2];
    letters[count] = '\0';
    ga_study_free(study);
    return letters;
}

static ga_status add_twice(ga_args args, void *calls)
{
    ++*(int *)calls;
    ga_array *y = (ga_array *)args.v[0].array;
    return ga_add(y, ga_add(y, y, args.v[1]), args.v[1]) ? GA_OK : ga_last_status();
}

static ga_status give_up(ga_args args, void *user)
{
    (void)args;
    (void)user;
    return GA_ERR_IO;
}

Test(tune_answers, each_kind_tells_right_from_wrong)
{
    sample *tuned = make_sample(open_emulator());
    const ga_scope scope = ga_scope_begin();
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(2)},
                                        {"FAULT", GA_INTS(NO_FAULT, WRITES_NOTHING, MISCOUNTS)});
    int32_t before[N], on_host[N];
    double widened[N];
    assert_ok(ga_read(before, sizeof before, GA_AUTO, tuned->y));
    assert_ok(ga_read(on_host, sizeof on_host, GA_AUTO, tuned->answer));
    for (int i = 0; i < N; i++)
        widened[i] = on_host[i];

    /* The recipe reads the argument that the kernel changes. */
    const ga_args kinds = GA_ARGS(ga_add(GA_LAZY, tuned->y, ga_multiply(GA_LAZY, tuned->x, 2)),
                                  ga_host_buffer(on_host, sizeof on_host, GA_AUTO),
                                  ga_host_buffer(widened, sizeof widened, GA_F64));
    for (int i = 0; i < kinds.n; i++) {
        tuned->answers[0] = kinds.v[i];
        tuned->opts.check = NULL;
        cr_assert_str_eq(outcomes_of(tune_sample(tuned)), "+--");
        tuned->opts.check = GA_CHECK_OPTS(.absolute = 1);
        cr_assert_str_eq(outcomes_of(tune_sample(tuned)), "+-+");
    }

    int calls = 0;
    tuned->opts.check = NULL;
    tuned->opts.answers = (ga_named){0};
    tuned->opts.reference = add_twice;
    tuned->opts.user = &calls;
    cr_assert_str_eq(outcomes_of(tune_sample(tuned)), "+--");
    cr_assert_eq(calls, 1);
    assert_ok(ga_compare_host(tuned->y, before, sizeof before, GA_AUTO, NULL));
    assert_ok(ga_scope_end(scope));

    silence_errors();
    tuned->opts.reference = give_up;
    cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
    assert_failed(GA_ERR_IO, "`reference` of the options failed");
}

Test(tune_answers, a_recipe_allows_the_error_of_its_own_operations)
{
    ga_queue *queue = open_emulator();
    const ga_scope scope = ga_scope_begin();
    ga_array *x = ga_from_host(queue, GA_F32, GA_SHAPE(3), (float[]){1e6F, 0.3F, -1e6F});
    ga_array *y = ga_from_host(queue, GA_F32, GA_SHAPE_0D, &(float){NAN});
    const ga_kernel_desc *desc =
        GA_KERNEL_DESC(.name = "total", .params = "global T *y, global const T *x",
                       .body = "*y = x[0] + x[1] + x[2] + BIAS;",
                       .types = GA_ALIASES({"T", GA_AUTO}), .signatures = "f32");
    ga_tune_opts opts = *GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"BIAS", GA_INTS(0, 100)}),
                                      .global = GA_INTS(1), .runs = 1);

    /* The kernel gives 0.3125, which is far from 0.3 in ULPs. */
    opts.answers = (ga_named)GA_NAMED("y", ga_sum(GA_LAZY, x, GA_ALL_AXES));
    cr_assert_str_eq(outcomes_of(ga_tune(desc, &opts, GA_ARGS(y, x))), "+-");
    opts.answers = (ga_named)GA_NAMED("y", ga_slice(x, "1"));
    cr_assert_str_eq(outcomes_of(ga_tune(desc, &opts, GA_ARGS(y, x))), "--");
    assert_ok(ga_scope_end(scope));
    ga_queue_free(queue);
}

Test(tune_answers, copies_keep_strides_and_overlap_and_recipes_are_inputs)
{
    ga_queue *queue = open_emulator();
    const ga_scope scope = ga_scope_begin();
    int32_t memory[] = {1, 2, 3, 4, 5, 6}, flag = 0;
    ga_array *whole = ga_from_host(queue, GA_I32, GA_SHAPE(6), memory);

    /* It reads through `all` what it has just written through `odd`. */
    const ga_kernel_desc *desc = GA_KERNEL_DESC(
            .name = "chain",
            .params = "strided(1) global volatile int *odd, global const volatile int *all, global "
                      "const int *more, global int *flag",
            .body =
                "for (int i = 1; i < 3; i++) odd[i * odd_strides[0]] += all[2 * i - 1] + more[0];"
                "*flag += FLAG;");
    ga_study *study =
        ga_tune(desc,
                GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"FLAG", GA_INTS(0, 7)}),
                             .global = GA_INTS(1), .runs = 2,
                             .answers = GA_NAMED(
                                 "odd, flag", ga_host_buffer((int32_t[]){2, 16, 32}, 12, GA_AUTO),
                                 ga_host_buffer(&(int32_t){7}, 4, GA_AUTO))),
                GA_ARGS(ga_slice(whole, "1::2"), whole, ga_multiply(GA_LAZY, whole, 10),
                        ga_host_buffer(&flag, 4, GA_AUTO)));
    cr_assert(strstr(ga_study_trial_at(study, 0)->cause, "in flag, "));
    cr_assert_str_eq(outcomes_of(study), "-+");
    cr_assert_eq(flag, 0);
    assert_ok(ga_compare_host(whole, memory, sizeof memory, GA_AUTO, NULL));
    assert_ok(ga_scope_end(scope));
    ga_queue_free(queue);
}

Test(tune_answers, one_that_does_not_fit_or_proves_nothing_is_refused)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(2)});
    const ga_scope scope = ga_scope_begin();
    silence_errors();
    const struct {
        ga_named answers;
        ga_status status;
        const char *fragment;
    } cases[] = {
        {GA_NAMED("y", tuned->y), GA_ERR_ARGUMENT, "right before it has run"},
        {GA_NAMED("x", tuned->y), GA_ERR_ARGUMENT,
         "x of add_twice has an answer, but is no output"},
        {GA_NAMED("z", tuned->y), GA_ERR_ARGUMENT, "has no parameter z"},
        {GA_NAMED("y", 3), GA_ERR_ARGUMENT, "must be an array or a host buffer"},
        {GA_NAMED("y", ga_reshape(tuned->x, GA_SHAPE(2, 5))), GA_ERR_SHAPE,
         "its answer has (2, 5)"},
        {GA_NAMED("y", ga_host_buffer("abcd", 4, GA_AUTO)), GA_ERR_SHAPE, "its answer has 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        tuned->opts.answers = cases[i].answers;
        cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
        assert_failed(cases[i].status, cases[i].fragment);
    }
    assert_ok(ga_scope_end(scope));
}
