#include "custom/parameters.h"

#include <stdio.h>

#include "base/integer.h"
#include "base/text.h"
#include "support/support.h"

TestSuite(parameters, .init = silence_errors);

static ga_status read_list(ga_kernel_parameters *read, const char *list)
{
    const ga_aliases aliases = GA_ALIASES({"T", GA_AUTO}, {"real", GA_F64}, {"U", GA_AUTO});
    return ga_parameters_read(read, ga_word_of(list), aliases, ga_word_of("k"));
}

Test(parameters, are_read_in_each_spelling)
{
    static const struct {
        const char *list, *meaning; /* the space, w if written, dtype, lanes, generic, rank */
    } cases[] = {
        {"float x", "0 f32 1 -1 0"},
        {"const unsigned x", "0 u32 1 -1 0"},
        {"unsigned long int x", "0 u64 1 -1 0"},
        {"long unsigned x", "0 u64 1 -1 0"},
        {"signed char x", "0 i8 1 -1 0"},
        {"private c128 x", "0 c128 1 -1 0"},
        {"global b8*x", "2w bool 1 -1 0"},
        {"__global half const * __restrict x", "2 f16 1 -1 0"},
        {"volatile global uint *const x", "2w u32 1 -1 0"},
        {"constant float3 *x", "3 f32 4 -1 0"},
        {"local uchar16 *x __attribute__((aligned(16)))", "1 u8 16 -1 0"},
        {"/* a, b */ global // c, d\n real *x", "2w f64 1 -1 0"},
        {"strided ( 32 ) global const U *x", "2 auto 1 1 32"},
        {"global struct point *x", "2w auto 1 -1 0"},
        {"float5 x", "0 auto 1 -1 0"},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        ga_kernel_parameters read;
        assert_ok(read_list(&read, cases[i].list));
        const ga_kernel_parameter *x = read.v;
        char meaning[64];
        snprintf(meaning, sizeof meaning, "%d%s %s %d %d %d", x->space, x->is_written ? "w" : "",
                 ga_dtype_name(x->dtype), x->lanes, x->generic, x->rank);
        cr_assert_str_eq(meaning, cases[i].meaning, "%s: %s", cases[i].list, meaning);
        cr_assert(read.count == 1 && ga_word_is(x->name, "x"), "%s", cases[i].list);
    }
}

Test(parameters, may_be_none)
{
    ga_kernel_parameters read;
    assert_ok(read_list(&read, " "));
    cr_assert_eq(read.count, 0);
    assert_ok(read_list(&read, "void"));
    cr_assert_eq(read.count, 0);
}

Test(parameters, that_are_malformed_are_refused_with_the_place)
{
    static const char *const cases[][2] = {
        {"int a,", "parameter 2 of k: expected a type before \")\""},
        {"float", "parameter 1 of k: expected a name"},
        {"global int **p", "expected a name before \"*\""},
        {"int a int b", "expected a comma before \"int\""},
        {"global int a[4]", "expected a comma before \"[\""},
        {"int a,\n#if B\nint b\n#endif", "expected a type before \"#\""},
        {"float *p", "p of k is a pointer, so it must be global"},
        {"local float p", "so it must be a pointer"},
        {"int a, float a", "two parameters named a"},
        {"strided(0) global int *p", "a rank of 1 to 32"},
        {"strided(99999999999) global int *p", "a rank of 1 to 32"},
        {"strided(", "a rank of 1 to 32"},
        {"strided(1) local int *p", "is strided, so it must be"},
        {"int __attribute__((", "expected a name"},
    };
    ga_kernel_parameters read;
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        read_list(&read, cases[i][0]);
        assert_failed(GA_ERR_FORMAT, cases[i][1]);
    }
    read_list(&read, "global f16 *p");
    assert_failed(GA_ERR_DTYPE, "cannot be of f16: write half");
    read_list(&read, "size_t n");
    assert_failed(GA_ERR_DTYPE, "write ulong");
}

Test(parameters, past_a_limit_are_refused)
{
    ga_kernel_parameters read;
    ga_text list = {0};
    for (int i = 0; i < GA_MAX_KERNEL_PARAMS; i++)
        ga_text_format(&list, "%sglobal int *p%d", i ? ", " : "", i);
    assert_ok(read_list(&read, list.bytes));
    ga_text_add(&list, ", int last");
    read_list(&read, list.bytes);
    assert_failed(GA_ERR_LIMIT, "over 32 parameters");

    list.length = 0;
    ga_text_format(&list, "int x%0*d", GA_MAX_KERNEL_NAME, 0);
    read_list(&read, list.bytes);
    assert_failed(GA_ERR_LIMIT, "over 128 bytes");
    ga_text_free(&list);

    assert_ok(read_list(&read, "strided(32) global int *a, strided(30) global int *b"));
    read_list(&read, "strided(32) global int *a, strided(30) global int *b, int c");
    assert_failed(GA_ERR_LIMIT, "takes 129 values");
}
