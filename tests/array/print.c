/* The expected texts are those of NumPy's array2string. */
#include <locale.h>

#include "array/fixture.h"

ARRAY_SUITE(print);

static void assert_text(const ga_array *a, const char *expected)
{
    char text[1024];
    cr_assert_eq(ga_format(text, sizeof text, a), (int64_t)strlen(text), "%s", ga_last_error());
    cr_expect_str_eq(text, expected, "got\n%s\nand not\n%s", text, expected);
}

Test(print, lines_up_numbers_in_one_notation)
{
    need_fp64();
    assert_text(vector_of(queue, GA_BOOL, 1, 0), "[ True False]");
    assert_text(vector_of(queue, GA_I8, -128, 5), "[-128    5]");
    assert_text(vector_of(queue, GA_U16, 7, 65535), "[    7 65535]");
    assert_text(vector_of(queue, GA_F32, 0.1, -2, 33.25), "[ 0.1  -2.   33.25]");
    assert_text(vector_of(queue, GA_F64, 0.123456789, 1, -0.0),
                "[ 0.12345679  1.         -0.        ]");
    assert_text(vector_of(queue, GA_F32, 1e6, 1500.5), "[1.0000e+06 1.5005e+03]");
    assert_text(vector_of(queue, GA_F64, 1e-5, -1.25e100), "[ 1.00e-005 -1.25e+100]");
    assert_text(vector_of(queue, GA_F16, 0.1, 3.14159), "[0.1  3.14]");
    assert_text(vector_of(queue, GA_F32, NAN, 1, -INFINITY), "[ nan   1. -inf]");
    assert_text(vector_of(queue, GA_C64, 1, -0.5, NAN, 20), "[ 1. -0.5j nan+20.j ]");
}

Test(print, nests_axes_and_wraps_lines)
{
    assert_text(array_of(queue, GA_BOOL, GA_SHAPE_0D, 1), "True");
    assert_text(ga_empty(queue, GA_I32, GA_SHAPE(2, 0)), "[]");
    assert_text(counted(queue, GA_I32, GA_SHAPE(2, 2, 3)), "[[[ 0  1  2]\n"
                                                           "  [ 3  4  5]]\n"
                                                           "\n"
                                                           " [[ 6  7  8]\n"
                                                           "  [ 9 10 11]]]");
    assert_text(counted(queue, GA_I32, GA_SHAPE(1, 26)),
                "[[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n"
                "  24 25]]");
}

Test(print, reads_only_the_ends_of_a_large_array)
{
    const ga_array *row = counted(queue, GA_I32, GA_SHAPE(10));
    assert_text(ga_broadcast_to(row, GA_SHAPE((int64_t)1 << 50, 10)), "[[0 1 2 ... 7 8 9]\n"
                                                                      " [0 1 2 ... 7 8 9]\n"
                                                                      " [0 1 2 ... 7 8 9]\n"
                                                                      " ...\n"
                                                                      " [0 1 2 ... 7 8 9]\n"
                                                                      " [0 1 2 ... 7 8 9]\n"
                                                                      " [0 1 2 ... 7 8 9]]");
    assert_text(ga_copy(GA_LAZY, counted(queue, GA_I32, GA_SHAPE(1001))),
                "[   0    1    2 ...  998  999 1000]");

    cr_assert_eq(ga_format(NULL, 0, ga_broadcast_to(row, GA_SHAPE(9, 9, 9, 9, 9, 9, 9, 10))), -1);
    assert_failed(GA_ERR_LIMIT, "1679616 elements");
}

Test(print, ends_a_line_on_a_stream_or_says_why_not)
{
    const ga_array *a = vector_of(queue, GA_F32, 1.5);
    char text[16] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok(ga_print(stream, a));
    fclose(stream);
    cr_assert_str_eq(text, "[1.5]\n");

    stream = fmemopen(text, sizeof text, "r");
    ga_print(stream, a);
    fclose(stream);
    assert_failed(GA_ERR_IO, "ga_print: cannot write");
}

Test(print, ignores_the_locale)
{
    const ga_array *a = vector_of(queue, GA_F32, 0.1, 2.5);
    use_german_locale();
    assert_text(a, "[0.1 2.5]");
    cr_assert_str_eq(localeconv()->decimal_point, ",");
}
