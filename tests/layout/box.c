#include "layout/box.h"

#include "support/support.h"

/* Asserts that the pieces keep to the limit, and follow one another through the box in C order. */
static void assert_cut_in_runs(const ga_box *box, int64_t limit)
{
    int64_t done = 0;
    for (int64_t index = 0; index < ga_box_count_pieces(box, limit); index++) {
        const ga_box piece = ga_box_piece(box, limit, index);
        int64_t first = 0, last = 0;
        for (int axis = 0; axis < box->rank; axis++) {
            const int64_t start = piece.start[axis] - box->start[axis];
            first = first * box->shape[axis] + start;
            last = last * box->shape[axis] + start + piece.shape[axis] - 1;
        }
        cr_assert_eq(first, done);
        cr_assert(ga_box_size(&piece) >= 1 && ga_box_size(&piece) <= limit);
        done += ga_box_size(&piece);
        cr_assert_eq(last, done - 1);
    }
    cr_assert_eq(done, ga_box_size(box));
}

Test(box, is_cut_into_runs_within_the_limit)
{
    for (int trial = 0; trial < 500; trial++) {
        ga_box box = {.rank = (int)random_below(5)};
        for (int axis = 0; axis < box.rank; axis++) {
            box.start[axis] = random_below(9) - 4;
            box.shape[axis] = random_below(6);
        }
        assert_cut_in_runs(&box, 1 + random_below(40));
    }
}

Test(box, is_cut_no_finer_than_it_must_be)
{
    const ga_box box = ga_box_of(3, (int64_t[]){7, 4, 5});
    cr_assert_eq(ga_box_count_pieces(&box, 140), 1);
    cr_assert_eq(ga_box_count_pieces(&box, 59), 4);
    cr_assert_eq(ga_box_count_pieces(&box, 10), 14);
}

Test(box, may_be_past_2_to_the_32_on_any_axis)
{
    const int64_t huge = ((int64_t)1 << 33) + 5;
    assert_cut_in_runs(&(ga_box){2, {huge, huge}, {3, huge}}, 1 << 30);
    assert_cut_in_runs(&(ga_box){2, {huge, 0}, {huge, 3}}, 1 << 30);
}
