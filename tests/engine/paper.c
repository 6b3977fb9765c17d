#include "paper.h"

#include <stdarg.h>
#include <stdio.h>

#include "array/ops/elementwise.h"
#include "base/arena.h"
#include "layout/rearrange.h"
#include "layout/slice.h"
#include "recipe/draft.h"

const ga_traits paper_devices[PAPER_DEVICES] = {
    [PAPER_GPU] = {GA_STYLE_GPU, .compute_units = 100, .max_group_size = 1024,
                   .max_parameter_bytes = 4096, .local_bytes = 48 << 10,
                   .max_buffer_bytes = (int64_t)1 << 36, .has_fp64 = true},
    [PAPER_SMALL_GPU] = {GA_STYLE_GPU, .compute_units = 2, .max_group_size = 1,
                         .max_parameter_bytes = 1024, .local_bytes = 32 << 10,
                         .max_buffer_bytes = (int64_t)1 << 36},
    [PAPER_CPU] = {GA_STYLE_CPU, .compute_units = 8, .max_group_size = 4096,
                   .max_parameter_bytes = 1024, .local_bytes = 512 << 10,
                   .max_buffer_bytes = (int64_t)1 << 36, .has_fp64 = true},
};

static ga_arena arena;

static void *lasting(size_t size)
{
    void *memory = ga_arena_allocate(&arena, 1, size);
    if (!memory)
        cr_assert_fail("%s", ga_last_error());
    return memory;
}

static ga_view *copy_of(const ga_view *a)
{
    return memcpy(lasting(sizeof *a), a, sizeof *a);
}

const ga_view *paper_array(ga_dtype dtype, ga_ints shape)
{
    ga_view *a = copy_of(&(ga_view){GA_SOURCE_BUFFER, dtype, .buffer = lasting(1)});
    ga_layout_contiguous(&a->layout, shape.n, shape.v);
    return a;
}

const ga_view *paper_number(double value, const ga_view *like)
{
    ga_view *number = lasting(sizeof *number);
    ga_view_filled(number, like->dtype, ga_value_real(value), &like->layout);
    return number;
}

const ga_view *paper_slice(const ga_view *a, const char *format, ...)
{
    char text[128];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);

    ga_subscript subscript;
    ga_view *view = copy_of(a);
    assert_ok(ga_subscript_parse(text, &subscript));
    assert_ok(ga_layout_slice(&view->layout, ga_subscript_ranges(&subscript), GA_BOUNDS_REFUSE));
    return view;
}

const ga_view *paper_permute(const ga_view *a, ga_ints axes)
{
    ga_view *view = copy_of(a);
    assert_ok(ga_layout_permute(&view->layout, axes));
    return view;
}

const ga_view *paper_broadcast(const ga_view *a, const ga_view *like)
{
    ga_view *view = copy_of(a);
    assert_ok(ga_layout_broadcast(&view->layout, like->layout.rank, like->layout.shape));
    return view;
}

const ga_view *paper_add(const ga_view *a, const ga_view *b)
{
    ga_map_draft *draft = lasting(sizeof *draft);
    draft->inputs[0] = *a;
    draft->inputs[1] = *b;
    assert_ok(ga_draft_map(draft, ga_op_of(GA_OP_ADD), NULL));
    return &draft->result;
}

static const ga_view *node_like(ga_node draft, const ga_layout *like)
{
    ga_node *node = memcpy(lasting(sizeof draft), &draft, sizeof draft);
    node->dtype = node->inputs[0].dtype;
    node->rank = like->rank;
    memcpy(node->shape, like->shape, sizeof node->shape);
    ga_view *result = lasting(sizeof *result);
    ga_view_of_node(result, node);
    return result;
}

const ga_view *paper_concat(const ga_view *a, const ga_view *b, int axis)
{
    ga_view *inputs = lasting(2 * sizeof *inputs);
    inputs[0] = *a;
    inputs[1] = *b;
    ga_layout joined = a->layout;
    joined.shape[axis] += b->layout.shape[axis];
    return node_like(
        (ga_node){.kind = GA_NODE_CONCAT, .input_count = 2, .inputs = inputs, .concat_axis = axis},
        &joined);
}

static const ga_view *total(ga_node_kind kind, const ga_view *a, int axis, int64_t extent)
{
    const ga_reduce_node sum = {GA_REDUCER_SUM, GA_AXIS_BIT(axis), a->dtype, 0};
    ga_layout result = a->layout;
    result.shape[axis] = extent;
    return node_like((ga_node){.kind = kind, .input_count = 1, .inputs = a, .reduce = sum},
                     &result);
}

const ga_view *paper_sum(const ga_view *a, int axis)
{
    return total(GA_NODE_REDUCE, a, axis, 1);
}

const ga_view *paper_scan(const ga_view *a, int axis)
{
    return total(GA_NODE_SCAN, a, axis, a->layout.shape[axis]);
}

const ga_view *paper_fft(const ga_view *a, int axis, int64_t length)
{
    const ga_fft_node fft = {GA_TRANSFORM_FORWARD, axis, length, .scale = 1};
    ga_layout result = a->layout;
    result.shape[axis] = length;
    return node_like((ga_node){.kind = GA_NODE_FFT, .input_count = 1, .inputs = a, .fft = fft},
                     &result);
}

const ga_plan *paper_plan(const ga_traits *device, const ga_view *out, const ga_view *value)
{
    out = out ? out : paper_array(value->dtype, ga_layout_shape(&value->layout));
    const ga_job *job = GA_JOB(out, value);
    ga_bindings bindings;
    ga_plan **plan = lasting(sizeof(ga_plan *));
    assert_ok(ga_bind(&bindings, job, "", 0));
    const ga_status status = ga_make_plan(device, job, &bindings, plan);
    ga_bindings_free(&bindings);
    return status == GA_OK ? *plan : NULL;
}

bool paper_shares_plan(const ga_job *first, const ga_job *second)
{
    ga_bindings a, b;
    assert_ok(ga_bind(&a, first, "", 0));
    assert_ok(ga_bind(&b, second, "", 0));
    const bool same =
        a.key.length == b.key.length && memcmp(a.key.bytes, b.key.bytes, a.key.length) == 0;
    ga_bindings_free(&a);
    ga_bindings_free(&b);
    return same;
}

void assert_plan_at(const char *file, int line, const ga_plan *plan, const char *kernels,
                    int temporaries)
{
    cr_assert_not_null(plan, "%s:%d: %s", file, line, ga_last_error());
    ga_text entries = {0}, whole = {0};
    for (int k = 0; k < plan->step_count; k++)
        ga_text_format(&entries, "%s%s", k ? " " : "", plan->steps[k].kernel->entry);
    ga_plan_describe(plan, &whole);
    cr_expect(strcmp(entries.bytes ? entries.bytes : "", kernels) == 0 &&
                  plan->temporary_count == temporaries,
              "%s:%d: wanted \"%s\" with %d temporaries, but the plan has %d:\n%s", file, line,
              kernels, temporaries, plan->temporary_count, whole.bytes ? whole.bytes : "");
    ga_text_free(&entries);
    ga_text_free(&whole);
}
