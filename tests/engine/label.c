#include <inttypes.h>

#include "engine/paper.h"

#define assert_label(step, words, expected_bytes)                                               \
    cr_assert(strstr((step)->name, words) && (step)->bytes == (expected_bytes), "%s: %" PRId64, \
              (step)->name, (step)->bytes)

Test(label, names_the_operations_and_counts_each_element_once)
{
    const ga_view *a = paper_array(GA_F32, GA_SHAPE(300, 1000));
    const ga_view *b = paper_array(GA_F32, GA_SHAPE(300, 1000));
    const ga_view *row = paper_broadcast(paper_array(GA_F32, GA_SHAPE(1000)), a);
    const int64_t whole = 300 * 1000 * 4;
    FOR_EACH_DEVICE (device) {
        assert_label(paper_plan(device, NULL, paper_add(a, b))->steps, ": add, f32 f32 -> f32",
                     3 * whole);
        assert_label(paper_plan(device, a, paper_add(a, b))->steps, "add", 3 * whole);
        assert_label(paper_plan(device, NULL, paper_add(a, a))->steps, "add, f32 ->", 2 * whole);
        assert_label(paper_plan(device, NULL, paper_add(a, row))->steps, "add", 2 * whole + 4000);
        assert_label(paper_plan(device, NULL, paper_slice(a, ":, ::2"))->steps, ": copy", whole);
        assert_label(paper_plan(device, NULL, paper_permute(a, GA_AXES(1, 0)))->steps, "tiled",
                     2 * whole);
        assert_label(paper_plan(device, NULL, paper_sum(paper_slice(a, ":, :10"), 1))->steps, "sum",
                     300 * 44);
    }
}

static void assert_profiled(ga_queue *q, const ga_array *recipe, const char *words, int64_t bytes)
{
    assert_ok(ga_prepare(GA_NEW, recipe));
    assert_ok(ga_profile_start(q));
    ga_copy(GA_NEW, recipe);
    ga_profile *profile = ga_profile_stop(q);
    cr_assert_not_null(profile, "%s", ga_last_error());
    cr_assert(ga_profile_row_at(profile, 0) && !ga_profile_row_at(profile, 1));
    assert_label(ga_profile_row_at(profile, 0), words, bytes);
    ga_profile_free(profile);
}

Test(label, counts_the_true_bytes_of_windows_padded_transforms_and_gathers)
{
    ga_context *context = ga_context_open(NULL);
    ga_queue *q = ga_queue_new(context, 0, GA_QUEUE_TIMED);
    const ga_scope scope = ga_scope_begin();
    static const int16_t samples[50];
    static const int32_t indices[7];
    const ga_array *signal = ga_from_host(q, GA_I16, GA_SHAPE(50), samples);

    const ga_array *frames = ga_windows(signal, 0, 10, 5);
    assert_profiled(q, ga_abs2(GA_LAZY, ga_rfft(GA_LAZY, frames, GA_FFT_OPTS(.n = GA_INTS(16)))),
                    "abs2, i16 -> f32", 50 * 2 + 9 * 9 * 4);
    const ga_array *rows = ga_from_host(q, GA_I32, GA_SHAPE(7), indices);
    assert_profiled(q, ga_take(GA_LAZY, frames, rows, 0), "-> i16", 7 * 4 + 2 * 7 * 10 * 2);

    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
    ga_context_free(context);
}
