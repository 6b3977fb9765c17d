/* The quirks are those of faults/quirks.c. */
#include <dirent.h>
#include <pthread.h>

#include "base/integer.h"
#include "runtime/queue/queue_private.h"
#include "support/support.h"

static const char wrong_real_transforms[] = "REAL_WEIGHTS_AT + k|REAL_WEIGHTS_AT + 0";
static const char wrong_butterflies[] = "0.70710678|0.70810678";

static void pose_as_untested_driver(void)
{
    setenv("QUIRK_PLATFORM", "Acme OpenCL", 1);
    setenv("GPUARRAY_CACHE_DIR", "off", 1);
    silence_errors();
    ga_queue *q = open_queue();
    if (ga_queue_device(q)->traits.is_nvidia)
        cr_skip_test("NVIDIA's driver is known by its vendor");
    ga_queue_free(q);
}

TestSuite(guard, .init = pose_as_untested_driver);

/* With a NULL `out`, it is only prepared. */
static ga_status transform(ga_queue *q, ga_array *out)
{
    static const float ones[8] = {1, 1, 1, 1};
    const ga_scope scope = ga_scope_begin();
    const ga_array *spectrum = ga_fft(GA_LAZY, ga_from_host(q, GA_C64, GA_SHAPE(4), ones), NULL);
    if (out)
        ga_copy(out, spectrum);
    else
        ga_prepare(GA_NEW, spectrum);
    return ga_scope_end(scope);
}

static ga_status transform_in_new_context(void)
{
    ga_queue *q = open_queue();
    const ga_status status = transform(q, GA_NEW);
    ga_queue_free(q);
    return status;
}

static void *transform_on_thread(void *q)
{
    return transform(q, GA_NEW) == GA_ERR_DEVICE ? q : NULL;
}

Test(guard, refuses_every_transform_after_a_miscompile)
{
    setenv("QUIRK_MISCOMPILE", wrong_butterflies, 1);
    ga_queue *q = open_queue();
    pthread_t threads[3];
    for (int k = 0; k < GA_LENGTH(threads); k++)
        pthread_create(&threads[k], NULL, transform_on_thread, q);
    for (int k = 0; k < GA_LENGTH(threads); k++) {
        void *refused;
        pthread_join(threads[k], &refused);
        cr_assert_not_null(refused);
    }

    /* The context remembers, though a second test would pass. */
    unsetenv("QUIRK_MISCOMPILE");
    ga_queue_trim(q);
    transform(q, GA_NEW);
    assert_failed(GA_ERR_DEVICE, "(Acme OpenCL, version ");
    transform(q, NULL);
    assert_failed(GA_ERR_DEVICE, "gpuarray selftest");
    cr_assert_eq(ga_counter(q, GA_COUNT_LAUNCHES), 0);

    const ga_scope scope = ga_scope_begin();
    const ga_array *ones = ga_ones(q, GA_F32, GA_SHAPE(4));
    cr_assert_gt(ga_explain(NULL, 0, GA_NEW, ga_fft(GA_LAZY, ones, NULL)), 0);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(guard, finds_a_fault_of_real_transforms_and_keeps_no_pass_for_it)
{
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    setenv("QUIRK_MISCOMPILE", wrong_real_transforms, 1);
    for (int run = 0; run < 2; run++) {
        transform_in_new_context();
        assert_failed(GA_ERR_DEVICE, "rfft of");
    }
}

Test(guard, leaves_no_trace_and_does_not_wait_for_a_held_queue, .timeout = 600)
{
    ga_queue *q = open_queue();
    assert_ok(ga_context_set_budget(ga_queue_context(q), 8 << 10));
    ga_event *gate = ga_user_event(ga_queue_context(q));
    assert_ok(ga_queue_after(q, GA_EVENTS(gate)));
    assert_ok(transform(q, GA_NEW));
    cr_assert_eq(ga_counter(q, GA_COUNT_BUILDS), 1);
    cr_assert_eq(ga_counter(q, GA_COUNT_LAUNCHES), 1);
    cr_assert_eq(ga_counter(q, GA_COUNT_WAITS), 0);
    assert_ok(ga_event_signal(gate));
    ga_event_free(gate);
    ga_queue_free(q);
}

static void prebuild_records(const char *folder)
{
    ga_queue *q = open_queue();
    DIR *records = opendir(folder);
    for (const struct dirent *file; (file = readdir(records));)
        if (file->d_name[0] != '.')
            assert_ok(ga_disk_cache_prebuild(q, path_in(folder, file->d_name)));
    closedir(records);
    ga_queue_free(q);
}

Test(guard, passes_in_a_strict_context_once_records_are_prebuilt)
{
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    assert_ok(transform_in_new_context());

    /* The pass is on disk, so this run builds, and records, none of the test's kernels. */
    const char *records = temporary_folder();
    setenv("GPUARRAY_RECORD", records, 1);
    assert_ok(transform_in_new_context());
    unsetenv("GPUARRAY_RECORD");

    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    prebuild_records(records);
    setenv("GPUARRAY_CACHE_STRICT", "1", 1);
    setenv("QUIRK_CRASH", "kernel", 1);
    assert_ok(transform_in_new_context());
}

/* With the kernel in the cache and no pass: as if the pass had been evicted. */
Test(guard, builds_nothing_in_a_strict_context)
{
    ga_queue *q = open_queue();
    q->trusts_driver = true;
    assert_ok(transform(q, NULL));
    q->trusts_driver = false;
    ga_queue_trim(q);
    assert_ok(ga_kernel_cache_set_strict(q, true));
    setenv("QUIRK_CRASH", "kernel", 1);
    transform(q, GA_NEW);
    assert_failed(GA_ERR_BUILD, "gpuarray prebuild");
    ga_queue_free(q);
}

Test(tested_drivers, are_not_all_the_devices_of_their_platforms)
{
    static const struct {
        ga_device device;
        bool in_gpu_style, in_cpu_style;
    } cases[] = {
        {{.type = GA_DEVICE_GPU, .traits.is_nvidia = true}, true, false},
        {{.type = GA_DEVICE_CPU, .platform_name = "Portable Computing Language"}, true, true},
        {{.type = GA_DEVICE_GPU, .platform_name = "Portable Computing Language"}, false, false},
        {{.type = GA_DEVICE_CPU, .platform_name = "Intel(R) OpenCL"}, true, true},
        {{.type = GA_DEVICE_GPU, .platform_name = "Intel(R) OpenCL"}, false, false},
        {{.name = "llvmpipe (LLVM 19.1.7, 256 bits)", .platform_name = "rusticl"}, true, false},
        {{.name = "AMD Radeon RX 6600 (radeonsi)", .platform_name = "rusticl"}, false, false},
        {{.type = GA_DEVICE_OTHER, .platform_name = "Oclgrind"}, true, true},
    };
    for (int k = 0; k < GA_LENGTH(cases); k++) {
        const ga_device *device = &cases[k].device;
        cr_expect_eq(ga_driver_is_tested(device, GA_STYLE_GPU), cases[k].in_gpu_style, "%d", k);
        cr_expect_eq(ga_driver_is_tested(device, GA_STYLE_CPU), cases[k].in_cpu_style, "%d", k);
    }
}
