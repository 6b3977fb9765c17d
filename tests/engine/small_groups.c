#include "runtime/queue/queue.h"
#include "support/fourier.h"
#include "support/support.h"

static void expect_reference(const char *what, const ga_array *recipe)
{
    const size_t bytes = (size_t)ga_size(recipe) * ga_dtype_size(ga_dtype_of(recipe));
    char *expected = malloc(bytes), *actual = malloc(bytes);
    assert_ok(ga_reference(expected, bytes, GA_AUTO, recipe));
    assert_ok(ga_read(actual, bytes, GA_AUTO, recipe));
    cr_expect_arr_eq(actual, expected, bytes, "%s", what);
    free(expected);
    free(actual);
}

/* The variable is PoCL's, which other drivers ignore, or one of faults/quirks.c. */
static void check_gpu_kernels(const char *variable, const char *group_limit)
{
    enum { ROWS = 131, COLUMNS = 277 };
    setenv(variable, group_limit, 1);
    ga_queue *q = open_queue_in_style(GA_STYLE_GPU);
    const ga_scope scope = ga_scope_begin();
    void *data = random_data(GA_I16, (int64_t)ROWS * COLUMNS);
    const ga_array *x = ga_from_host(q, GA_I16, GA_SHAPE(ROWS, COLUMNS), data);
    free(data);

    expect_reference("map", ga_add(GA_LAZY, ga_slice(x, "1:, 2:"), ga_slice(x, ":-1, :-2")));
    expect_reference("tile", ga_transpose(GA_LAZY, x, GA_ALL_AXES));
    expect_reference("reduce in splits", ga_argmax(GA_LAZY, x, GA_ALL_AXES));
    expect_reference("reduce columns", ga_sum(GA_LAZY, x, GA_AXES(0)));
    expect_reference("scan columns", ga_cumulative_sum(GA_LAZY, x, 0));
    expect_reference("scan in splits", ga_cumulative_sum(GA_LAZY, ga_reshape(x, GA_SHAPE(-1)), 0));

    expect_reference("sort", ga_argsort(GA_LAZY, x, NULL));
    const ga_array *whole = ga_astype(GA_LAZY, x, GA_I32);
    expect_reference("product",
                     ga_matmul(GA_LAZY, whole, ga_transpose(GA_LAZY, whole, GA_ALL_AXES)));

    const ga_array *spectra = ga_fft(GA_LAZY, ga_slice(x, ":, :60"), NULL);
    cr_expect_leq(error_against_reference(ga_copy(GA_NEW, spectra), spectra), 1e-6);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(small_groups, slow_one_work_item_is_enough)
{
    check_gpu_kernels("POCL_MAX_WORK_GROUP_SIZE", "1");
}

Test(small_groups, thirty_two_work_items_are_enough)
{
    check_gpu_kernels("POCL_MAX_WORK_GROUP_SIZE", "32");
}

static void check_gpu_kernels_with_quirk(const char *variable, const char *group_limit)
{
    setenv("GPUARRAY_CACHE_DIR", "off", 1);
    ga_queue *q = open_queue();
    if (ga_queue_traits(q)->is_nvidia)
        cr_skip_test("NVIDIA's compiler makes any declared group fit");
    ga_queue_free(q);
    check_gpu_kernels(variable, group_limit);
}

Test(small_groups, are_planned_for_a_kernel_that_takes_no_more)
{
    check_gpu_kernels_with_quirk("QUIRK_KERNEL_GROUP", "32");
}

Test(small_groups, slow_are_planned_for_a_kernel_that_builds_for_no_more)
{
    check_gpu_kernels_with_quirk("QUIRK_BUILD_GROUP", "32");
}
