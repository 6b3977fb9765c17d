/* A transform keeps the norm of its input's error, but for its scale. The question is where that
 * error goes.
 *
 * - Noise spreads evenly, unless it follows the signal. Half of it is given to each case.
 * - A periodic error gathers into spurs. It comes with a periodic signal, whose result has a peak,
 *   so a spur is in proportion to the peak. It may lie in any bin.
 * - A shared error may all go to one bin, which is bin 0 if it is a constant.
 *
 * For example, 4096 random points in float get a bound of 30 epsilons of their spectrum's RMS. A
 * pure tone gets 2 epsilons of its peak in every bin, which is 130 of the RMS. */
#include "reference/fft/bound_fft.h"

/* A transform's own spurs, in epsilons of its peak. The tested devices reach a quarter of it. */
enum { SPUR_EPSILONS = 2 };

static bool needs_bluestein(int64_t length)
{
    for (int prime = 2; prime <= 13; prime++)
        while (length % prime == 0)
            length /= prime;
    return length > 1;
}

/* In epsilons of the result's RMS. */
static long double own_noise(int64_t length)
{
    return (needs_bluestein(length) ? 2 : 1) * (8 + log2((double)length));
}

/* Sets the shared bounds, unscaled. Gives the noise that takes their place, if any does. */
static long double place_shared(const ga_fft_node *fft, ga_sharing input, const ga_row_norms *norms,
                                ga_row_bound *bound)
{
    const long double length = (long double)fft->length, sum = norms->shared_sum;
    const long double gathered = sqrtl(length * norms->shared_squares);
    const bool is_even = length * norms->max_shared <= 1.001L * sum;
    if (input.offset_axes & GA_AXIS_BIT(fft->axis) && is_even &&
        fft->transform != GA_TRANSFORM_REAL_INVERSE) {
        bound->shared_in_bin_0 = sum;
        bound->has_gathered = true;
        return 0;
    }
    /* The transform that undoes another spreads out what that one has gathered. */
    if (input.transform != GA_NO_TRANSFORM && input.transform != ga_direction_of(fft))
        return 1.5L * sqrtl(length) * norms->max_shared;

    /* A few uncertain elements leave a small error in every bin, and a later transform gathers it.
     */
    bound->has_gathered = gathered <= 8 * sum;
    bound->shared = bound->shared_in_bin_0 = bound->has_gathered ? gathered : sum;
    return 0;
}

/* The butterflies' partial sums are means of results. Bluestein's are not. */
static bool may_overflow(const ga_node *node, const ga_row_norms *norms, const ga_row_bound *bound)
{
    const long double most = needs_bluestein(node->fft.length)
                                 ? norms->sizes
                                 : fminl(norms->sizes, 8 * sqrtl(norms->peak_square));
    const long double reach =
        most * fmax(fabs(node->fft.scale), 1) + bound->floor + bound->shared_in_bin_0;
    return !isfinite(norms->sizes) || !(reach <= ga_precision_of(node->dtype)->greatest);
}

bool ga_bound_row(const ga_node *node, ga_sharing input, const ga_row_norms *norms,
                  ga_row_bound *bound)
{
    const ga_precision *precision = ga_precision_of(node->dtype);
    const long double length = (long double)node->fft.length, scale = fabs(node->fft.scale);
    const long double rms = sqrtl(norms->squares), peak = sqrtl(norms->peak_square);

    /* An error that the signal does not show, as in the pass band of a filter, returns to its place
     * two transforms later. */
    const long double even_part = rms > 0 ? 0.5L : 1;
    const long double inherited =
        sqrtl(fmaxl(even_part * norms->error_squares, length * norms->outlier_square / 4));
    const long double own = own_noise(node->fft.length) * precision->epsilon * rms;
    const long double spurs =
        SPUR_EPSILONS * precision->epsilon * peak +
        (rms > 0 ? fminl(sqrtl(norms->rounding_squares) / rms * peak / 2, norms->rounding_sum)
                 : norms->rounding_sum);

    const long double spread = place_shared(&node->fft, input, norms, bound);

    /* The errors of the twiddles are the same in every transform, so a part adds up in full. */
    const long double floor =
        sqrtl(inherited * inherited + own * own + spurs * spurs + spread * spread) + own / 4;
    const long double flushed = (1 + length * scale) * precision->least_kept;
    bound->floor = scale * floor + flushed;
    bound->proportion = rms > 0 ? sqrtl(norms->error_squares / 2) / rms : 0;
    bound->bias = scale * GA_BIAS * norms->rounding_sum;
    bound->shared *= scale;
    bound->shared_in_bin_0 *= scale;
    return !may_overflow(node, norms, bound);
}
