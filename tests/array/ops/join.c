#include "array/fixture.h"

ARRAY_SUITE(join);

Test(join, concatenates_and_stacks_views_and_recipes)
{
    FOR_EACH_STYLE (q) {
        ga_array *a = counted(q, GA_I32, GA_SHAPE(2, 2));
        ga_array *column = array_of(q, GA_U8, GA_SHAPE(2, 1), 8, 9);
        ga_array *none = ga_empty(q, GA_I32, GA_SHAPE(2, 0));
        assert_array(ga_concat(GA_NEW, GA_ARGS(none, a, column), -1), "i32 (2, 3)", 0, 1, 8, 2, 3,
                     9);

        ga_array *top = ga_slice(a, "0"), *bottom = ga_slice(a, "1");
        ga_array *pairs = ga_stack(GA_LAZY, GA_ARGS(bottom, ga_add(GA_LAZY, top, 5)), 1);
        assert_array(ga_slice(pairs, "::-1"), "i32 (2, 2)", 3, 6, 2, 5);
        assert_array(ga_stack(a, GA_ARGS(bottom, top), 0), "i32 (2, 2)", 2, 3, 0, 1);
    }
}

Test(join, takes_up_to_its_limit_of_arrays)
{
    static ga_operand items[GA_MAX_JOINED + 1];
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(GA_MAX_JOINED));
    for (int i = 0; i < GA_MAX_JOINED; i++)
        items[i] = GA_OPERAND(ga_slice(a, "%d", GA_MAX_JOINED - 1 - i));
    double *values = numbers_in(ga_stack(GA_NEW, (ga_args){items, GA_MAX_JOINED}, 0));
    int wrong = 0;
    for (int i = 0; i < GA_MAX_JOINED; i++)
        wrong += values[i] != GA_MAX_JOINED - 1 - i;
    free(values);
    cr_assert_eq(wrong, 0);
    assert_refused(ga_stack(GA_NEW, (ga_args){items, GA_LENGTH(items)}, 0), GA_ERR_LIMIT, "4097");
}

Test(join, needs_arrays_whose_shapes_agree)
{
    ga_array *a = ga_empty(queue, GA_I8, GA_SHAPE(2, 3)), *b = ga_slice(a, ":, :0");
    assert_form(ga_concat(GA_NEW, GA_ARGS(b, ga_empty(queue, GA_U8, GA_SHAPE(1, 0))), 0),
                "i16 (3, 0)");
    assert_refused(ga_concat(GA_NEW, GA_ARGS(a, a, b), 0), GA_ERR_SHAPE,
                   "arrays 0 and 2, of shapes (2, 3) and (2, 0), cannot be joined along axis 0");
    assert_refused(ga_stack(GA_NEW, GA_ARGS(a, b), 1), GA_ERR_SHAPE, "stacked");
    assert_refused(ga_concat(GA_NEW, GA_ARGS(a, ga_slice(a, "0")), 0), GA_ERR_SHAPE, "(3,)");
    assert_refused(ga_concat(GA_NEW, GA_ARGS(ga_slice(a, "0, 0")), 0), GA_ERR_SHAPE, "0-d");
    assert_refused(ga_concat(GA_NEW, GA_ARGS(a, 1), 0), GA_ERR_ARGUMENT, "item 1 is a number");
    assert_refused(ga_concat(GA_NEW, (ga_args){0}, 0), GA_ERR_ARGUMENT, "must be an array");
}

Test(join, tiles_in_one_launch)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(2, 2));
    assert_array(ga_tile(GA_NEW, a, GA_INTS(2)), "i32 (2, 4)", 0, 1, 0, 1, 2, 3, 2, 3);
    ga_array *out = ga_empty(queue, GA_I32, GA_SHAPE(4, 2));
    ga_tile(ga_permute(out, GA_ALL_AXES), ga_slice(a, "1"), GA_INTS(2, 2));
    assert_array(out, "i32 (4, 2)", 2, 2, 3, 3, 2, 2, 3, 3);
    assert_array(ga_tile(GA_LAZY, a, GA_INTS(1, 2, 1)), "i32 (1, 4, 2)", 0, 1, 2, 3, 0, 1, 2, 3);
    cr_assert_eq(new_launches(), 3);

    assert_form(ga_tile(GA_NEW, a, GA_INTS(0, 3)), "i32 (0, 6)");
    assert_refused(ga_tile(out, a, GA_INTS(2)), GA_ERR_SHAPE, "result has shape (2, 4)");
    assert_refused(ga_tile(GA_NEW, a, GA_INTS(-1)), GA_ERR_ARGUMENT, "negative");
    assert_refused(ga_tile(GA_NEW, a, GA_INTS(INT64_MAX)), GA_ERR_LIMIT, "2^58");
}
