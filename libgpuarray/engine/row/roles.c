/* Which of a stage's axes run along its rows, and whether its cores agree on that. */
#include "base/integer.h"
#include "engine/row/program.h"

static const char other_axis[] = "it runs along other axes than the work that reads it";

/* A sweep's user phase moves along both the digit and the elements, and lies along the latter. */
static ga_stage_axes domain_among(const ga_stage *stage, ga_stage_axes axes)
{
    const ga_stage_axes elements = axes & ga_stage_axes_with(stage, GA_ROLE_ELEMENT);
    return elements ? elements : axes & ga_stage_axes_with(stage, GA_ROLE_POINT);
}

ga_stage_axes ga_store_domain(const ga_stage *stage, const ga_store *store)
{
    return domain_among(stage,
                        ga_stream_axes(stage, store->stream) | ga_value_axes(stage, store->value));
}

ga_stage_axes ga_core_domain(const ga_stage *stage, const ga_core *core)
{
    return domain_among(stage, core->outer | core->inputs);
}

bool ga_stage_is_plane(const ga_stage *stage)
{
    bool is_plane = false;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        is_plane |= ga_axis_count(ga_core_domain(stage, core)) > 1;
    for (int k = 0; k < stage->store_count; k++)
        is_plane |= ga_axis_count(ga_store_domain(stage, &stage->stores[k])) > 1;
    return is_plane;
}

bool ga_stream_is_strided(const ga_stage *stage, int stream, int axis, int line_axis)
{
    if (stream != GA_NONE && axis != GA_NONE && stage->roles[axis] == GA_ROLE_ELEMENT)
        axis = ga_digit_axis(stage, stream);
    if (stream == GA_NONE || axis == GA_NONE)
        return false;
    const int64_t *strides = stage->streams[stream].strides;
    for (int other = 0; other < stage->rank; other++) {
        const bool counts_lines =
            line_axis == GA_NONE ? stage->roles[other] == GA_ROLE_KEPT : other == line_axis;
        if (counts_lines && stage->shape[other] > 1 && strides[other] &&
            ga_magnitude(strides[other]) < ga_magnitude(strides[axis]))
            return true;
    }
    return false;
}

bool ga_has_strided_end(const ga_stage *stage, const ga_core *fft)
{
    const ga_streams loads = ga_stage_streams_of(stage, GA_NONE, ga_core_operand(stage, fft, 0));
    return ga_stream_is_strided(stage, ga_stage_main_stream(stage, loads),
                                ga_first_axis(fft->inputs), GA_NONE) ||
           ga_stream_is_strided(stage, ga_stage_out(stage),
                                ga_first_axis(ga_store_domain(stage, stage->stores)), GA_NONE);
}

static uint64_t cores_in_operand(const ga_stage *stage, const ga_core *core)
{
    return ga_stage_cores_behind(stage, ga_core_operand(stage, core, 0));
}

/* An axis runs along the rows if a transform, a scan or a shuffle does, or if a core's result or a
 * store is the same all along it. */
static ga_stage_axes find_line_axes(const ga_stage *stage, ga_stage_axes stored)
{
    ga_stage_axes axes = 0;
    for (int k = 0; k < stage->store_count; k++)
        axes |= stored & ~ga_stream_axes(stage, stage->stores[k].stream);
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++) {
        axes |= stored & ~core->outer;
        if (core->kind != GA_DO_REDUCE) {
            axes |= core->inputs | core->outputs;
            continue;
        }
        const uint64_t behind = cores_in_operand(stage, core);
        for (int k = 0; k < stage->core_count; k++)
            axes |= behind & GA_BIT(k) ? core->inputs & ~stage->cores[k].outer : 0;
    }
    return axes;
}

/* Whether a value changes along no axis of the rows but those of its consumer. */
static bool lies_in(const ga_stage *stage, int value, ga_stage_axes domain)
{
    return !(ga_value_axes(stage, value) & ga_line_axes(stage) & ~domain);
}

static const char *check_serial(const ga_stage *stage, const ga_core *core)
{
    if (ga_axis_count(core->inputs) > 1 || core->length > GA_MAX_SERIAL_TERMS ||
        core->inputs & ~ga_stage_axes_with(stage, GA_ROLE_SERIAL))
        return "a reduction across the rows of other work has over 32 terms, or several axes";
    return NULL;
}

/* All of a stage's folds are over the same axes, and only its stores may use their results. */
static const char *check_folds(const ga_stage *stage, uint64_t folds)
{
    const ga_core *first = &stage->cores[__builtin_ctzll(folds)];
    const ga_stage_axes folded = ga_stage_axes_with(stage, GA_ROLE_REDUCED);
    bool agree = (first->inputs & ~ga_line_axes(stage)) == folded && first->length > 0;
    for (int k = 0; k < stage->core_count; k++) {
        const ga_core *core = &stage->cores[k];
        for (int operand = 0; operand < stage->instructions[core->value].operand_count; operand++)
            agree &= !(ga_stage_cores_behind(stage, ga_core_operand(stage, core, operand)) & folds);
        if (folds & GA_BIT(k))
            agree &= core->inputs == first->inputs && core->outer == first->outer;
    }
    for (const ga_store *store = stage->stores; store < stage->stores + stage->store_count; store++)
        agree &= !(ga_stage_cores_behind(stage, store->value) & ~folds) &&
                 ga_stream_axes(stage, store->stream) == first->outer;
    return agree ? NULL : "a reduction over rows must be the last core of its kernel";
}

/* Every core must work on whole rows. In a plane a transform or a shuffle works on each line. */
static bool spans_row(const ga_stage *stage, const ga_core *core, bool is_fold, int dimensions)
{
    const ga_stage_axes lines = ga_line_axes(stage), domain = ga_core_domain(stage, core);
    const int outer = ga_axis_count(core->outer & lines);
    if (core->kind == GA_DO_SHUFFLE)
        return outer == dimensions - 1 && ga_axis_count(core->outputs) <= 1 &&
               (core->outputs || dimensions == 1);
    if (!lies_in(stage, ga_core_operand(stage, core, 0), domain))
        return false;
    if (is_fold || ga_core_is_serial(stage, core))
        return ga_axis_count(domain) == dimensions || domain == 0;
    return ga_axis_count(domain) == dimensions && core->length > 0 &&
           (core->kind == GA_DO_FFT || outer == 0);
}

static const char *check_cores(const ga_stage *stage)
{
    const ga_stage_axes kept = ga_stage_axes_with(stage, GA_ROLE_KEPT);
    const ga_stage_axes folded = ga_stage_axes_with(stage, GA_ROLE_REDUCED);
    const int dimensions = ga_stage_is_plane(stage) ? 2 : 1;
    uint64_t folds = 0;
    for (int k = 0; k < stage->core_count; k++) {
        const ga_core *core = &stage->cores[k];
        const bool is_fold = core->inputs & folded;
        folds |= is_fold ? GA_BIT(k) : 0;
        if ((core->outer & ~ga_line_axes(stage)) != (is_fold ? kept : kept | folded))
            return "it would be computed again for each row";
        if (!spans_row(stage, core, is_fold, dimensions))
            return other_axis;
        if (ga_core_is_serial(stage, core) && check_serial(stage, core))
            return check_serial(stage, core);
    }
    for (int k = 0; k < stage->store_count; k++) {
        const ga_stage_axes domain = ga_store_domain(stage, &stage->stores[k]);
        if (domain && ga_axis_count(domain) != dimensions)
            return other_axis;
    }
    return folds ? check_folds(stage, folds) : NULL;
}

const char *ga_find_rows(ga_stage *stage)
{
    ga_stage_merge_reduced_axes(stage);
    ga_stage_axes stored = 0, outer = 0, reduced = 0;
    for (int k = 0; k < stage->store_count; k++)
        stored |= ga_stream_axes(stage, stage->stores[k].stream);
    ga_stage_axes lines = find_line_axes(stage, stored);
    if (!lines || stage->core_count == 0)
        return "a reduction over other axes comes after it or beside it";
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        outer |= core->outer;

    /* A reduction that nothing broadcasts has a row of its own, unless each element has one. */
    const ga_stage_axes folded = outer & ~stored & ~lines;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++) {
        reduced |= core->inputs;
        if (!(core->inputs & folded) && !(core->outer & lines))
            lines |= core->inputs;
    }
    ga_stage_set_roles(stage, reduced, GA_ROLE_SERIAL);
    ga_stage_set_roles(stage, stored, GA_ROLE_KEPT);
    ga_stage_set_roles(stage, folded, GA_ROLE_REDUCED);
    ga_stage_set_roles(stage, lines, GA_ROLE_POINT);
    return check_cores(stage);
}
