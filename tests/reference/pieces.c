/* A view computed a piece at a time is what it is when computed whole. */
#include "array/fixture.h"

#include "array/handle.h"
#include "reference/interpreter.h"

ARRAY_SUITE(pieces);

static void assert_same_in_pieces(const ga_array *recipe, int64_t step, int number)
{
    const ga_view *view = &recipe->view;
    ga_host_array whole;
    assert_ok(ga_interpret(queue, view, view->dtype, GA_INTERPRET_ESTIMATES, &whole));
    ga_interpreter *interpreter =
        ga_interpreter_new(queue, view, view->dtype, GA_INTERPRET_ESTIMATES);
    for (int64_t first = 0; first < whole.count; first += step) {
        const int64_t count = ga_lesser(step, whole.count - first);
        const ga_host_array *piece;
        assert_ok(ga_interpreter_compute(interpreter, first, count, &piece));
        for (int64_t at = first; at < first + count; at++) {
            const ga_estimate a = ga_host_array_get(&whole, at),
                              b = ga_host_array_get(piece, at - piece->first);
            cr_assert(ga_distance(a.value, b.value) == 0 &&
                          ga_bound_limit(a.bound) == ga_bound_limit(b.bound),
                      "recipe %d in steps of %d, at %d", number, (int)step, (int)at);
        }
    }
    ga_interpreter_free(interpreter);
    ga_host_array_free(&whole);
}

Test(pieces, agree_with_the_whole_through_every_kind_of_view_and_node)
{
    const ga_array *x = noise(queue, GA_F32, GA_SHAPE(12, 3, 8)),
                   *h = noise(queue, GA_C64, GA_SHAPE(5));
    const ga_array *y = ga_exp(GA_LAZY, x), *flat = ga_reshape(y, GA_SHAPE(-1));
    const ga_array *spectra = ga_rfft(GA_LAZY, y, NULL);
    const ga_array *recipes[] = {
        ga_irfft(GA_LAZY, ga_multiply(GA_LAZY, spectra, ga_fft(GA_LAZY, h, NULL)), NULL),
        ga_fft(GA_LAZY, y, GA_FFT_OPTS(.axes = GA_AXES(0, 1), .n = GA_INTS(7, 4))),
        ga_add(GA_LAZY, y, ga_flip(y, GA_ALL_AXES)),
        ga_permute(spectra, GA_AXES(2, 0, 1)),
        ga_imag_view(spectra),
        ga_reinterpret(ga_negative(GA_LAZY, x), GA_U8),
        ga_sum(GA_LAZY, ga_windows(flat, 0, 16, 5), GA_AXES(1)),
        ga_subtract(GA_LAZY, y, ga_mean(GA_LAZY, y, GA_AXES(0))),
        ga_cumulative_sum(GA_LAZY, ga_slice(y, "1::2, ::-1"), 1),
        ga_concat(GA_LAZY, GA_ARGS(y, ga_slice(x, ":0"), ga_slice(x, "3:"), y), 0),
        ga_concat(GA_LAZY, GA_ARGS(y, x), 1),
        ga_take(GA_LAZY, y, vector_of(queue, GA_I32, 11, 0, -3), 0),
        ga_multiply(GA_LAZY, ga_slice(x, ":6"), ga_slice(x, "6:")),
    };
    static const int64_t steps[] = {1, 8, 24, 37};
    for (int i = 0; i < GA_LENGTH(recipes); i++)
        for (int k = 0; k < GA_LENGTH(steps); k++)
            assert_same_in_pieces(recipes[i], steps[k], i);
}

/* Each wait is one download. */
Test(pieces, do_not_fetch_a_transposed_array_or_a_broadcast_one_again_and_again)
{
    const ga_array *x = noise(queue, GA_F32, GA_SHAPE(64, 64)),
                   *row = noise(queue, GA_F32, GA_SHAPE(64));
    const ga_array *recipe = ga_add(GA_LAZY, ga_permute(x, GA_ALL_AXES), ga_exp(GA_LAZY, row));
    const int64_t before = ga_counter(queue, GA_COUNT_WAITS);
    ga_interpreter *interpreter =
        ga_interpreter_new(queue, &recipe->view, GA_F32, GA_INTERPRET_ESTIMATES);
    for (int64_t first = 0; first < ga_size(recipe); first += 64) {
        const ga_host_array *piece;
        assert_ok(ga_interpreter_compute(interpreter, first, 64, &piece));
        cr_assert_eq(piece->count, 64);
    }
    ga_interpreter_free(interpreter);
    cr_assert_eq(ga_counter(queue, GA_COUNT_WAITS) - before, 2);
}
