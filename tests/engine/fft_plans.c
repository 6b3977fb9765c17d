/* Planning for made-up devices: nothing here opens a real one. */
#include <inttypes.h>

#include "base/integer.h"
#include "engine/fft/method.h"
#include "engine/planner.h"
#include "recipe/draft.h"
#include "support/fourier.h"
#include "support/support.h"

#define DEVICE(kernel_style, units, group, kibibytes)  \
    ((ga_traits){.style = (kernel_style),              \
                 .compute_units = (units),             \
                 .max_group_size = (group),            \
                 .max_parameter_bytes = 1024,          \
                 .local_bytes = (kibibytes) << 10,     \
                 .max_buffer_bytes = (int64_t)1 << 40, \
                 .has_fp64 = true,                     \
                 .is_nvidia = (units) > 100,           \
                 .groups_wait = (units) > 100})

enum { ROWS = 24 };

typedef struct problem {
    const ga_traits *traits;
    ga_dtype dtype; /* c64 or c128 */
    ga_fft_node fft;
} problem;

/* Criterion reports each assertion to its runner, which is too slow for millions. */
#define REQUIRE(p, condition)                                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("%s of %" PRId64 " in %s on axis %d: not %s. %s",                       \
                           fourier_calls[(p)->fft.transform].name, (p)->fft.length,                \
                           ga_dtype_name((p)->dtype), (p)->fft.axis, #condition, ga_last_error()); \
    } while (0)

static ga_view unmade_array(const problem *p, bool is_real, int64_t extent)
{
    int64_t shape[] = {ROWS, ROWS};
    shape[p->fft.axis] = extent;
    ga_view view = {.source = GA_SOURCE_BUFFER,
                    .dtype = is_real ? ga_dtype_part(p->dtype) : p->dtype};
    ga_layout_contiguous(&view.layout, 2, shape);
    return view;
}

static ga_status make_plan(const problem *p, ga_plan **plan)
{
    const ga_view in =
        unmade_array(p, p->fft.transform == GA_TRANSFORM_REAL_FORWARD, ga_fft_input_count(&p->fft));
    const ga_view out = unmade_array(p, p->fft.transform == GA_TRANSFORM_REAL_INVERSE,
                                     ga_fft_output_count(&p->fft));
    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_FFT, out.dtype, &out.layout, &in, 1);
    node.fft = p->fft;

    const ga_job *job = GA_JOB(&out, &value);
    ga_bindings bindings;
    ga_status status = ga_bind(&bindings, job, "", 0);
    if (status == GA_OK)
        status = ga_make_plan(p->traits, job, &bindings, plan);
    ga_bindings_free(&bindings);
    return status;
}

static void check_passes(const problem *p, const ga_fft_passes *passes)
{
    int product = 1;
    for (int k = 0; k < GA_MAX_PASSES; k++)
        product *= passes->radices[k];
    REQUIRE(p, product == passes->size && has_small_primes_only(passes->size));
    if (has_small_primes_only(passes->length))
        REQUIRE(p, passes->size == passes->length);
    else
        REQUIRE(p, passes->size >= 2 * passes->length - 1 && passes->size < 4 * passes->length);
    if (p->traits->style == GA_STYLE_CPU)
        return;
    REQUIRE(p, passes->items * passes->points >= passes->size && passes->places >= passes->size);
    REQUIRE(p, passes->items <= p->traits->max_group_size);
    REQUIRE(p, passes->places * ga_dtype_bytes(p->dtype) <= p->traits->local_bytes);
}

static void check_launches(const problem *p, const ga_plan *plan)
{
    REQUIRE(p, plan->table_count > 0 && plan->local_bytes <= p->traits->local_bytes);
    for (int k = 0; k < plan->table_count; k++)
        check_passes(p, &plan->tables[k].spec.passes);
    for (const ga_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        REQUIRE(p, step->groups > 0 && step->kernel->group > 0);
        REQUIRE(p, step->kernel->group <= p->traits->max_group_size);
        REQUIRE(p, step->argument_bytes + sizeof(void *) * (size_t)step->stream_count <=
                       (size_t)p->traits->max_parameter_bytes);
    }
}

static int64_t temporary_points(const problem *p, const ga_plan *plan)
{
    int64_t bytes = 0;
    for (int k = 0; k < plan->temporary_count; k++)
        bytes += plan->temporaries[k].bytes;
    return bytes / ga_dtype_bytes(p->dtype);
}

static int count_sweeps(const problem *p, const ga_fft_node *fft)
{
    return ga_fft_choose_sweeps(p->traits, p->dtype, fft, false, (int64_t[GA_MAX_SWEEPS]){0});
}

static void check_problem(const problem *p)
{
    ga_plan *plan = NULL;
    REQUIRE(p, make_plan(p, &plan) == GA_OK);
    check_launches(p, plan);

    const int64_t points = ga_fft_point_count(&p->fft);
    int64_t product = 1;
    int sweeps = count_sweeps(p, &p->fft);
    if (sweeps == 0) /* twins may not fit where a complex row does */
        sweeps = count_sweeps(p, &(ga_fft_node){GA_TRANSFORM_FORWARD, .length = points});
    if (sweeps == 0) {
        /* Bluestein's rows are padded, and its filter is a row more. */
        REQUIRE(p, !has_small_primes_only(points));
        REQUIRE(p, temporary_points(p, plan) <=
                       2 * (ROWS + 1) * ga_fft_smooth_length(2 * points - 1, 5));
    } else {
        for (int k = 0; k < plan->table_count; k++)
            product *= plan->tables[k].spec.passes.length;
        REQUIRE(p, product == points);
        REQUIRE(p, temporary_points(p, plan) <= 2 * ROWS * points);
    }
    if (sweeps == 1 && p->fft.axis == 1)
        REQUIRE(p, plan->step_count == 1 && plan->temporary_count == 0);
    ga_plan_release(plan);
}

/* Each precision has a complex and a real transform. Their directions and axes take turns. */
static void check_length(const ga_traits *traits, int64_t length)
{
    for (int k = 0; k < 4; k++) {
        const ga_transform transform = (ga_transform)(k & 2) + (ga_transform)random_below(2);
        const ga_fft_node fft = {transform, .axis = random_below(4) > 0, .length = length,
                                 .scale = 1};
        check_problem(&(problem){traits, k & 1 ? GA_C128 : GA_C64, fft});
    }
}

static void check_device(ga_traits traits)
{
    seed_random(4);
    for (int64_t length = 2; length <= 10000; length += SANITIZED && length > 200 ? 97 : 1)
        check_length(&traits, length);
    for (int64_t length = 1 << 14; length <= 1 << 27; length *= 2)
        for (int64_t near = length - 1; near <= length + 2; near++)
            check_length(&traits, near);
    for (int k = 0; k < 100; k++)
        check_length(&traits,
                     ga_fft_smooth_length(10000 + random_below((int64_t)1 << (14 + k % 14)), 13));
}

Test(fft_plans, every_length_fits_a_large_gpu)
{
    check_device(DEVICE(GA_STYLE_GPU, 132, 1024, 176));
}

Test(fft_plans, every_length_fits_a_small_gpu)
{
    check_device(DEVICE(GA_STYLE_GPU, 8, 256, 32));
}

Test(fft_plans, every_length_fits_groups_of_32)
{
    check_device(DEVICE(GA_STYLE_GPU, 4, 32, 16));
}

Test(fft_plans, slow_every_length_fits_groups_of_1)
{
    check_device(DEVICE(GA_STYLE_GPU, 1, 1, 16));
}

Test(fft_plans, every_length_fits_a_cpu)
{
    check_device(DEVICE(GA_STYLE_CPU, 2, 4096, 512));
}

Test(fft_plans, double_is_refused_by_name_without_fp64)
{
    ga_traits traits = DEVICE(GA_STYLE_GPU, 8, 256, 32);
    traits.has_fp64 = false;
    silence_errors();
    ga_plan *plan;
    const ga_fft_node fft = {GA_TRANSFORM_FORWARD, .axis = 1, .length = 65537, .scale = 1};
    cr_assert_eq(make_plan(&(problem){&traits, GA_C128, fft}, &plan), GA_ERR_UNSUPPORTED);
    assert_failed(GA_ERR_UNSUPPORTED, "c128, and the device has no fp64");
    check_problem(&(problem){&traits, GA_C64, fft});
}

Test(fft_plans, a_smooth_length_is_the_least_one)
{
    for (int64_t least = 20000, next = 0; least >= 1; least--) {
        next = has_small_primes_only(least) ? least : next;
        if (ga_fft_smooth_length(least, 13) != next)
            cr_assert_fail("from %" PRId64, least);
    }
    cr_assert_eq(ga_fft_smooth_length(1025, 2), 2048);
    cr_assert_eq(ga_fft_smooth_length(1025, 5), 1080);
}
