#include "signal/framing.h"

#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/options.h"
#include "layout/shape.h"

static ga_status check_count(int64_t count, const char *name)
{
    if (count >= 0 && count <= GA_MAX_SIZE)
        return GA_OK;
    return ga_fail(count < 0 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                   "`%s` must be from 1 to 2^58, or 0 for its default, not %" PRId64, name, count);
}

static ga_status check_choice(unsigned choice, unsigned last, const char *type)
{
    return choice <= last ? GA_OK : ga_fail(GA_ERR_ARGUMENT, "%d is not a %s", (int)choice, type);
}

static ga_status check_window(const ga_array *window, int64_t length)
{
    GA_TRY(ga_window_check(window));
    if (length != 0 && length != ga_size(window))
        return ga_fail(GA_ERR_SHAPE, "`length` is %" PRId64 ", but the window's is %" PRId64,
                       length, ga_size(window));
    return GA_OK;
}

static ga_status check_options(const ga_spectral_opts *options)
{
    GA_TRY(check_count(options->length, "length"));
    GA_TRY(check_count(options->hop, "hop"));
    GA_TRY(check_count(options->n, "n"));
    GA_TRY(check_choice(options->detrend, GA_DETREND_LINEAR, "ga_detrend"));
    GA_TRY(check_choice(options->scaling, GA_SCALING_NONE, "ga_scaling"));
    GA_TRY(check_choice(options->boundary, GA_BOUNDARY_ODD, "ga_boundary"));
    if (!isfinite(options->rate) || options->rate < 0)
        return ga_fail(GA_ERR_ARGUMENT, "`rate` must be finite and positive, not %g",
                       options->rate);
    return options->window ? check_window(options->window, options->length) : GA_OK;
}

ga_status ga_framing_begin(ga_framing *framing, const ga_array *out, const ga_array *a,
                           const char *what, const ga_spectral_opts *opts,
                           const ga_spectral_opts *defaults)
{
    ga_spectral_opts *options = &framing->options;
    GA_TRY(ga_handle_check(a, what));
    GA_TRY(ga_options_read(options, sizeof *options, opts));
    GA_TRY(check_options(options));
    GA_TRY(ga_rank_check(ga_rank(a) + 1));
    GA_TRY(ga_submit_queue(out, (const ga_array *[]){a, options->window}, 2, &framing->queue));

    framing->precision = ga_dtype_precision(a->view.dtype);
    options->length = options->window ? ga_size(options->window) : options->length;
    options->rate = options->rate == 0 ? 1 : options->rate;
    options->detrend = options->detrend ? options->detrend : defaults->detrend;
    options->scaling = options->scaling ? options->scaling : defaults->scaling;
    options->boundary = options->boundary ? options->boundary : defaults->boundary;
    return GA_OK;
}

ga_status ga_framing_finish(ga_framing *framing)
{
    ga_spectral_opts *options = &framing->options;
    if (options->n < options->length)
        return ga_fail(GA_ERR_SHAPE,
                       "a frame of %" PRId64 " samples does not fit a transform of %" PRId64,
                       options->length, options->n);
    if (options->hop == 0)
        options->hop = ga_divide_up(options->length, 2);
    return GA_OK;
}

ga_array *ga_framing_given_window(const ga_framing *framing)
{
    const ga_spectral_opts *options = &framing->options;
    if (!options->window)
        return ga_hann(GA_NEW, framing->queue, framing->precision, options->length, GA_PERIODIC);
    return ga_in_precision(options->window, framing->queue, framing->precision);
}

/* What brings the given window's peak to 1. The default window needs nothing. */
static ga_array *peak_correction(const ga_framing *framing)
{
    if (!framing->options.window) {
        const ga_operand one = ga_operand_int(1);
        return ga_operand_handle(framing->queue, &one, framing->precision);
    }
    ga_array *heights = ga_abs(GA_LAZY, ga_framing_given_window(framing));
    return ga_reciprocal(GA_LAZY, ga_max(GA_LAZY, heights, GA_ALL_AXES));
}

ga_array *ga_framing_window(const ga_framing *framing)
{
    ga_array *given = ga_framing_given_window(framing);
    return framing->options.window ? ga_multiply(GA_LAZY, given, peak_correction(framing)) : given;
}

ga_array *ga_framing_gain(const ga_framing *framing, const ga_array *window)
{
    if (framing->options.scaling == GA_SCALING_NONE)
        return peak_correction(framing);
    if (framing->options.scaling == GA_SCALING_SPECTRUM)
        return ga_abs(GA_LAZY, ga_sum(GA_LAZY, window, GA_ALL_AXES));
    ga_array *energy = ga_sum(GA_LAZY, ga_square(GA_LAZY, window), GA_ALL_AXES);
    return ga_multiply(GA_LAZY, ga_sqrt(GA_LAZY, energy), sqrt(framing->options.rate));
}
