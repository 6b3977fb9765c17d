/* The deepest formula and the longest chain of transforms fit a thread's 128 KiB stack. */
#include "array/fixture.h"
#include "base/text.h"

ARRAY_SUITE(small_stack);

static void evaluate_the_deepest_formula(void)
{
    ga_text formula = {0};
    ga_text_add(&formula, "x -> ");
    for (int i = 0; i < GA_MAX_FORMULA_NESTING; i++)
        ga_text_add(&formula, "abs(");
    ga_text_add(&formula, "x");
    for (int i = 0; i < GA_MAX_FORMULA_NESTING; i++)
        ga_text_add(&formula, ")");

    const ga_scope scope = ga_scope_begin();
    const ga_array *x = vector_of(queue, GA_F32, -1, 2);
    assert_means(ga_eval(GA_LAZY, formula.bytes, GA_ARGS(x)), "f32 (2,)", 1, 2);
    assert_ok(ga_scope_end(scope));
    ga_text_free(&formula);
}

Test(small_stack, holds_the_deepest_formula)
{
    run_on_small_stack(evaluate_the_deepest_formula);
}

static void transform_every_axis(void)
{
    int64_t shape[GA_MAX_RANK], axes[GA_MAX_RANK];
    for (int axis = 0; axis < GA_MAX_RANK; axis++) {
        shape[axis] = axis % 8 ? 1 : 2;
        axes[axis] = axis;
    }
    const ga_scope scope = ga_scope_begin();
    const ga_array *x = counted(queue, GA_F32, (ga_ints){shape, GA_MAX_RANK});
    const ga_array *spectrum = ga_fft(GA_LAZY, x, GA_FFT_OPTS(.axes = {axes, GA_MAX_RANK}));
    float bins[2 * 16];
    assert_ok(ga_reference(bins, sizeof bins, GA_C64, spectrum));
    cr_assert(bins[0] == 120 && bins[2] == -8);
    assert_ok(ga_scope_end(scope));
}

Test(small_stack, holds_a_recipe_that_transforms_every_axis)
{
    run_on_small_stack(transform_every_axis);
}
