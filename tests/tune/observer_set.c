#include "tune/observers/observers.h"

#include <math.h>

#include "runtime/device/device.h"
#include "tune/fixture.h"

SAMPLE_SUITE(observers);

/* A letter for each callback, and one for any number of `during`. */
static char story[256];

static ga_status tell(char letter)
{
    const size_t length = strlen(story);
    if (letter != 'd' || story[length - 1] != 'd')
        story[length] = letter;
    return GA_OK;
}

static int32_t last_of(const ga_array *y)
{
    int32_t elements[N];
    assert_ok(ga_read(elements, sizeof elements, GA_AUTO, y));
    return elements[N - 1];
}

static ga_status on_setup(ga_observation *seen)
{
    cr_assert_str_eq(seen->state, "user's");
    cr_assert(seen->language == GA_LANGUAGE_OPENCL && seen->args.n == 3 && seen->args.v[2].i == N);
    cr_assert_str_eq(seen->opts->params.v[1].name, "FAULT");
    cr_assert_str_eq(seen->desc->name, "add_twice");
    seen->state = (void *)ga_device_name(seen->device);
    return tell('S');
}

static ga_status on_configure(ga_observation *seen)
{
    cr_assert(seen->kernel && strstr(seen->source, "#define FAULT 0\n") && !seen->sustain);
    seen->sustain = ga_config_value(seen->config, "GROUP") == 5;
    return tell('C');
}

static ga_status on_start(ga_observation *seen)
{
    cr_assert_eq(last_of(seen->args.v[0].array), 900, "it is not restored");
    return tell(seen->is_sustained ? 'B' : 'b');
}

static ga_status on_during(ga_observation *seen)
{
    static int left = 2;
    if (seen->is_sustained && --left == 0)
        seen->sustain = false;
    return tell('d');
}

static ga_status on_finish(ga_observation *seen)
{
    cr_assert(seen->seconds > 0 && (seen->is_sustained ? seen->launches > 1 : seen->launches == 1));
    cr_assert_eq(last_of(seen->args.v[0].array), 900 + 20 * seen->launches);
    return tell('a');
}

static ga_status on_results(ga_observation *seen)
{
    tell('R');
    return ga_report_text(seen, "device", seen->state);
}

static void on_teardown(ga_observation *seen)
{
    (void)seen;
    tell('T');
}

Test(observers, are_called_in_order_for_right_configurations)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params =
        GA_TUNE_PARAMS({"GROUP", GA_INTS(5, 2)}, {"FAULT", GA_INTS(NO_FAULT, MISCOUNTS)});
    tuned->opts.runs = 2;
    tuned->opts.observers =
        GA_OBSERVERS(GA_OBSERVER(.name = "teller", "user's", on_setup, on_configure, on_start,
                                 on_during, on_finish, on_results, on_teardown));
    ga_study *study = tune_sample(tuned);
    cr_assert_str_eq(story, "SCbdabdaBdaRCbdabdaRT");
    cr_assert_str_eq(ga_trial_metric(ga_study_best(study, NULL), "device")->text,
                     "Oclgrind Simulator");
    ga_study_free(study);
}

static ga_status note_time(ga_observation *seen)
{
    double *seconds = seen->state;
    *seconds = seen->seconds;
    seen->state = seconds + 1;
    return GA_OK;
}

Test(observers, time_is_the_median_of_seven_runs)
{
    sample *tuned = make_sample(open_emulator());
    double seconds[8] = {0}, least = INFINITY, most = 0;
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(5)});
    tuned->opts.runs = 0;
    tuned->opts.observers =
        GA_OBSERVERS(GA_OBSERVER(.name = "all", .user = seconds, .after_finish = note_time));
    ga_study *study = tune_sample(tuned);
    const double median = number_of(ga_study_best(study, NULL), "seconds");
    int below = 0, above = 0;
    for (int i = 0; i < 7; i++) {
        below += seconds[i] < median;
        above += seconds[i] > median;
        least = fmin(least, seconds[i]);
        most = fmax(most, seconds[i]);
    }
    cr_assert(below <= 3 && above <= 3 && least > 0 && seconds[7] == 0);
    cr_assert_float_eq(number_of(ga_study_best(study, NULL), "spread"), (most - least) / median,
                       1e-9);
    ga_study_free(study);
}

static ga_status fail_quietly(ga_observation *seen)
{
    (void)seen;
    return GA_ERR_DEVICE;
}

/* Its state is the metric's name, and it does not look at the status. */
static ga_status report_named(ga_observation *seen)
{
    ga_report_number(seen, seen->state, 1);
    return GA_OK;
}

static ga_status report_too_much(ga_observation *seen)
{
    char text[GA_MAX_TUNE_TEXT + 2] = "";
    if (seen->state)
        return ga_report_text(seen, "essay", memset(text, 'x', sizeof text - 1));
    for (int i = 0;; i++) {
        snprintf(text, sizeof text, "m%d", i);
        GA_TRY(ga_report_number(seen, text, i));
    }
}

Test(observers, a_failure_ends_the_tuning_and_tears_down_those_set_up)
{
    sample *tuned = make_sample(open_emulator());
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(5)});
    silence_errors();
    const struct {
        const ga_observer *observer;
        ga_status status;
        const char *fragment, *story;
    } cases[] = {
        {GA_OBSERVER(.name = "a", .setup = fail_quietly, .teardown = on_teardown), GA_ERR_DEVICE,
         "`setup` of a failed", "T"},
        {GA_OBSERVER(.name = "a", .during = fail_quietly, .teardown = on_teardown), GA_ERR_DEVICE,
         "`during` of a failed", "TT"},
        {GA_OBSERVER(.name = "a", "seconds", .results = report_named), GA_ERR_ARGUMENT,
         "reported twice", "T"},
        {GA_OBSERVER(.name = "a", "a\"b", .results = report_named), GA_ERR_ARGUMENT,
         "not a C identifier", "T"},
        {GA_OBSERVER(.name = "a", "early", .configure = report_named), GA_ERR_ARGUMENT,
         "outside `results`", "T"},
        {GA_OBSERVER(.name = "a", "", .results = report_too_much), GA_ERR_LIMIT,
         "essay is over 1023", "T"},
        {GA_OBSERVER(.name = "a", .results = report_too_much), GA_ERR_LIMIT,
         "with m62 there are over 64", "T"},
        {GA_OBSERVER(.name = "time"), GA_ERR_ARGUMENT, "named time already", ""},
        {NULL, GA_ERR_ARGUMENT, "an observer is NULL", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        memset(story, 0, sizeof story);
        tuned->opts.observers =
            GA_OBSERVERS(GA_OBSERVER(.name = "first", .teardown = on_teardown), cases[i].observer);
        const ga_scope scope = ga_scope_begin();
        cr_assert_null(ga_tune(&tuned->desc, &tuned->opts, tuned->args));
        cr_assert_eq(ga_scope_end(scope), cases[i].status);
        assert_failed(cases[i].status, cases[i].fragment);
        cr_assert_str_eq(story, cases[i].story, "case %zu", i);
    }
}

/* ---- Resources ---- */

static ga_status compile_again(ga_observation *seen)
{
    ga_text log = {0};
    cr_assert_eq(ga_compile_afresh(seen, "-D ENCORE", &log), GA_OK, "%s", ga_last_error());
    cr_assert_neq(ga_compile_afresh(seen, "-D BROKEN", &log), GA_OK);
    assert_failed(ga_last_status(), "compile a kernel for its registers");
    ga_text_free(&log);

    /* No compiler but NVIDIA's tells any. */
    if (!ga_can_observe(seen->device, GA_OBSERVE_REGISTERS)) {
        cr_assert_neq(ga_registers_observer.results(seen), GA_OK);
        ga_clear_error();
    }
    return GA_OK;
}

Test(observers, memory_follows_the_parameters)
{
    sample *tuned = make_sample(open_emulator());
    tuned->desc.source = "#ifdef BROKEN\n#error\n#endif\n";
    tuned->desc.body = "local volatile int tile[GROUP * 16];\n"
                       "const int i = get_global_id(0), own = 16 * get_local_id(0);\n"
                       "tile[own] = 2 * x[i];\n"
                       "y[i] += tile[own];\n";
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(5, 2)});
    tuned->opts.observers = GA_OBSERVERS(ga_builtin_observer(GA_OBSERVE_MEMORY),
                                         GA_OBSERVER(.name = "again", .results = compile_again));
    silence_errors();
    cr_assert(ga_can_observe(ga_queue_device(ga_queue_of(tuned->y)), GA_OBSERVE_MEMORY));
    ga_study *study = tune_sample(tuned);
    cr_assert_eq(number_of(ga_study_trial_at(study, 0), "local_bytes"), 320);
    cr_assert_eq(number_of(ga_study_best(study, "local_bytes"), "local_bytes"), 128);
    cr_assert_geq(number_of(ga_study_trial_at(study, 0), "private_bytes"), 0);
    ga_study_free(study);
}

Test(observers, registers_are_told_on_nvidia_and_refused_by_name_elsewhere)
{
    sample *tuned = make_sample(open_queue());
    const ga_device *device = ga_queue_device(ga_queue_of(tuned->y));
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(2)});
    tuned->opts.observers = GA_OBSERVERS(ga_builtin_observer(GA_OBSERVE_REGISTERS));
    silence_errors();
    cr_assert_eq(ga_can_observe(device, GA_OBSERVE_REGISTERS), device->traits.is_nvidia);
    cr_assert(!ga_can_observe(device, 99) && ga_last_status() == GA_OK);

    /* The second time, every cache has the kernel. */
    for (int round = 0; round < 2; round++) {
        ga_study *study = ga_tune(&tuned->desc, &tuned->opts, tuned->args);
        if (device->traits.is_nvidia)
            cr_assert_gt(number_of(ga_study_best(study, NULL), "registers"), 0);
        else
            assert_failed(GA_ERR_UNSUPPORTED, device->platform_name);
        ga_study_free(study);
    }
}

Test(observers, registers_are_read_from_the_right_part_of_a_log)
{
    static const char log[] =
        "ptxas info    : 0 bytes gmem\n"
        "ptxas info    : Compiling entry function 'scale_all' for 'sm_90'\n"
        "ptxas info    : Function properties for scale_all\n"
        "ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 174 registers, used 1 barriers, 4096 bytes smem\n"
        "ptxas info    : Compiling entry function 'silent' for 'sm_90'\n"
        "ptxas info    : Compiling entry function 'scale' for 'sm_90'\n"
        "ptxas info    : Used 12 registers, 360 bytes cmem[0]\n"
        "ptxas info    : Compiling entry function 'odd' for 'sm_90'\n"
        "ptxas info    : Used 3 barriers\n";
    cr_assert_eq(ga_registers_in_log(log, "scale_all"), 174);
    cr_assert_eq(ga_registers_in_log(log, "scale"), 12);
    cr_assert_eq(ga_registers_in_log(log, "silent"), -1);
    cr_assert_eq(ga_registers_in_log(log, "odd"), -1);
    cr_assert_eq(ga_registers_in_log(log, "absent"), -1);
    cr_assert_eq(ga_registers_in_log("", "scale"), -1);
}
