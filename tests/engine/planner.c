#include "paper.h"

static const ga_view *matrix(void)
{
    return paper_array(GA_F32, GA_SHAPE(512, 512));
}

static const ga_view *transposed(const ga_view *a)
{
    return paper_permute(a, GA_ALL_AXES);
}

/* Its lines are so many that no device splits them. */
static const ga_view *many_lines(void)
{
    return paper_array(GA_F32, GA_SHAPE(1 << 20, 64));
}

static bool source_has(const ga_plan *plan, const char *text)
{
    return strstr(ga_kernel_key_text(plan->steps[0].kernel), text);
}

Test(planner, a_chain_of_elementwise_work_and_views_is_one_map)
{
    const ga_view *x = matrix(), *row = paper_array(GA_F32, GA_SHAPE(512));
    const ga_view *sum = paper_add(paper_add(x, row), paper_number(2, x));
    const ga_view *value = paper_add(paper_slice(sum, "::-1, 1:"), paper_slice(x, ":, :-1"));
    FOR_EACH_DEVICE (device)
        assert_plan(paper_plan(device, NULL, value), "map", 0);
}

Test(planner, axes_that_continue_one_another_are_merged_in_any_order)
{
    const ga_ints shape = GA_SHAPE(30, 40, 50), order = GA_AXES(2, 0, 1);
    const ga_view *out = paper_slice(paper_permute(paper_array(GA_F32, shape), order), "::-1");
    const ga_view *in = paper_slice(paper_permute(paper_array(GA_I16, shape), order), "::-1");
    FOR_EACH_DEVICE (device) {
        const ga_plan *plan = paper_plan(device, out, in);
        assert_plan(plan, "map", 0);
        cr_expect(source_has(plan, "#define RANK 1\n"));
    }
}

Test(planner, crossing_layouts_go_through_tiles_unless_they_are_tiny)
{
    const ga_view *cube = paper_array(GA_U8, GA_SHAPE(100, 200, 300));
    FOR_EACH_DEVICE (device) {
        assert_plan(paper_plan(device, NULL, transposed(matrix())), "tile", 0);
        assert_plan(paper_plan(device, transposed(matrix()), matrix()), "tile", 0);
        assert_plan(paper_plan(device, NULL, paper_add(matrix(), transposed(matrix()))), "tile", 0);
        assert_plan(paper_plan(device, NULL, paper_permute(cube, GA_AXES(0, 2, 1))), "tile", 0);
        assert_plan(paper_plan(device, NULL, paper_permute(cube, GA_AXES(1, 0, 2))),
                    device->style == GA_STYLE_GPU ? "joined" : "map", 0);
        assert_plan(paper_plan(device, NULL, transposed(paper_slice(matrix(), ":4, :4"))), "map",
                    0);
    }
}

Test(planner, a_batch_of_tiny_transposes_takes_no_tiles)
{
    const ga_view *x = paper_permute(paper_array(GA_U8, GA_SHAPE(2000, 2, 3)), GA_AXES(0, 2, 1));
    FOR_EACH_DEVICE (device)
        assert_plan(paper_plan(device, NULL, x), "map", 0);
}

Test(planner, narrow_columns_are_joined_in_one_launch)
{
    const ga_view *a = paper_array(GA_F32, GA_SHAPE(2000, 3));
    const ga_view *b = paper_array(GA_F32, GA_SHAPE(2000, 3));
    FOR_EACH_DEVICE (device)
        assert_plan(paper_plan(device, NULL, paper_concat(a, b, 1)), "map", 0);
}

Test(planner, elementwise_work_joins_the_core_before_and_after_it)
{
    const ga_view *terms = paper_add(many_lines(), many_lines());
    const ga_view *sum = paper_sum(terms, 1), *scan = paper_scan(terms, 1);
    FOR_EACH_DEVICE (device) {
        assert_plan(paper_plan(device, NULL, paper_add(sum, paper_number(1, sum))), "reduce", 0);
        assert_plan(paper_plan(device, NULL, paper_add(scan, many_lines())), "scan", 0);
    }
}

Test(planner, a_long_line_is_split_and_needs_little_memory)
{
    const ga_view *line = paper_array(GA_F32, GA_SHAPE(1 << 26));
    FOR_EACH_DEVICE (device) {
        const ga_plan *plan = paper_plan(device, NULL, paper_sum(line, 0));
        assert_plan(plan, "reduce reduce", 1);
        cr_expect_leq(plan->temporaries[0].bytes, 1 << 20);

        plan = paper_plan(device, line, paper_scan(line, 0));
        cr_expect_gt(plan->steps[plan->step_count - 1].groups, 1);
        for (int k = 0; k < plan->temporary_count; k++)
            cr_expect_leq(plan->temporaries[k].bytes, 1 << 20);
    }
}

Test(planner, a_reduction_that_is_broadcast_runs_once)
{
    const ga_view *x = many_lines(), *long_rows = paper_array(GA_F32, GA_SHAPE(4096, 1 << 20));
    FOR_EACH_DEVICE (device) {
        assert_plan(paper_plan(device, NULL, paper_add(x, paper_sum(x, 1))), "row", 0);
        assert_plan(paper_plan(device, NULL, paper_add(long_rows, paper_sum(long_rows, 1))),
                    "reduce map", 1);
    }
}

Test(planner, a_core_that_two_stages_read_runs_once)
{
    const ga_view *spectra = paper_fft(paper_array(GA_C64, GA_SHAPE(1 << 20, 16)), 1, 16);
    const ga_view *totals = paper_sum(paper_sum(spectra, 1), 0);
    FOR_EACH_DEVICE (device)
        cr_expect_eq(paper_plan(device, NULL, paper_add(spectra, totals))->table_count, 1);
}

Test(planner, the_parts_of_a_join_go_straight_to_their_places)
{
    const ga_view *column = paper_array(GA_F32, GA_SHAPE(5000, 1));
    FOR_EACH_DEVICE (device) {
        const ga_view *joined = paper_concat(matrix(), transposed(matrix()), 0);
        assert_plan(paper_plan(device, NULL, joined), "map tile", 0);
        cr_expect_eq(paper_plan(device, NULL, paper_concat(column, column, 1))->step_count, 1);
    }
}

Test(planner, temporaries_whose_lives_do_not_meet_are_shared)
{
    const ga_view *y = paper_array(GA_F32, GA_SHAPE(1 << 14, 1 << 20));
    for (int k = 0; k < 6; k++)
        y = paper_slice(paper_scan(y, 1), ":, ::-1");
    FOR_EACH_DEVICE (device)
        assert_plan(paper_plan(device, NULL, y), "scan scan scan scan scan scan map", 2);
}

Test(planner, a_result_that_is_read_in_place_needs_no_temporary)
{
    const ga_view *y = paper_array(GA_F32, GA_SHAPE(1 << 14, 1 << 20));
    for (int k = 0; k < 3; k++)
        y = paper_scan(y, 1);
    FOR_EACH_DEVICE (device)
        assert_plan(paper_plan(device, NULL, y), "scan scan scan", 0);
}

Test(planner, an_output_that_is_an_input_or_lies_beside_it_needs_no_temporary)
{
    const ga_view *x = matrix(), *lines = many_lines();
    FOR_EACH_DEVICE (device) {
        assert_plan(paper_plan(device, x, paper_add(x, x)), "map", 0);
        assert_plan(paper_plan(device, x, paper_add(x, transposed(matrix()))), "tile", 0);
        assert_plan(paper_plan(device, lines, paper_scan(lines, 1)), "scan", 0);
        assert_plan(paper_plan(device, paper_slice(x, ":256"), paper_slice(x, "256:")), "map", 0);
        assert_plan(paper_plan(device, paper_slice(x, ":, :256"), paper_slice(x, ":, 256:")), "map",
                    0);
        assert_plan(paper_plan(device, paper_slice(x, ":, ::2"), paper_slice(x, ":, 1::2")), "map",
                    0);
    }
}

Test(planner, any_other_overlap_goes_through_a_temporary)
{
    const ga_view *x = matrix(), *top = paper_slice(x, ":256"), *bottom = paper_slice(x, "256:");
    const ga_view *lines = many_lines(), *column = paper_slice(lines, ":, :1");
    FOR_EACH_DEVICE (device) {
        assert_plan(paper_plan(device, paper_slice(x, "1:"), paper_slice(x, ":-1")), "map map", 1);
        assert_plan(paper_plan(device, x, paper_slice(x, "::-1")), "map map", 1);
        assert_plan(paper_plan(device, x, transposed(x)), "tile map", 1);
        assert_plan(paper_plan(device, x, paper_add(x, paper_slice(x, "0"))), "map map", 1);
        assert_plan(paper_plan(device, x, paper_concat(bottom, top, 0)), "map map map", 1);
        assert_plan(paper_plan(device, column, paper_sum(lines, 1)), "reduce map", 1);
    }
}

Test(planner, a_node_that_is_used_twice_is_computed_once)
{
    const ga_view *y = matrix();
    for (int k = 0; k < 50; k++)
        y = paper_add(y, y);
    FOR_EACH_DEVICE (device) {
        const ga_plan *plan = paper_plan(device, NULL, y);
        assert_plan(plan, "map", 0);
        cr_expect(source_has(plan, " v50 = ") && !source_has(plan, " v51 = "));
    }
}

static void assert_arguments_fit(const ga_traits *device, const ga_plan *plan)
{
    cr_assert_not_null(plan, "%s", ga_last_error());
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        cr_assert_leq(step->argument_bytes + (size_t)step->stream_count * sizeof(uint64_t),
                      (size_t)device->max_parameter_bytes);
}

Test(planner, stages_are_cut_where_the_arguments_would_not_fit)
{
    enum { TERMS = 200 };
    const ga_view *arrays = matrix(), *numbers = paper_array(GA_C64, GA_SHAPE(100));
    for (int k = 1; k < TERMS; k++) {
        arrays = paper_add(arrays, paper_slice(matrix(), k % 2 ? ":" : "::-1"));
        numbers = paper_add(paper_number(k, numbers), numbers);
    }
    const ga_view *values[] = {arrays, numbers, paper_sum(arrays, 0), paper_scan(arrays, 1)};
    FOR_EACH_DEVICE (device) {
        for (int k = 0; k < 4; k++) {
            const ga_plan *plan = paper_plan(device, NULL, values[k]);
            assert_arguments_fit(device, plan);
            cr_expect(plan->step_count > 1 && plan->step_count < TERMS / 4, "%d", plan->step_count);
            cr_expect_leq(plan->temporary_count, 3);
        }
    }
}

Test(planner, a_cut_leaves_room_for_the_masks_and_digits_of_a_long_transform)
{
    const ga_ints shape = GA_SHAPE(1 << 16, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3);
    const ga_traits *device = &paper_devices[PAPER_CPU];
    const ga_view *sum = transposed(paper_array(GA_C64, shape));
    for (int terms = 2; terms < 8; terms++) {
        sum = paper_add(sum, transposed(paper_array(GA_C64, shape)));
        assert_arguments_fit(device,
                             paper_plan(device, NULL, paper_fft(sum, shape.n - 1, 1 << 17)));
    }
}

Test(planner, stencils_of_stencils_do_not_multiply_out)
{
    enum { ROUNDS = 60 };
    const ga_view *y = matrix();
    for (int k = 0; k < ROUNDS; k++)
        y = paper_add(paper_add(paper_slice(y, "2:, 1:-1"), paper_slice(y, ":-2, 1:-1")),
                      paper_add(paper_slice(y, "1:-1, 2:"), paper_slice(y, "1:-1, :-2")));
    FOR_EACH_DEVICE (device) {
        const ga_plan *plan = paper_plan(device, NULL, y);
        assert_arguments_fit(device, plan);
        cr_expect_leq(plan->step_count, ROUNDS, "%d", plan->step_count);
        cr_expect_leq(plan->temporary_count, 4, "%d", plan->temporary_count);
    }
}

Test(planner, the_most_axes_work_though_none_can_be_merged)
{
    int64_t twos[GA_MAX_RANK];
    for (int axis = 0; axis < GA_MAX_RANK; axis++)
        twos[axis] = 2;
    const ga_view *x = transposed(paper_array(GA_U8, (ga_ints){twos, GA_MAX_RANK}));
    const ga_view *values[] = {x, paper_add(x, transposed(x)), paper_sum(x, 7), paper_scan(x, 7)};
    for (int k = 0; k < 4; k++)
        assert_arguments_fit(&paper_devices[PAPER_GPU],
                             paper_plan(&paper_devices[PAPER_GPU], NULL, values[k]));

    /* Such an array needs 64-bit strides, and three of those fill the least room for arguments. */
    silence_errors();
    cr_assert_null(paper_plan(&paper_devices[PAPER_SMALL_GPU], NULL, values[1]));
    assert_failed(GA_ERR_LIMIT, "bytes of kernel arguments");
}

static bool is_wide(const ga_view *value)
{
    return source_has(paper_plan(&paper_devices[PAPER_GPU], NULL, value), "#define WIDE 1\n");
}

Test(planner, indices_have_32_bits_only_if_every_count_and_reach_fits)
{
    const ga_view *huge = paper_array(GA_U8, GA_SHAPE(65537, 65536));
    const ga_view *ones = paper_broadcast(paper_array(GA_U8, GA_SHAPE_0D), huge);
    cr_expect_not(is_wide(paper_slice(huge, ":16384")));
    cr_expect_not(is_wide(paper_slice(huge, "-2:")), "an offset is no index");
    cr_expect(is_wide(paper_slice(huge, ":32768")));
    cr_expect(is_wide(paper_slice(huge, "::65536, :5")));
    cr_expect(is_wide(paper_slice(huge, "::-65536, :5")));
    cr_expect(is_wide(transposed(huge)));
    cr_expect(is_wide(ones));
    cr_expect(is_wide(paper_sum(
        paper_broadcast(paper_array(GA_U8, GA_SHAPE_0D), paper_array(GA_U8, GA_SHAPE(1LL << 33))),
        0)));
}

Test(planner, a_device_without_fp64_refuses_it_by_name)
{
    const ga_traits *device = &paper_devices[PAPER_SMALL_GPU];
    const ga_view *x = matrix(), *integers = paper_array(GA_I64, GA_SHAPE(512, 512));
    silence_errors();
    cr_assert_null(paper_plan(device, x, paper_add(x, integers)));
    assert_failed(GA_ERR_UNSUPPORTED, "f64");
    cr_assert_null(paper_plan(device, NULL, paper_sum(paper_array(GA_C128, GA_SHAPE(9)), 0)));
    assert_failed(GA_ERR_UNSUPPORTED, "c128");
    assert_plan(paper_plan(device, x, integers), "map", 0);
}

Test(planner, a_crop_of_the_longest_row_that_fits_is_one_launch)
{
    ga_traits roomy = paper_devices[PAPER_GPU];
    roomy.local_bytes = 176 << 10;
    const ga_view *spectra = paper_fft(paper_array(GA_C64, GA_SHAPE(9, 20000)), 1, 20000);
    assert_plan(paper_plan(&roomy, NULL, paper_slice(spectra, ":, 5:9000")), "fft", 0);
}
