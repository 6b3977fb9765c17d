#include "layout/samples.h"

enum { TRIALS = 20000, MOST_BYTES = 4096 };

static bool share_a_byte(const ga_layout *a, int64_t a_bytes, const ga_layout *b, int64_t b_bytes)
{
    bool used[MOST_BYTES] = {false};
    for (int64_t i = 0; i < ga_layout_size(a); i++)
        memset(used + place_of(a, i) * a_bytes, true, (size_t)a_bytes);
    for (int64_t i = 0; i < ga_layout_size(b); i++)
        if (memchr(used + place_of(b, i) * b_bytes, true, (size_t)b_bytes))
            return true;
    return false;
}

Test(overlap, is_never_missed_and_seldom_imagined)
{
    int apart = 0, missed = 0, imagined = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const ga_layout a = random_layout(), b = random_layout();
        const int64_t a_bytes = 1 << random_below(5), b_bytes = 1 << random_below(5);
        const bool shared = share_a_byte(&a, a_bytes, &b, b_bytes);
        const bool suspected = ga_layouts_may_overlap(&a, a_bytes, &b, b_bytes);
        apart += !shared;
        missed += shared && !suspected;
        imagined += suspected && !shared;
    }
    cr_assert_eq(missed, 0);
    cr_assert(apart > TRIALS / 4 && imagined < apart / 1000, "%d of %d", imagined, apart);
}

static bool slices_may_overlap(const char *first, const char *second)
{
    const ga_layout a = sliced_layout(GA_SHAPE(5000, 6000, 4), first);
    const ga_layout b = sliced_layout(GA_SHAPE(5000, 6000, 4), second);
    return ga_layouts_may_overlap(&a, 4, &b, 4);
}

Test(overlap, tells_large_regions_and_interleaved_views_apart)
{
    cr_assert_not(slices_may_overlap(":2500", "2500:"));
    cr_assert_not(slices_may_overlap(":, :3000", "::-1, 3000:"));
    cr_assert_not(slices_may_overlap("..., 0", "..., 1:"));
    cr_assert_not(slices_may_overlap("::2, ::3", "1::2"));
    cr_assert_not(slices_may_overlap(":, ::4", ":, 1::6"));
    cr_assert_not(slices_may_overlap("3:3", "..."));
    cr_assert(slices_may_overlap(":, :3001", ":, 3000:"));
    cr_assert(slices_may_overlap("17", ":, 5999, 3"));
}

Test(overlap, within_one_layout_is_never_missed)
{
    int missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const ga_layout layout = random_layout();
        int visits[MOST_BYTES] = {0};
        bool repeats = false;
        for (int64_t i = 0; i < ga_layout_size(&layout); i++)
            repeats |= visits[place_of(&layout, i)]++ > 0;
        missed += repeats && !ga_layout_may_repeat(&layout);
    }
    cr_assert_eq(missed, 0);
    const ga_layout plain = sliced_layout(GA_SHAPE(5, 6, 7), "::-2, None, 1:, ::3");
    cr_assert_not(ga_layout_may_repeat(&plain));
}
