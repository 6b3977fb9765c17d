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

/* Only PoCL can be limited: other drivers run these with their usual groups. */
static void check_gpu_kernels(const char *group_limit)
{
    enum { ROWS = 131, COLUMNS = 277 };
    setenv("POCL_MAX_WORK_GROUP_SIZE", group_limit, 1);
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

    const ga_array *spectra = ga_fft(GA_LAZY, ga_slice(x, ":, :60"), NULL);
    cr_expect_leq(error_against_reference(ga_copy(GA_NEW, spectra), spectra), 1e-6);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

Test(small_groups, one_work_item_is_enough)
{
    check_gpu_kernels("1");
}

Test(small_groups, thirty_two_work_items_are_enough)
{
    check_gpu_kernels("32");
}
