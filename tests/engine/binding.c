#include "paper.h"

static const ga_view *line(void)
{
    return paper_array(GA_F32, GA_SHAPE(100));
}

Test(binding, other_buffers_and_numbers_share_a_plan)
{
    cr_expect(paper_shares_plan(GA_JOB(line(), paper_add(line(), paper_number(1, line()))),
                                GA_JOB(line(), paper_add(line(), paper_number(2, line())))));
}

Test(binding, a_view_that_slides_through_its_buffer_needs_a_plan_for_each_alignment_only)
{
    const ga_view *signal = paper_array(GA_F32, GA_SHAPE(1 << 20)), *out = line();
    const int period = GA_BASE_ALIGNMENT / sizeof(float);
    for (int start = 0; start < 100; start++) {
        const ga_view *frame = paper_slice(signal, "%d:%d", start, start + 100);
        cr_expect_eq(
            paper_shares_plan(GA_JOB(out, paper_slice(signal, "3:103")), GA_JOB(out, frame)),
            start % period == 3);
    }
}

Test(binding, jobs_whose_buffers_coincide_differently_have_their_own_plans)
{
    const ga_view *a = line(), *b = line(), *c = line();
    cr_expect_not(paper_shares_plan(GA_JOB(a, paper_add(b, c)), GA_JOB(a, paper_add(b, b))));
    cr_expect_not(paper_shares_plan(GA_JOB(a, paper_add(b, c)), GA_JOB(a, paper_add(a, c))));

    const ga_view *out = paper_slice(a, ":32");
    cr_expect_not(paper_shares_plan(GA_JOB(out, paper_slice(a, "16:48")),
                                    GA_JOB(out, paper_slice(a, "32:64"))));
}

Test(binding, layouts_dtypes_and_operations_tell_plans_apart)
{
    const ga_view *out = paper_array(GA_F32, GA_SHAPE(8, 8));
    const ga_view *x = paper_array(GA_F32, GA_SHAPE(8, 8));
    const ga_view *values[] = {
        x,
        paper_array(GA_I32, GA_SHAPE(8, 8)),
        paper_permute(x, GA_ALL_AXES),
        paper_number(0, x),
        paper_add(x, x),
        paper_scan(x, 0),
        paper_scan(x, 1),
        paper_broadcast(paper_sum(x, 0), x),
        paper_broadcast(paper_slice(paper_scan(x, 0), "0"), x),
        paper_broadcast(paper_slice(paper_scan(x, 0), "1"), x),
    };
    for (size_t a = 0; a < sizeof values / sizeof values[0]; a++)
        for (size_t b = 0; b < a; b++)
            cr_expect_not(paper_shares_plan(GA_JOB(out, values[a]), GA_JOB(out, values[b])));
}
