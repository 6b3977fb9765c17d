/* The numbers themselves are tested in differential/test_philox.py. */
#include "array/fixture.h"

ARRAY_SUITE(random);

Test(random, a_refused_call_leaves_the_counter_alone)
{
    ga_rng rng = {.seed = 1};
    const ga_ints five = GA_SHAPE(5);
    assert_refused(ga_random_uniform(GA_NEW, queue, GA_F32, five, NULL), GA_ERR_ARGUMENT,
                   "rng is NULL");
    assert_refused(ga_random_uniform(GA_NEW, queue, GA_C64, five, &rng), GA_ERR_DTYPE, "not c64");
    assert_refused(ga_random_normal(GA_NEW, queue, GA_I32, five, &rng), GA_ERR_DTYPE, "not i32");
    assert_refused(
        ga_random_normal(ga_empty(queue, GA_F32, GA_SHAPE(4)), queue, GA_F32, five, &rng),
        GA_ERR_SHAPE, "(4,)");
    assert_refused(ga_random_integers(GA_NEW, queue, GA_F32, five, 0, 2, &rng), GA_ERR_DTYPE,
                   "cannot be f32");
    assert_refused(ga_random_integers(GA_NEW, queue, GA_I32, five, 3, 3, &rng), GA_ERR_ARGUMENT,
                   "no integer from 3 up to 3");
    assert_refused(ga_random_integers(GA_NEW, queue, GA_U8, five, 0, 257, &rng), GA_ERR_DTYPE,
                   "do not fit u8");
    assert_refused(ga_random_integers(GA_NEW, queue, GA_BOOL, five, 0, 3, &rng), GA_ERR_DTYPE,
                   "do not fit bool");
    cr_assert_eq(rng.counter, 0);
}

Test(random, the_counter_moves_by_the_blocks_that_are_taken)
{
    need_fp64();
    ga_rng rng = {.seed = 1};
    assert_form(ga_random_uniform(GA_LAZY, queue, GA_F16, GA_SHAPE(5), &rng), "f16 (5,)");
    cr_expect_eq(rng.counter, 2);
    assert_form(ga_random_normal(GA_LAZY, queue, GA_AUTO, GA_SHAPE(5), &rng), "f64 (5,)");
    cr_expect_eq(rng.counter, 5);
    assert_form(ga_random_normal(GA_LAZY, queue, GA_C128, GA_SHAPE_0D, &rng), "c128 ()");
    assert_form(ga_random_uniform(GA_NEW, queue, GA_F32, GA_SHAPE(0, 3), &rng), "f32 (0, 3)");
    cr_expect_eq(rng.counter, 6);
    assert_means(ga_random_integers(GA_LAZY, queue, GA_I8, GA_SHAPE(4), -128, -127, &rng),
                 "i8 (4,)", -128, -128, -128, -128);
    cr_expect_eq(rng.counter, 7);
}
