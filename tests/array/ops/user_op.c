#include <stdlib.h>
#include <string.h>

#include "array/fixture.h"
#include "base/integer.h"

ARRAY_SUITE(user_op);

Test(user_op, broadcasts_fuses_and_outlives_its_handle)
{
    char body[] = "return a + (b - a) * t;";
    ga_op *lerp = ga_op_new(
        GA_OP_DESC(.name = "lerp", .params = "a, b, f32 t", .body = body, .least = GA_F32));
    memset(body, ' ', sizeof body - 1);
    ga_array *row = vector_of(queue, GA_I16, 0, 4),
             *column = ga_slice(vector_of(queue, GA_U8, 8, 16), ":, None");
    ga_array *once = ga_op_apply(GA_LAZY, lerp, GA_ARGS(row, column, 0.25));
    ga_array *twice = ga_op_apply(GA_LAZY, lerp, GA_ARGS(once, 0, 0.5));
    ga_op_free(lerp);
    assert_array(ga_add(GA_NEW, twice, 1), "f32 (2, 2)", 2, 3.5, 3, 4.5);
    cr_assert_eq(ga_counter(queue, GA_COUNT_LAUNCHES), 1);
}

Test(user_op, calls_the_built_in_helpers_and_rounds_its_result)
{
    ga_op *cube = ga_op_new(GA_OP_DESC(.name = "cube", .params = "x",
                                       .body = "return OF_T(multiply)(OF_T(square)(x), x); // \\"));
    ga_op *next = ga_op_new(GA_OP_DESC(.name = "cube", .params = "T x", .body = "return x + 1;"));
    ga_op *truth = ga_op_new(
        GA_OP_DESC(.name = "abs", .params = "i32 n", .body = "return n;", .result = GA_BOOL));
    ga_array *half = vector_of(queue, GA_F16, 2048);
    ga_array *terms[] = {
        ga_op_apply(GA_LAZY, cube, GA_ARGS(vector_of(queue, GA_C64, 0, 10))),
        ga_op_apply(GA_LAZY, cube, GA_ARGS(vector_of(queue, GA_F16, 3))),
        ga_subtract(GA_LAZY, ga_op_apply(GA_LAZY, next, GA_ARGS(half)), half),
        ga_op_apply(GA_LAZY, truth, GA_ARGS(vector_of(queue, GA_I16, 0, 256))),
    };
    assert_array(ga_eval(GA_NEW, "a, b, c, d -> a + b + c + d",
                         GA_ARGS(terms[0], terms[1], terms[2], terms[3])),
                 "c64 (2,)", 27, -1000, 28, -1000);
    ga_op_free(cube);
    ga_op_free(next);
    ga_op_free(truth);
}

Test(user_op, that_does_not_build_shows_the_bodys_own_line)
{
    ga_array *x = vector_of(queue, GA_F32, 1);
    ga_op *typo =
        ga_op_new(GA_OP_DESC(.name = "typo", .params = "x", .body = "T y = x;\nreturn z;"));
    assert_refused(ga_op_apply(x, typo, GA_ARGS(x)), GA_ERR_BUILD, "typo:2:");
    assert_array(x, "f32 (1,)", 1);
    ga_op_free(typo);
}

Test(user_op, with_a_bad_description_is_refused)
{
    static const struct {
        const char *name, *params;
        ga_status status;
        const char *message;
    } cases[] = {
        {NULL, "x", GA_ERR_ARGUMENT, "name is NULL"},
        {"a\"b", "x", GA_ERR_ARGUMENT, "not a C identifier"},
        {"f", "", GA_ERR_FORMAT, "expected a name at column 1"},
        {"f", "x,", GA_ERR_FORMAT, "expected a name at column 3"},
        {"f", "f32 *x", GA_ERR_FORMAT, "expected a comma at column 5"},
        {"f", "float x", GA_ERR_FORMAT, "\"float\" in params is not a dtype"},
        {"f", "x, i8 x", GA_ERR_FORMAT, "\"x\" twice"},
        {"f", "a, b, c, d, e, f, g, h, i", GA_ERR_LIMIT, "at most 8 parameters"},
        {"f", "f32 x", GA_ERR_DTYPE, "`result` needs one"},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        cr_assert_null(ga_op_new(
            GA_OP_DESC(.name = cases[i].name, .params = cases[i].params, .body = "return 0;")));
        assert_failed(cases[i].status, cases[i].message);
    }

    assert_refused(ga_op_new(GA_OP_DESC(.name = "f", .params = "x", .body = "x * 2")),
                   GA_ERR_FORMAT, "no return statement");

    static char long_body[GA_MAX_OP_TEXT + 2];
    memset(long_body, ' ', GA_MAX_OP_TEXT + 1);
    assert_refused(ga_op_new(GA_OP_DESC(.name = "f", .params = "x", .body = long_body)),
                   GA_ERR_LIMIT, "body is over 65536 bytes");
}

Test(user_op, checks_the_number_and_the_kinds_of_its_arguments)
{
    ga_array *x = vector_of(queue, GA_F32, 1);
    ga_op *op =
        ga_op_new(GA_OP_DESC(.name = "scale", .params = "x, u8 n", .body = "return x * n;"));
    cr_assert_eq(ga_dtype_of(ga_op_apply(GA_LAZY, op, GA_ARGS(x, 3))), GA_F32);
    assert_refused(ga_op_apply(x, op, GA_ARGS(x)), GA_ERR_ARGUMENT,
                   "ga_op_apply: scale takes 2 arguments, and was given 1");
    assert_refused(ga_op_apply(x, op, GA_ARGS(x, x)), GA_ERR_DTYPE,
                   "scale takes u8 for n, and was given f32");
    assert_refused(ga_op_apply(x, op, GA_ARGS(x, 256)), GA_ERR_DTYPE, "256 does not fit u8");
    assert_refused(ga_op_apply(x, NULL, GA_ARGS(x)), GA_ERR_ARGUMENT, "op is NULL");
    ga_op_free(op);
}
