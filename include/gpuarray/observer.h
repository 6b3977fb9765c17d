/* Observers: callbacks that watch a study's runs, and report named numbers and texts.
 *
 *     static ga_status name_device(ga_observation *seen)
 *     {
 *         return ga_report_text(seen, "device", ga_device_name(seen->device));
 *     }
 *
 *     .observers = GA_OBSERVERS(GA_OBSERVER(.name = "device", .results = name_device),
 *                               ga_builtin_observer(GA_OBSERVE_MEMORY)) */
#pragma once

#include <gpuarray/tune.h>

/* What one observer is shown, and may answer in `state` and `sustain`. All of it is lent for one
 * callback. Later versions may add fields. */
typedef struct ga_observation {
    void *state; /* at first the observer's `user`; what it is changed to is kept */

    /* From `setup` on. */
    const ga_device *device; /* NULL for a host function */
    ga_language language;
    const ga_kernel_desc *desc;
    const ga_tune_opts *opts;
    ga_args args; /* the copies that the runs work on, one for each of the kernel's parameters */

    /* From `configure` on. */
    ga_config config;
    const char *source; /* all that was compiled */
    void *kernel;       /* its cl_kernel, to be asked and not changed; NULL for a host function */

    /* For what takes long to measure. If `configure` sets this, the runs of one launch are followed
     * by a sustained run: launches back to back, with no restoring of arguments between them, until
     * `during` clears it. */
    bool sustain;
    bool is_sustained; /* this is that run */

    /* From `after_finish` on, of the run that ended. One launch is timed by the device's clock if
     * it has one, and a sustained run by the host's. */
    int64_t launches;
    double seconds;
} ga_observation;

/* Called on the thread that tunes, outside what is timed. A failure ends the study. */
typedef ga_status ga_observer_callback(ga_observation *seen);

/* Any callback may be NULL. Only configurations that are right are observed. If one then fails to
 * run, the next callback is `configure` or `teardown`. */
struct ga_observer {
    size_t struct_size;

    /* A C identifier, and not another's of the study, nor "time". Adding an observer reruns the
     * stored trials that passed. */
    const char *name;
    void *user;

    ga_observer_callback *setup;        /* once, if there is any trial to make */
    ga_observer_callback *configure;    /* for each configuration */
    ga_observer_callback *before_start; /* of each run */
    ga_observer_callback *during;       /* at least once a run, and about every millisecond */
    ga_observer_callback *after_finish;
    ga_observer_callback *results;          /* after a configuration's last run */
    void (*teardown)(ga_observation *seen); /* once, unless `setup` failed or was never reached */
};

/* The literals live as long as those of GA_SHAPE. */
#define GA_OBSERVER(...) GA_OPTS_(ga_observer, __VA_ARGS__)
#define GA_OBSERVERS(...) GA_LIST_(ga_observers, const ga_observer *, __VA_ARGS__)

/* For `results` alone, with the pointer that it was given. The name is a C identifier that the
 * trial does not have yet. Both it and the text are copied. */
GA_API ga_status ga_report_number(ga_observation *seen, const char *name, double number);
GA_API ga_status ga_report_text(ga_observation *seen, const char *name, const char *text);

/* Where one of these cannot work, a study with it is GA_ERR_UNSUPPORTED, and says why. */
typedef enum ga_observer_id {
    /* "local_bytes" of a work-group and "private_bytes" of a work-item, as the driver tells. */
    GA_OBSERVE_MEMORY,

    /* "registers" of a work-item, on NVIDIA's platform. It compiles each kernel once more. */
    GA_OBSERVE_REGISTERS,

    /* "joules" a launch, "watts", "celsius", "core_mhz" and "memory_mhz" of the whole card, from
     * NVIDIA's management library, which it only reads. It takes a sustained run of over a second,
     * so the kernel must be safe to launch again on its own results. */
    GA_OBSERVE_NVML,
} ga_observer_id;

/* It is never freed, and serves any number of studies at once. */
GA_API const ga_observer *ga_builtin_observer(ga_observer_id id);

/* Whether that observer works on the device. It records no failure. */
GA_API bool ga_can_observe(const ga_device *device, ga_observer_id id);
