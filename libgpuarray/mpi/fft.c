#include "base/options.h"
#include "layout/dtype.h"
#include "layout/shape.h"
#include "mpi/journey.h"
#include "mpi/operand.h"
#include "mpi/split.h"

GA_ASSERT_ENDS_WITH(ga_mpi_fft_opts, engine);

typedef struct transform {
    const char *name;
    ga_array *(*local)(ga_array *out, const ga_array *a, const ga_fft_opts *opts);
    bool is_real, is_inverse;
} transform;

/* The core judges the same transform of the whole array, and gives its dtype. */
static ga_status check_whole(ga_journey *journey, const transform *kind, const ga_array *a,
                             const ga_axis_list *list)
{
    const ga_errand *errand = &journey->errand;
    const ga_box *from = &errand->from->whole, *to = &errand->to->whole;
    const ga_box *signal = kind->is_inverse ? to : from;
    ga_box spectrum = *signal;
    if (errand->real_axis != GA_NO_AXIS && errand->real_axis < signal->rank)
        spectrum.shape[errand->real_axis] = signal->shape[errand->real_axis] / 2 + 1;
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
        kind->local(GA_LAZY, ga_stand_in(a, errand->from),
                    GA_FFT_OPTS(.axes = {axes, list->count}, .n = {lengths, list->count},
                                .norm = journey->norm, .engine = journey->engine));
    GA_TRY(ga_status_of(result));
    journey->output = ga_dtype_of(result);
    journey->spectral = ga_dtype_complex(journey->output);
    return GA_OK;
}

static ga_status plan(ga_collective *call, ga_journey *journey, const transform *kind,
                      const ga_array *a, const ga_mpi_fft_opts *opts)
{
    ga_errand *errand = &journey->errand;
    const int rank = errand->from->whole.rank;
    ga_mpi_fft_opts options;
    ga_axis_list axes;
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    GA_TRY(ga_axes_resolve(options.axes, rank, ga_every_axis(rank), &axes));
    errand->axes = axes.set;
    errand->real_axis = kind->is_real && axes.count > 0 ? axes.axes[axes.count - 1] : GA_NO_AXIS;
    errand->is_inverse = kind->is_inverse;
    journey->input = ga_dtype_of(a);
    journey->norm = options.norm;
    journey->engine = options.engine;
    GA_TRY(check_whole(journey, kind, a, &axes));
    ga_state_axes(call, "axes", axes.set);
    if (kind->is_real)
        ga_state(call, ", real axis %d", errand->real_axis);
    ga_state(call, ", norm %d", (int)options.norm);

    if (ga_itinerary_find(&journey->itinerary, errand))
        return GA_OK;
    return ga_fail(GA_ERR_UNSUPPORTED,
                   "shape %s has no other axis to split while this one is transformed",
                   ga_box_text(&errand->from->whole).text);
}

static ga_status prepare(ga_collective *call, ga_journey *journey, const transform *kind,
                         ga_array **out, const ga_mpi_split *to, const ga_array **a,
                         const ga_mpi_split *from, const ga_mpi_fft_opts *opts)
{
    GA_TRY(ga_take_split(call, from, "from"));
    GA_TRY(ga_take_split(call, to, "to"));
    GA_TRY(ga_take_part(call, a, &from->part));
    journey->errand = (ga_errand){.from = &from->distribution, .to = &to->distribution};
    GA_TRY(plan(call, journey, kind, *a, opts));
    return ga_take_output(call, out, journey->output, ga_box_shape(&to->part));
}

static ga_array *transform_parts(const transform *kind, ga_array *out, const ga_mpi_split *to,
                                 const ga_array *a, const ga_mpi_split *from,
                                 const ga_mpi_fft_opts *opts)
{
    GA_ENTER_AS(kind->name);
    ga_collective call;
    if (ga_collective_begin(&call, kind->name, ga_team_of(from, to)) != GA_OK)
        return NULL;
    ga_journey journey;
    ga_array *result = out;
    if (ga_all_agree(&call, prepare(&call, &journey, kind, &result, to, &a, from, opts)))
        ga_journey_run(&call, &journey, result, a);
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
