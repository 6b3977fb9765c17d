#include "array/fixture.h"

ARRAY_SUITE(index);

Test(index, takes_along_any_axis_in_one_launch)
{
    FOR_EACH_STYLE (q) {
        const ga_array *a = counted(q, GA_I32, GA_SHAPE(2, 3));
        const ga_array *indices = array_of(q, GA_I32, GA_SHAPE(2, 1), -1, 0);
        new_launches();
        assert_array(ga_take(GA_NEW, a, indices, 0), "i32 (2, 1, 3)", 3, 4, 5, 0, 1, 2);
        assert_array(ga_take(GA_NEW, ga_flip(a, GA_ALL_AXES), indices, -1), "i32 (2, 2, 1)", 3, 5,
                     0, 2);
        const ga_array *turned = ga_permute(ga_add(GA_LAZY, a, 10), GA_ALL_AXES);
        assert_array(ga_take(GA_NEW, turned, ga_slice(indices, "0, 0"), 0), "i32 (2,)", 12, 15);
        cr_assert_eq(new_launches(), 3);
    }
}

Test(index, puts_the_last_value_for_each_position)
{
    enum { MANY = 100000 };
    FOR_EACH_STYLE (q) {
        ga_array *a = counted(q, GA_I32, GA_SHAPE(2, 3));
        cr_assert_eq(ga_put(a, vector_of(q, GA_I32, 1, -1, 1, 0), vector_of(q, GA_I32, 7, 8, 9)),
                     a);
        assert_array(a, "i32 (2, 3)", 7, 9, 2, 3, 4, 8);
        ga_put(ga_permute(a, GA_ALL_AXES), vector_of(q, GA_I32, 1, 4), -1);
        assert_array(a, "i32 (2, 3)", 7, 9, -1, -1, 4, 8);

        const ga_array *values = counted(q, GA_I32, GA_SHAPE(MANY));
        ga_array *three = ga_slice(a, "0");
        ga_put(three, ga_remainder(GA_NEW, values, 3), values);
        assert_array(three, "i32 (3,)", MANY - 1, MANY - 3, MANY - 2);

        ga_array *cycle = vector_of(q, GA_I32, 1, 2, 0);
        assert_array(ga_put(cycle, cycle, cycle), "i32 (3,)", 0, 1, 2);
    }
}

Test(index, out_of_bounds_is_reported_at_the_next_wait_and_touches_nothing)
{
    ga_array *guarded = counted(queue, GA_I32, GA_SHAPE(5));
    ga_array *a = ga_slice(guarded, "1:4");
    const ga_array *taken = ga_take(GA_NEW, a, vector_of(queue, GA_I32, 2, 3), 0);
    ga_queue_finish(queue);
    assert_failed(GA_ERR_BOUNDS, "index 3");
    assert_array(taken, "i32 (2,)", 3, 1);

    ga_put(a, vector_of(queue, GA_I32, -4, 1, 3), vector_of(queue, GA_I32, 7, 8, 9));
    int32_t first;
    ga_read(&first, sizeof first, GA_I32, ga_slice(a, "0"));
    assert_failed(GA_ERR_BOUNDS, "ga_read");
    assert_array(guarded, "i32 (5,)", 0, 1, 8, 3, 4);

    ga_take(GA_NEW, a, ga_from_host(queue, GA_U64, GA_SHAPE(1), &(uint64_t){UINT64_MAX}), 0);
    ga_queue_finish(queue);
    assert_failed(GA_ERR_BOUNDS, "index");
}

Test(index, is_checked_on_the_host_where_it_can_be)
{
    ga_array *a = ga_empty(queue, GA_F32, GA_SHAPE(2)), *none = ga_slice(a, ":0");
    const ga_array *indices = ga_empty(queue, GA_I8, GA_SHAPE(3));
    assert_form(ga_take(GA_NEW, none, ga_slice(indices, ":0, None"), 0), "f32 (0, 1)");
    cr_assert_eq(ga_put(none, ga_slice(indices, ":0"), 1), none);
    assert_refused(ga_take(GA_NEW, a, a, 0), GA_ERR_DTYPE, "integers, not f32");
    assert_refused(ga_take(GA_NEW, none, indices, 0), GA_ERR_BOUNDS, "an extent of 0");
    assert_refused(ga_put(none, indices, 1), GA_ERR_BOUNDS, "an extent of 0");
    assert_refused(ga_put(a, indices, none), GA_ERR_SHAPE, "no values");
    assert_refused(ga_put(a, indices, ga_operand_complex(0, 1)), GA_ERR_DTYPE, "imaginary");
    const ga_array *too_many = ga_broadcast_to(indices, GA_SHAPE(1 << 30, 3));
    assert_refused(ga_put(a, too_many, a), GA_ERR_LIMIT, "3221225472 indices");
}

Test(index, the_other_ways_to_take_and_rearrange_refuse_bad_arguments)
{
    const ga_array *a = counted(queue, GA_F32, GA_SHAPE(2, 3)),
                   *k = counted(queue, GA_I32, GA_SHAPE(3, 1));
    assert_refused(ga_take_with_mode(GA_NEW, a, k, 0, (ga_index_mode)3), GA_ERR_ARGUMENT,
                   "3 is not a ga_index_mode");
    assert_refused(ga_take_along_axis(GA_NEW, a, k, 1), GA_ERR_SHAPE,
                   "(3, 1) do not match shape (2, 3)");
    assert_refused(ga_take_along_axis(GA_NEW, a, ga_slice(k, "0"), 1), GA_ERR_SHAPE,
                   "have 1 axes, and the array has 2");
    assert_refused(ga_repeat(GA_NEW, a, -1, 0), GA_ERR_ARGUMENT, "repeated -1 times");
    assert_refused(ga_repeat(GA_NEW, a, INT64_MAX, 0), GA_ERR_LIMIT, "2^58");
    assert_refused(ga_diff(GA_NEW, a, GA_MAX_DIFF_ORDER + 1, 0), GA_ERR_LIMIT, "from 0 to 16");
    assert_refused(ga_tril(GA_NEW, ga_slice(a, "0, 0"), 0), GA_ERR_SHAPE, "no triangle");
    assert_form(ga_diff(GA_LAZY, a, 5, 1), "f32 (2, 0)");
    assert_means(ga_triu(GA_LAZY, ga_slice(a, "1, 1:"), 0), "f32 (2, 2)", 4, 5, 0, 5);
}
