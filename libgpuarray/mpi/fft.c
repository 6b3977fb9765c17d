#include "base/options.h"
#include "layout/dtype.h"
#include "layout/shape.h"
#include "mpi/operand.h"
#include "mpi/reshape_run.h"
#include "mpi/split.h"

typedef struct transform {
    const char *name;
    ga_array *(*local)(ga_array *out, const ga_array *a, const ga_fft_opts *opts);
    bool is_real, is_inverse;
} transform;

/* Has the core library check the same transform of the whole array, as a recipe, and takes the
 * dtype of its result. */
static ga_status check_whole(ga_reshape_run *run, const transform *kind, const ga_array *a,
                             const ga_axis_list *list)
{
    const ga_reshape_problem *problem = &run->problem;
    const ga_box *from = &problem->from->whole, *to = &problem->to->whole;
    const ga_box *signal = kind->is_inverse ? to : from;
    ga_box spectrum = *signal;
    if (problem->real_axis != GA_NO_AXIS && problem->real_axis < signal->rank)
        spectrum.shape[problem->real_axis] = signal->shape[problem->real_axis] / 2 + 1;
    if (!ga_box_has_shape(kind->is_inverse ? from : to, ga_box_shape(&spectrum)))
        return ga_fail(GA_ERR_SHAPE, "a signal of shape %s has a spectrum of shape %s, not %s",
                       ga_box_text(signal).text, ga_box_text(&spectrum).text,
                       ga_box_text(kind->is_inverse ? from : to).text);

    int64_t axes[GA_MAX_RANK], lengths[GA_MAX_RANK];
    for (int i = 0; i < list->count; i++) {
        axes[i] = list->axes[i];
        lengths[i] = signal->shape[list->axes[i]];
    }
    const ga_array *result =
        kind->local(GA_LAZY, ga_stand_in(a, problem->from),
                    GA_FFT_OPTS(.axes = {axes, list->count}, .n = {lengths, list->count},
                                .norm = run->norm, .engine = run->engine));
    GA_TRY(ga_status_of(result));
    run->output = ga_dtype_of(result);
    run->spectral = ga_dtype_complex(run->output);
    return GA_OK;
}

static ga_status make_plan(ga_collective *call, ga_reshape_run *run, const transform *kind,
                           const ga_array *a, const ga_mpi_fft_opts *opts)
{
    ga_reshape_problem *problem = &run->problem;
    const int rank = problem->from->whole.rank;
    ga_mpi_fft_opts options;
    ga_axis_list axes;
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    GA_TRY(ga_axes_resolve(options.axes, rank, ga_every_axis(rank), &axes));
    problem->axes = axes.set;
    problem->real_axis = kind->is_real && axes.count > 0 ? axes.axes[axes.count - 1] : GA_NO_AXIS;
    problem->is_inverse = kind->is_inverse;
    run->input = ga_dtype_of(a);
    run->norm = options.norm;
    run->engine = options.engine;
    GA_TRY(check_whole(run, kind, a, &axes));
    ga_state_axes(call, "axes", axes.set);
    if (kind->is_real)
        ga_state(call, ", real axis %d", problem->real_axis);
    ga_state(call, ", norm %d", (int)options.norm);

    if (ga_reshape_plan_find(&run->plan, problem))
        return GA_OK;
    return ga_fail(GA_ERR_UNSUPPORTED,
                   "shape %s has no other axis to split while this one is transformed",
                   ga_box_text(&problem->from->whole).text);
}

static ga_status prepare(ga_collective *call, ga_reshape_run *run, const transform *kind,
                         ga_array **out, const ga_mpi_split *to, const ga_array **a,
                         const ga_mpi_split *from, const ga_mpi_fft_opts *opts)
{
    GA_TRY(ga_take_split(call, from, "from"));
    GA_TRY(ga_take_split(call, to, "to"));
    GA_TRY(ga_take_part(call, a, &from->part));
    run->problem = (ga_reshape_problem){.from = &from->distribution, .to = &to->distribution};
    GA_TRY(make_plan(call, run, kind, *a, opts));
    return ga_take_output(call, out, run->output, ga_box_shape(&to->part));
}

static ga_array *transform_parts(const transform *kind, ga_array *out, const ga_mpi_split *to,
                                 const ga_array *a, const ga_mpi_split *from,
                                 const ga_mpi_fft_opts *opts)
{
    GA_ENTER_AS(kind->name);
    ga_collective call;
    if (ga_collective_begin(&call, kind->name, ga_team_of(from, to)) != GA_OK)
        return NULL;
    ga_reshape_run run;
    ga_array *result = out;
    if (ga_all_agree(&call, prepare(&call, &run, kind, &result, to, &a, from, opts)))
        ga_reshape_execute(&call, &run, result, a);
    return ga_collective_return(&call, out, result);
}

#define DEFINE_TRANSFORM(name, ...)                                                       \
    ga_array *name(ga_array *out, const ga_mpi_split *to, const ga_array *a,              \
                   const ga_mpi_split *from, const ga_mpi_fft_opts *opts)                 \
    {                                                                                     \
        return transform_parts(&(transform){#name, __VA_ARGS__}, out, to, a, from, opts); \
    }

DEFINE_TRANSFORM(ga_mpi_fft, .local = ga_fft)
DEFINE_TRANSFORM(ga_mpi_ifft, .local = ga_ifft, .is_inverse = true)
DEFINE_TRANSFORM(ga_mpi_rfft, .local = ga_rfft, .is_real = true)
DEFINE_TRANSFORM(ga_mpi_irfft, .local = ga_irfft, .is_real = true, .is_inverse = true)
