#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tune/fixture.h"
#include "tune/line.h"

static float y[N], x[N], answer[N];

#define BUFFER(array, dtype) ga_host_buffer(array, sizeof(array), dtype)

/* libc has a `step` too. */
static const char source[] = "#include <omp.h>\n#include <signal.h>\nvoid missing(void);\n"
                             "void step(float *restrict y, const float x[], float a, int n)\n"
                             "{\n"
                             "#if FAULT == 2\n#error planted\n#endif\n"
                             "    if (FAULT == 3) missing();\n"
                             "    if (FAULT == 4) raise(SIGKILL);\n"
                             "#pragma omp parallel for num_threads(THREADS)\n"
                             "    for (int i = 0; i < n - (FAULT == 1); i++)\n"
                             "        y[i] += omp_get_num_threads() == THREADS ? a * x[i] : 0;\n"
                             "}\n";

/* A sanitizer's $CC may have no OpenMP. */
static void set_scene(void)
{
    unsetenv("CC");
    setenv("OMP_WAIT_POLICY", "passive", 1);
    for (int i = 0; i < N; i++) {
        y[i] = x[i] = (float)i + 1;
        answer[i] = 1.5F * x[i];
    }
}

static ga_study *tune_step(ga_tune_opts opts)
{
    opts.language = GA_LANGUAGE_C;
    opts.flags = " -O1\t-fopenmp ";
    opts.runs = 2;
    opts.answers = (ga_named)GA_NAMED("y", BUFFER(answer, GA_F32));
    return ga_tune(GA_KERNEL_DESC(.name = "step", .source = source), &opts,
                   GA_ARGS(BUFFER(y, GA_F32), BUFFER(x, GA_F32), 0.5, N));
}

static int count_entries(const char *path)
{
    DIR *folder = opendir(path);
    int count = -2;
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

/* Tunes a function that should give `answer`, and gives the trials' outcomes by their initials. */
static const char *outcomes_of(const char *text, ga_tune_opts opts)
{
    static char initials[8];
    opts.language = GA_LANGUAGE_C;
    opts.answers = (ga_named)GA_NAMED("y", BUFFER(answer, GA_F32));
    ga_study *study =
        ga_tune(GA_KERNEL_DESC(.name = "scale", .params = "float *y, const float *x", .body = text),
                &opts, GA_ARGS(BUFFER(y, GA_F32), BUFFER(x, GA_F32)));
    cr_assert_not_null(study, "%s", ga_last_error());
    memset(initials, 0, sizeof initials);
    for (int i = 0; i < count_trials(study); i++)
        initials[i] = *ga_outcome_word(ga_study_trial_at(study, i)->status);
    ga_study_free(study);
    return initials;
}

Test(tune_host, a_function_must_be_right_on_every_run, .init = set_scene)
{
    const char *text = "static int runs;\n"
                       "if (++runs != LAZY_RUN) for (int i = 0; i < 10; i++) y[i] = 1.5f * x[i];";
    const ga_tune_opts *opts =
        GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"LAZY_RUN", GA_INTS(2, 3, 4, 0)}), .runs = 3);
    cr_assert_str_eq(outcomes_of(text, *opts), "wwwo");
}

Test(tune_host, a_store_notices_a_header_that_is_supplied_or_spoilt, .init = set_scene)
{
    const char *folder = temporary_folder();
    char text[4096];
    snprintf(text, sizeof text,
             "#include \"%s/factor.h\"\nfor (int i = 0; i < 10; i++) y[i] = FACTOR * x[i];",
             folder);
    const ga_tune_opts *opts = GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"A", GA_INTS(1, 2)}),
                                            .store = path_in(folder, "store"));
    cr_assert_str_eq(outcomes_of(text, *opts), "uu");
    const size_t length = strlen(text_of(opts->store));
    cr_assert_str_eq(outcomes_of(text, *opts), "uu");
    cr_assert_eq(strlen(text_of(opts->store)), length);
    write_text(path_in(folder, "factor.h"), "#define FACTOR 1.5f\n");
    cr_assert_str_eq(outcomes_of(text, *opts), "oo");
    write_text(path_in(folder, "factor.h"), "#define FACTOR 2\n");
    cr_assert_str_eq(outcomes_of(text, *opts), "ww");
}

Test(tune_host, an_openmp_function_is_built_verified_timed_and_unloaded, .init = set_scene)
{
    const char *folder = path_in(temporary_folder(), "a b; $c");
    cr_assert(mkdir(folder, 0700) == 0 && setenv("TMPDIR", folder, 1) == 0);
    ga_study *study =
        tune_step(*GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"THREADS", GA_INTS(3)},
                                                         {"FAULT", GA_INTS(1, 2, 3, 0)})));
    cr_assert_not_null(study, "%s", ga_last_error());
    const char *const causes[] = {"in y, 1 of 10", "source:7:2: error",
                                  "undefined symbol: missing"};
    for (int i = 0; i < 3; i++) {
        const ga_trial *trial = ga_study_trial_at(study, i);
        cr_assert(trial->status == (i ? GA_ERR_BUILD : GA_ERR_MISMATCH) &&
                      strstr(trial->cause, causes[i]),
                  "%s", trial->cause);
    }
    cr_assert_eq(ga_study_best(study, NULL), ga_study_trial_at(study, 3));
    cr_assert_gt(number_of(ga_study_best(study, NULL), "seconds"), 0);
    cr_assert(ga_last_status() == GA_OK && y[N - 1] == N && count_entries(folder) == 0);

    const char *maps = text_of("/proc/self/maps");
    cr_assert(!strstr(maps, "library.so") && strstr(maps, "omp.so"));
    silence_errors();
    cr_assert_null(ga_study_kernel(study, ga_study_best(study, NULL)));
    assert_failed(GA_ERR_UNSUPPORTED, "step is a host function");
    ga_study_free(study);
}

Test(tune_host, a_configuration_that_kills_the_process_twice_is_passed_over, .init = set_scene)
{
    const ga_tune_opts opts = *GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"THREADS", GA_INTS(1)},
                                                                     {"FAULT", GA_INTS(1, 4, 0)}),
                                            .store = path_in(temporary_folder(), "store"));
    for (int life = 0; life < 2; life++) {
        if (fork() == 0)
            _exit(!tune_step(opts));
        int ending;
        cr_assert(wait(&ending) > 0 && WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL);
    }
    signal(SIGCHLD, SIG_IGN);
    ga_study *study = tune_step(opts);
    cr_assert_eq(count_trials(study), 3, "%s", ga_last_error());
    cr_assert(strstr(ga_study_trial_at(study, 1)->cause, "the process ended"));
    cr_assert_eq(ga_study_best(study, NULL), ga_study_trial_at(study, 2));
    cr_assert_null(strstr(strstr(text_of(opts.store), " wrong ") + 1, " wrong "),
                   "it is made again");
    ga_study_free(study);
}

static ga_status end_the_run(ga_observation *seen)
{
    cr_assert(!seen->device && !seen->kernel && seen->language == GA_LANGUAGE_C);
    cr_assert_eq((uintptr_t)seen->args.v[0].array % 4096, (uintptr_t)seen->state % 4096);
    seen->sustain &= !seen->is_sustained;
    return GA_OK;
}

static ga_status sustain(ga_observation *seen)
{
    seen->sustain = true;
    return GA_OK;
}

static ga_status report_launches(ga_observation *seen)
{
    return ga_report_number(seen, "launches", (double)seen->launches);
}

static ga_status write_numbers(ga_args args, void *user)
{
    (void)user;
    memcpy((void *)args.v[0].array, (double[]){-3, 0x1p63, 44, 1, 2.5, -3}, 6 * sizeof(double));
    return GA_OK;
}

Test(tune_host, numbers_and_overlapping_buffers_arrive_as_they_are_declared, .init = set_scene)
{
    double out[6] = {0};
    int scratch = 0;
    setenv("CC", "cc -DONE=1", 1);
    ga_study *study = ga_tune(
        GA_KERNEL_DESC(
                .name = "take",
                .params =
                    "double (*out)[6], double const *same, short a, uint64_t b, int c, _Bool d, "
                    "float _Complex z, int *const scratch __attribute__((unused))",
                .body = "double *o = *out; o[0] = a; o[1] = b; o[2] = c; o[3] = d * ONE;"
                        "o[4] = ${part}(z); o[5] = *same + LAST; *scratch = 9;",
                .source = "#include <complex.h>", .defines = GA_SNIPPETS({"LAST", "5"}),
                .holes = GA_SNIPPETS({"part", "cimagf"})),
        GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"LAST", GA_INTS(0)}), .reference = write_numbers,
                     .language = GA_LANGUAGE_C,
                     .observers = GA_OBSERVERS(
                         GA_OBSERVER(.name = "beside", .user = out, .configure = sustain,
                                     .during = end_the_run, .results = report_launches))),
        GA_ARGS(BUFFER(out, GA_AUTO), ga_host_buffer(out, 8, GA_F64), -3, (uint64_t)1 << 63,
                ga_scalar(GA_U8, 44.5), (bool)true, ga_operand_complex(1, 2.5),
                ga_host_buffer(&scratch, 4, GA_I32)));
    const ga_trial *best = ga_study_best(study, NULL);
    cr_assert_not_null(best, "%s", ga_last_error());
    cr_assert(number_of(best, "launches") > 1 && out[0] == 0 && scratch == 0);
    ga_study_free(study);
}

Test(tune_host, refuses_what_it_cannot_call, .init = set_scene)
{
    silence_errors();
    ga_kernel_desc desc = *GA_KERNEL_DESC(.name = "f", .params = "double *y", .body = "");
    ga_tune_opts opts =
        *GA_TUNE_OPTS(.answers = GA_NAMED("y", BUFFER(answer, GA_F32)), .language = GA_LANGUAGE_C);
    const ga_args args = GA_ARGS(BUFFER(y, GA_F32));
    ga_study *study = ga_tune(&desc, &opts, args);
    cr_assert_null(ga_study_best(study, NULL));
    assert_failed(GA_ERR_BUILD, "incompatible");
    ga_study_free(study);

    cr_assert_null(ga_tune(&desc, &opts, GA_ARGS(BUFFER(y, GA_F32), 1)));
    assert_failed(GA_ERR_ARGUMENT, "f takes 1 arguments, not 2");
    cr_assert_null(ga_tune(&desc, &opts, GA_ARGS((ga_array *)NULL)));
    assert_failed(GA_ERR_ARGUMENT, "a host function takes a ga_host_buffer");
    cr_assert_null(ga_tune(GA_KERNEL_DESC(.name = "g", .source = "void g(void);"), &opts, args));
    assert_failed(GA_ERR_ARGUMENT, "defines no function g");

    opts.observers = GA_OBSERVERS(ga_builtin_observer(GA_OBSERVE_MEMORY));
    cr_assert_null(ga_tune(&desc, &opts, args));
    assert_failed(GA_ERR_UNSUPPORTED, "not on the host");

    /* A shell would have run both commands. */
    setenv("CC", "true;true", 1);
    cr_assert_null(ga_tune(&desc, &opts, args));
    assert_failed(GA_ERR_IO, "cannot run the compiler, $CC or else cc, \"true;true\"");
    setenv("CC", "false", 1);
    cr_assert_null(ga_tune(&desc, &opts, args));
    assert_failed(GA_ERR_IO, "\"false\" does not work");

    opts.local = "1";
    cr_assert_null(ga_tune(&desc, &opts, args));
    assert_failed(GA_ERR_ARGUMENT, "`local` is for kernels");
}
