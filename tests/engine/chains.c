/* Which sweeps share a launch, on a made-up device whose groups can wait. */
#include "base/integer.h"
#include "paper.h"

static const ga_traits *waiting_gpu(void)
{
    static ga_traits traits;
    traits = paper_devices[PAPER_GPU];
    traits.groups_wait = true;
    return &traits;
}

static const ga_view *spectra(int64_t rows, int64_t length)
{
    return paper_fft(paper_array(GA_C64, GA_SHAPE(rows, length)), 1, length);
}

static const ga_view *plane_spectra(const ga_view *x)
{
    return paper_fft(paper_fft(x, 2, x->layout.shape[2]), 1, x->layout.shape[1]);
}

static int count_launches(const ga_traits *device, const ga_view *value)
{
    const ga_plan *plan = paper_plan(device, NULL, value);
    cr_assert_not_null(plan, "%s", ga_last_error());
    return plan->step_count;
}

Test(chains, two_sweeps_are_one_launch_only_where_groups_wait)
{
    const ga_view *values[] = {
        spectra(1, 65536),
        spectra(999, 65536),
        spectra(999, 44100),
        plane_spectra(paper_array(GA_C64, GA_SHAPE(999, 256, 256))),
    };
    for (int k = 0; k < GA_LENGTH(values); k++) {
        cr_expect_eq(count_launches(waiting_gpu(), values[k]), 1, "value %d", k);
        cr_expect_eq(count_launches(&paper_devices[PAPER_GPU], values[k]), 2, "value %d", k);
    }
}

Test(chains, the_temporary_does_not_grow_with_the_rows)
{
    const ga_plan *some = paper_plan(waiting_gpu(), NULL, spectra(100, 65536));
    const ga_plan *many = paper_plan(waiting_gpu(), NULL, spectra(1000, 65536));
    cr_assert(some->temporary_count == 1 && many->temporary_count == 1);
    cr_expect_eq(many->temporaries[0].bytes, some->temporaries[0].bytes);
    cr_expect_lt(many->temporaries[0].bytes, 16 << 20);
}

Test(chains, blocks_that_the_cache_cannot_hold_keep_their_launches)
{
    const ga_view *x = paper_array(GA_C64, GA_SHAPE(99, 256, 2048));
    cr_expect_eq(count_launches(waiting_gpu(), plane_spectra(x)), 2);
}

Test(chains, so_do_blocks_that_are_interleaved)
{
    const ga_view *x = paper_array(GA_C64, GA_SHAPE(256, 256, 999));
    cr_expect_eq(count_launches(waiting_gpu(), paper_fft(paper_fft(x, 1, 256), 0, 256)), 2);
}

Test(chains, a_long_running_sum_reads_its_input_once)
{
    const ga_view *sums = paper_scan(paper_array(GA_F32, GA_SHAPE(1 << 26)), 0);
    assert_plan(paper_plan(waiting_gpu(), NULL, sums), "map scan", 1);
    assert_plan(paper_plan(&paper_devices[PAPER_GPU], NULL, sums), "scan scan", 1);
}
