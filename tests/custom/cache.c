/* The public control of the caches, over built-in kernels and users' together. */
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "array/fixture.h"

static ga_queue *q;
static ga_array *x, *y;
static ga_scope scope;

static void stop(void)
{
    ga_scope_end(scope);
    ga_queue_free(q);
}

TestSuite(kernel_cache, .fini = stop);

/* In a context of its own, which reads the environment and starts with nothing in memory. */
static void start(void)
{
    silence_errors();
    if (q)
        stop();
    scope = ga_scope_begin();
    ga_context *context = ga_context_new(GA_DEVICES(ga_device_find(NULL)));
    q = ga_queue_new(context, 0, 0);
    ga_context_free(context);
    x = vector_of(q, GA_F32, 1, 2);
    y = vector_of(q, GA_F32, 0, 0);
}

static ga_kernel *new_shift(float by)
{
    return ga_kernel_new(
        GA_KERNEL_DESC(.name = "shift",
                       .params = "global float *y, global const float *x, float by",
                       .body = "y[get_global_id(0)] = x[get_global_id(0)] + by;",
                       .defaults = GA_NAMED("x, by", x, by)));
}

static ga_status shift(float by)
{
    ga_kernel *k = new_shift(by);
    const ga_status status = ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(2)), GA_ARGS(y));
    ga_kernel_free(k);
    return status;
}

/* The misses are the kernels that came from the disk or the compiler. */
#define assert_counts(size, hits, misses, evictions)                                              \
    do {                                                                                          \
        assert_ok(ga_queue_finish(q));                                                            \
        cr_assert_eq(ga_counter(q, GA_COUNT_CACHED_KERNELS), size);                               \
        cr_assert_eq(ga_counter(q, GA_COUNT_CACHE_HITS), hits);                                   \
        cr_assert_eq(ga_counter(q, GA_COUNT_BUILDS) + ga_counter(q, GA_COUNT_DISK_HITS), misses); \
        cr_assert_eq(ga_counter(q, GA_COUNT_EVICTIONS), evictions);                               \
    } while (0)

Test(kernel_cache, keeps_the_last_used_whether_or_not_a_plan_holds_them)
{
    start();
    assert_ok(ga_kernel_cache_set_capacity(q, 2));
    ga_add(y, x, 1);
    assert_ok(shift(1));
    ga_add(y, x, 2); /* found by its plan, which must count as a use */
    assert_counts(2, 1, 2, 0);
    ga_multiply(y, x, 3);
    ga_add(y, x, 3);
    assert_counts(2, 2, 3, 1);
    assert_ok(shift(1));
    ga_multiply(y, x, 3); /* its plan went with it */
    assert_counts(2, 2, 5, 3);

    assert_ok(ga_kernel_cache_clear(q));
    assert_counts(0, 2, 5, 3);
    ga_multiply(y, x, 4);
    assert_counts(1, 2, 6, 3);

    assert_ok(ga_kernel_cache_set_capacity(q, 0));
    for (int misses = 7; misses <= 8; misses++) {
        assert_array(ga_multiply(y, x, misses), "f32 (2,)", misses, 2 * misses);
        assert_counts(0, 2, misses, 4);
    }

    ga_kernel_cache_set_capacity(q, -1);
    assert_failed(GA_ERR_ARGUMENT, "the capacity is -1");
    ga_kernel_cache_clear(NULL);
    assert_failed(GA_ERR_ARGUMENT, "q");
}

Test(kernel_cache, builds_nothing_for_ten_fresh_descriptions_and_uses_the_new_arguments)
{
    start();
    assert_ok(shift(0));
    ga_kernel *kernels[10];
    for (int i = 0; i < 10; i++) {
        x = vector_of(q, GA_F32, 100 * i, 200 * i);
        kernels[i] = new_shift((float)i);
    }
    assert_ok(ga_launch(kernels[7], GA_LAUNCH_OPTS(.global = GA_INTS(2)), GA_ARGS(y)));
    assert_array(y, "f32 (2,)", 707, 1407);
    assert_counts(1, 1, 1, 0);
    for (int i = 0; i < 10; i++)
        ga_kernel_free(kernels[i]);
}

static int is_record(const struct dirent *file)
{
    return strstr(file->d_name, GA_RECORD_SUFFIX) != NULL;
}

static void assert_damage_is_refused(const char *path)
{
    struct stat facts;
    cr_assert_eq(stat(path, &facts), 0);
    for (off_t size = facts.st_size - 1; size >= 0; size = size > 64 ? 64 : size - 1) {
        cr_assert_eq(truncate(path, size), 0);
        ga_disk_cache_prebuild(q, path);
        assert_failed(GA_ERR_FORMAT, path);
    }
    cr_assert_eq(unlink(path), 0);
    ga_disk_cache_prebuild(q, path);
    assert_failed(GA_ERR_IO, "cannot read");
}

Test(kernel_cache, that_is_strict_runs_only_what_was_recorded_and_prebuilt)
{
    const char *records = path_in(temporary_folder(), "records");
    setenv("GPUARRAY_RECORD", records, 1);
    start();
    ga_add(y, x, 1);
    assert_ok(shift(1));
    assert_ok(ga_queue_finish(q));
    struct dirent **files;
    cr_assert_eq(scandir(records, &files, is_record, alphasort), 2);

    unsetenv("GPUARRAY_RECORD");
    setenv("GPUARRAY_CACHE_DIR", temporary_folder(), 1);
    setenv("GPUARRAY_CACHE_STRICT", "1", 1);
    start();
    shift(1);
    assert_failed(GA_ERR_BUILD, "strict, and shift would have to be compiled");
    assert_ok(ga_kernel_cache_set_strict(q, false));
    for (int i = 0; i < 2; i++) {
        const char *path = path_in(records, files[i]->d_name);
        assert_ok(ga_disk_cache_prebuild(q, path));
        assert_damage_is_refused(path);
        free(files[i]);
    }
    free((void *)files);

    start();
    assert_array(ga_add(y, x, 10), "f32 (2,)", 11, 12);
    assert_ok(shift(20));
    assert_refused(ga_multiply(y, x, 3), GA_ERR_BUILD, "GPUARRAY_RECORD");
    assert_array(y, "f32 (2,)", 21, 22);
    cr_assert_eq(ga_counter(q, GA_COUNT_BUILDS), 0);

    setenv("GPUARRAY_CACHE_STRICT", "maybe", 1);
    start();
    assert_refused(ga_add(y, x, 1), GA_ERR_ARGUMENT, "GPUARRAY_CACHE_STRICT is \"maybe\"");
}
