/* The observer is given a driver that tells a made-up PCI address, and finds the stand-in loaded
 * under NVML's name. */
#include <dlfcn.h>
#include <time.h>

#include "tune/fixture.h"
#include "tune/observers/observers.h"

SAMPLE_SUITE(nvml);

static struct {
    bool has_khr, has_nv, has_domain;
    cl_uint domain, bus, device, function;
} slot;

static cl_int CL_API_CALL ask_slot(cl_device_id device, cl_device_info what, size_t size,
                                   void *value, size_t *needed)
{
    (void)device;
    (void)needed;
    if (what == 0x410f && slot.has_khr && size == 4 * sizeof(cl_uint))
        memcpy(value, (cl_uint[]){slot.domain, slot.bus, slot.device, slot.function}, size);
    else if (what == 0x4008 && slot.has_nv)
        *(cl_uint *)value = slot.bus;
    else if (what == 0x4009 && slot.has_nv)
        *(cl_uint *)value = slot.device << 3 | slot.function;
    else if (what == 0x400a && slot.has_domain)
        *(cl_uint *)value = slot.domain;
    else
        return CL_INVALID_VALUE;
    return CL_SUCCESS;
}

static const int *load_stand_in(void)
{
    void *library = dlopen(NVML_STAND_IN, RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    return dlsym(library, "stand_in_users");
}

static double launches, seconds;

/* It also keeps the emulator from using a whole core. */
static ga_status rest(ga_observation *seen)
{
    (void)seen;
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    return GA_OK;
}

static ga_status note_run(ga_observation *seen)
{
    launches = (double)seen->launches;
    seconds = seen->seconds;
    return GA_OK;
}

static ga_study *tune_in_slot(sample *tuned)
{
    ga_observer observer = *ga_builtin_observer(GA_OBSERVE_NVML);
    observer.user = &(ga_device_query){ask_slot};
    tuned->opts.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(5)});
    tuned->opts.observers = GA_OBSERVERS(
        &observer, GA_OBSERVER(.name = "run", .during = rest, .after_finish = note_run));
    return ga_tune(&tuned->desc, &tuned->opts, tuned->args);
}

Test(nvml, reports_the_card_at_the_address_over_a_second_of_launches)
{
    const int *users = load_stand_in();
    sample *tuned = make_sample(open_emulator());
    slot.has_khr = true;
    slot.domain = 1;
    slot.bus = 0x3b;
    ga_study *study = tune_in_slot(tuned);
    const ga_trial *trial = ga_study_best(study, "joules");
    cr_assert_not_null(trial, "%s", ga_last_error());
    cr_assert(seconds > 1 && launches > 1 && *users == 0);

    /* A busy machine sees the counter's steps late. */
    const double watts = number_of(trial, "watts");
    cr_assert(watts > 340 && watts < 460, "%g", watts);
    cr_assert_float_eq(number_of(trial, "joules"), watts * seconds / launches, 1e-9);
    cr_assert_eq(number_of(trial, "celsius"), 65);
    cr_assert_eq(number_of(trial, "core_mhz"), 1980);
    cr_assert_eq(number_of(trial, "memory_mhz"), 2619);
    ga_study_free(study);
}

Test(nvml, falls_back_on_nvidias_own_queries_and_leaves_out_what_a_card_lacks)
{
    load_stand_in();
    slot.has_nv = true;
    slot.bus = 0xaf;
    slot.device = 2;
    slot.function = 1;
    ga_study *study = tune_in_slot(make_sample(open_emulator()));
    const ga_trial *trial = ga_study_best(study, NULL);
    cr_assert(number_of(trial, "core_mhz") == 1300 && !ga_trial_metric(trial, "celsius"));
    ga_study_free(study);

    ga_pci_address address;
    slot.has_domain = true;
    slot.domain = 0x10002;
    cr_assert(ga_pci_address_of(&(ga_device_query){ask_slot}, NULL, &address));
    cr_assert_str_eq(address.text, "00010002:AF:02.1");
}

Test(nvml, says_why_it_cannot_measure)
{
    sample *tuned = make_sample(open_emulator());
    silence_errors();
    cr_assert_not(ga_can_observe(ga_queue_device(ga_queue_of(tuned->y)), GA_OBSERVE_NVML));
    cr_assert_null(tune_in_slot(tuned));
    assert_failed(GA_ERR_UNSUPPORTED, "of the platform \"Oclgrind\" has no PCI address");

    const int *users = load_stand_in();
    slot.has_khr = true;
    slot.bus = 0x3c;
    cr_assert_null(tune_in_slot(tuned));
    assert_failed(GA_ERR_UNSUPPORTED,
                  "no card at 00000000:3C:00.0, where Oclgrind Simulator is: Not Found");
    slot.bus = 0xd8;
    cr_assert_null(tune_in_slot(tuned));
    assert_failed(GA_ERR_UNSUPPORTED, "does not tell the energy");
    slot.bus = 0xd9;
    cr_assert_null(tune_in_slot(tuned));
    assert_failed(GA_ERR_DEVICE, "counter has stopped");
    cr_assert_eq(*users, 0);
}

Test(nvml, is_unsupported_where_it_is_not_installed)
{
    if (dlopen("libnvidia-ml.so.1", RTLD_LAZY))
        cr_skip_test("NVML is installed");
    slot.has_khr = true;
    silence_errors();
    cr_assert_null(tune_in_slot(make_sample(open_emulator())));
    assert_failed(GA_ERR_UNSUPPORTED, "cannot load NVML: libnvidia-ml.so.1");
}
