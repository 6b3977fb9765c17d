#include "array/fixture.h"

ARRAY_SUITE(copy);

Test(copy, moves_and_sets_regions)
{
    FOR_EACH_STYLE (q) {
        ga_array *small = counted(q, GA_C64, GA_SHAPE(2, 3));
        ga_array *large = ga_zeros(q, GA_C64, GA_SHAPE(4, 4));
        cr_assert_eq(ga_copy_region(large, "1:2, 2:4", small, ":1, 1:3"), large);
        assert_array(large, "c64 (4, 4)", [12] = 2, 3, 4, 5, [31] = 0);

        ga_array *square = counted(q, GA_I32, GA_SHAPE(4, 4));
        ga_array *row = counted(q, GA_I32, GA_SHAPE(1, 4));
        assert_array(ga_copy_region(row, NULL, square, "2:-1, :"), "i32 (1, 4)", 8, 9, 10, 11);
        ga_array *column = ga_empty(q, GA_I32, GA_SHAPE(4, 1));
        assert_array(ga_copy_region(column, "", square, ":, 2:-1"), "i32 (4, 1)", 2, 6, 10, 14);

        ga_set_region(square, ":, 2:-1", -1);
        ga_set_region(square, "0", row);
        const ga_range last_two = {GA_RANGE_SLICE, -2, GA_OMITTED, 1},
                       first = {.kind = GA_RANGE_INDEX};
        ga_set_ranges(square, GA_RANGES(last_two, first), 50);
        assert_array(square, "i32 (4, 4)", 8, 9, 10, 11, 4, 5, -1, 7, 50, 9, -1, 11, 50, 13, -1,
                     15);
    }
}

Test(copy, refuses_a_region_out_of_bounds_and_skips_an_empty_one)
{
    ga_array *a = counted(queue, GA_I32, GA_SHAPE(2, 3));
    assert_refused(ga_set_region(a, ":, 1:4", 0), GA_ERR_BOUNDS, "ga_set_region: stop 4");
    assert_refused(ga_copy_region(a, NULL, a, "-3:"), GA_ERR_BOUNDS, "start -3");
    assert_refused(ga_copy_region(a, ":, :2", a, NULL), GA_ERR_SHAPE, "(2, 3) does not broadcast");
    assert_refused(ga_copy_region(a, "0", a, NULL), GA_ERR_SHAPE, "(2, 3) does not broadcast");
    assert_refused(ga_set_region(GA_NEW, NULL, a), GA_ERR_ARGUMENT, "dst must be an array");
    cr_assert_eq(ga_set_region(a, "2:2", 9), a);
    cr_assert_eq(ga_copy_region(a, ":, 3:", a, ":, :0"), a);
    cr_assert_eq(new_launches(), 0);
    assert_array(a, "i32 (2, 3)", 0, 1, 2, 3, 4, 5);
}

static void assert_line(const ga_array *a, double first, double step)
{
    double *values = numbers_in(a);
    int64_t wrong = 0;
    for (int64_t i = 0, size = ga_size(a); i < size; i++)
        wrong += values[i] != first + step * (double)i;
    free(values);
    cr_assert_eq(wrong, 0);
}

Test(copy, reads_an_overlapping_source_first)
{
    const int64_t sizes[] = {6, 1000000};
    FOR_EACH_STYLE (q) {
        for (int i = 0; i < GA_LENGTH(sizes); i++) {
            ga_array *a = counted(q, GA_I32, GA_SHAPE(sizes[i]));
            ga_copy_region(a, "1:", a, ":-1");
            assert_array(ga_slice(a, "0"), "i32 ()", 0);
            assert_line(ga_slice(a, "1:"), 0, 1);

            a = counted(q, GA_I32, GA_SHAPE(sizes[i]));
            assert_line(ga_copy_region(a, ":", a, "::-1"), (double)sizes[i] - 1, -1);
        }
        ga_array *square = counted(q, GA_I32, GA_SHAPE(2, 2));
        assert_array(ga_transpose(square, square, GA_ALL_AXES), "i32 (2, 2)", 0, 2, 1, 3);
    }
}

Test(copy, transposes_by_any_permutation)
{
    FOR_EACH_STYLE (q) {
        assert_array(ga_transpose(GA_NEW, counted(q, GA_C64, GA_SHAPE(2, 3)), GA_ALL_AXES),
                     "c64 (3, 2)", 0, 1, 6, 7, 2, 3, 8, 9, 4, 5, 10, 11);
        assert_array(ga_transpose(GA_NEW, counted(q, GA_I32, GA_SHAPE(3, 1)), GA_AXES(1, 0)),
                     "i32 (1, 3)", 0, 1, 2);

        enum { A = 3, B = 70, C = 67 };
        ga_array *block = counted(q, GA_I32, GA_SHAPE(A, B, C));
        double *values = numbers_in(ga_transpose(GA_NEW, block, GA_AXES(2, 0, 1)));
        int wrong = 0;
        for (int i = 0; i < A * B * C; i++)
            wrong += values[i % C * A * B + i / C] != i;
        free(values);
        cr_assert_eq(wrong, 0);
    }
}

Test(copy, pairs_operands_by_index_and_not_by_address)
{
    FOR_EACH_STYLE (q) {
        ga_array *in_c_order = counted(q, GA_I32, GA_SHAPE(2, 3));
        ga_array *columns = array_of(q, GA_I32, GA_SHAPE(3, 2), 0, 3, 1, 4, 2, 5);
        assert_array(ga_add(GA_NEW, in_c_order, ga_permute(columns, GA_ALL_AXES)), "i32 (2, 3)", 0,
                     2, 4, 6, 8, 10);
    }
}

Test(copy, saturates_floats_in_an_integer_dtype)
{
    ga_array *floats = vector_of(queue, GA_F32, -1.9, 1.9, 300, -INFINITY, NAN);
    assert_array(ga_astype(GA_NEW, floats, GA_I8), "i8 (5,)", -1, 1, 127, -128, 0);
    assert_array(ga_copy(ga_empty(queue, GA_U8, GA_SHAPE(5)), floats), "u8 (5,)", 0, 1, 255, 0, 0);
    assert_array(ga_astype(floats, floats, GA_I8), "f32 (5,)", -1, 1, 127, -128, 0);
    assert_refused(ga_astype(GA_LAZY, counted(queue, GA_C64, GA_SHAPE(1)), GA_F32), GA_ERR_DTYPE,
                   "c64 to f32");
}
