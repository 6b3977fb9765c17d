#include "layout/slice.h"

#include "base/integer.h"
#include "layout/samples.h"

TestSuite(slice, .init = silence_errors);

static ga_status try_slice(ga_ints shape, const char *text, ga_bounds bounds)
{
    ga_layout layout = packed_layout(shape);
    ga_subscript subscript;
    const ga_status status = ga_subscript_parse(text, &subscript);
    return status ? status : ga_layout_slice(&layout, ga_subscript_ranges(&subscript), bounds);
}

#define assert_slice(from, text, shape, ...) \
    assert_places((ga_layout[]){sliced_layout(from, text)}, shape, __VA_ARGS__)

Test(slice, takes_what_numpy_takes)
{
    assert_slice(GA_SHAPE(6), "1:-1:2", "(2,)", 1, 3);
    assert_slice(GA_SHAPE(6), "::-2", "(3,)", 5, 3, 1);
    assert_slice(GA_SHAPE(6), "4:1:-1", "(3,)", 4, 3, 2);
    assert_slice(GA_SHAPE(6), "-100:2", "(2,)", 0, 1);
    assert_slice(GA_SHAPE(3), "100:-100:-1", "(3,)", 2, 1, 0);
    assert_slice(GA_SHAPE(3), "None:None:None", "(3,)", 0, 1, 2);
    assert_slice(GA_SHAPE(2, 3), " -1 , + 1 ,", "()", 4);
    assert_slice(GA_SHAPE(2, 3), "1", "(3,)", 3, 4, 5);
    assert_slice(GA_SHAPE(2, 2, 2), "..., 1", "(2, 2)", 1, 3, 5, 7);
    assert_slice(GA_SHAPE(2, 2), "None, 1, ..., :, None", "(1, 2, 1)", 2, 3);
    assert_slice(GA_SHAPE_0D, "", "()", 0);
    assert_slice(GA_SHAPE_0D, "..., None", "(1,)", 0);
}

Test(slice, is_empty_where_it_runs_the_wrong_way)
{
    const char *const texts[] = {"2:2", "4:1", "1:4:-1", "9:", ":-9", "-9::-1"};
    for (int i = 0; i < GA_LENGTH(texts); i++)
        cr_assert_eq(sliced_layout(GA_SHAPE(6), texts[i]).shape[0], 0, "%s", texts[i]);
    cr_assert_eq(sliced_layout(GA_SHAPE(0), "::-1").shape[0], 0);
}

Test(slice, takes_huge_numbers_without_overflow)
{
    assert_slice(GA_SHAPE(2, 2), "::9223372036854775807", "(1, 2)", 0, 1);
    assert_slice(GA_SHAPE(2, 2), "::-9223372036854775808", "(1, 2)", 2, 3);
    assert_slice(GA_SHAPE(2), "-99999999999999999999999:99999999999999999999999", "(2,)", 0, 1);
}

Test(slice, of_a_region_must_lie_inside_its_axis)
{
    const char *const inside[] = {"0:4", "-4:", "4:4", "3:1", "3::-1", "3:-5:-1"};
    const char *const outside[] = {"0:5", "-5:", "5:5", "4::-1", ":-6:-1"};
    for (int i = 0; i < GA_LENGTH(inside); i++)
        assert_ok(try_slice(GA_SHAPE(4), inside[i], GA_BOUNDS_REFUSE));
    for (int i = 0; i < GA_LENGTH(outside); i++) {
        assert_ok(try_slice(GA_SHAPE(4), outside[i], GA_BOUNDS_CLAMP));
        try_slice(GA_SHAPE(4), outside[i], GA_BOUNDS_REFUSE);
        assert_failed(GA_ERR_BOUNDS, "out of bounds for axis 0 of shape (4,)");
    }
}

Test(slice, names_what_is_wrong_with_a_subscript)
{
    static const struct {
        const char *text;
        ga_status status;
        const char *message;
    } cases[] = {
        {"0, 3", GA_ERR_BOUNDS, "index 3 is out of bounds for axis 1 of shape (2, 3)"},
        {"-3", GA_ERR_BOUNDS, "index -3"},
        {"0, 0, 0", GA_ERR_SHAPE, "names 3 axes"},
        {":, ::0", GA_ERR_ARGUMENT, "step along axis 1 is 0"},
        {"..., ...", GA_ERR_ARGUMENT, "one \"...\""},
        {"1:2:3:4", GA_ERR_ARGUMENT, "column 6"},
        {"1.5", GA_ERR_ARGUMENT, "column 2"},
        {"1 2", GA_ERR_ARGUMENT, "column 3"},
        {"0,,1", GA_ERR_ARGUMENT, "column 3"},
        {"-:", GA_ERR_ARGUMENT, "a digit at column 2"},
        {"[0]", GA_ERR_ARGUMENT, "column 1"},
        {":n", GA_ERR_ARGUMENT, "\":n\": it has no variables or arithmetic, so write \"%d\""},
        {"-n:", GA_ERR_ARGUMENT, "no variables"},
        {":3-1", GA_ERR_ARGUMENT, "no variables or arithmetic"},
        {" [1:3]", GA_ERR_ARGUMENT, "leave out the brackets"},
        {":, [0, 2]", GA_ERR_ARGUMENT, "\": for a list of indices, use ga_take"},
        {":, np.newaxis", GA_ERR_ARGUMENT, "write \"None\""},
        {"1:end", GA_ERR_ARGUMENT, "leave a bound out"},
        {"1..3", GA_ERR_ARGUMENT, "write \"1:3\""},
        {":2.0", GA_ERR_ARGUMENT, "its numbers are integers"},
        {"%s", GA_ERR_ARGUMENT, "\"%s\""},
    };
    for (int i = 0; i < GA_LENGTH(cases); i++) {
        try_slice(GA_SHAPE(2, 3), cases[i].text, GA_BOUNDS_CLAMP);
        assert_failed(cases[i].status, cases[i].message);
    }
}

Test(slice, is_refused_past_its_limits)
{
    char text[GA_MAX_SLICE_TEXT + 2] = "";
    for (int i = 0; i <= GA_MAX_RANGES; i++) {
        memcpy(text + 5 * i, "None,", sizeof "None,");
        const ga_status status = try_slice(GA_SHAPE_0D, text, GA_BOUNDS_CLAMP);
        cr_assert_eq(status, i < GA_MAX_RANK ? GA_OK : GA_ERR_LIMIT);
    }
    assert_failed(GA_ERR_LIMIT, "more items");

    memset(text, ' ', GA_MAX_SLICE_TEXT);
    assert_ok(try_slice(GA_SHAPE(1), text, GA_BOUNDS_CLAMP));
    text[GA_MAX_SLICE_TEXT] = ' ';
    try_slice(GA_SHAPE(1), text, GA_BOUNDS_CLAMP);
    assert_failed(GA_ERR_LIMIT, "4095 bytes");
}

Test(slice, checks_ranges_that_come_as_data)
{
    ga_layout layout = packed_layout(GA_SHAPE(2, 4));
    ga_range ranges[] = {{.kind = GA_RANGE_ALL}, {GA_RANGE_SLICE, GA_OMITTED, 0, -2}};
    assert_ok(ga_layout_slice(&layout, (ga_ranges){ranges, 2}, GA_BOUNDS_CLAMP));
    assert_places(&layout, "(2, 2)", 3, 1, 7, 5);

    ranges[1].kind = (ga_range_kind)9;
    ga_layout_slice(&layout, (ga_ranges){ranges, 2}, GA_BOUNDS_CLAMP);
    assert_failed(GA_ERR_ARGUMENT, "unknown kind 9");
    ga_layout_slice(&layout, (ga_ranges){NULL, 1}, GA_BOUNDS_CLAMP);
    assert_failed(GA_ERR_ARGUMENT, "NULL");
}
