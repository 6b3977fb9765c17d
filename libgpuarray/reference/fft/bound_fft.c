/* A transform keeps the norm of its input's error, but for its scale. The question is where that
 * error goes.
 *
 * - Noise spreads evenly, unless it follows the signal. Half of it is given to each case.
 * - A periodic error gathers into spurs. It comes with a periodic signal, whose result has a peak,
 *   so a spur is in proportion to the peak. It may lie in any bin.
 * - A shared error may all go to one bin.
 *
 * For example, 4096 random points in float get a bound of 30 epsilons of their spectrum's RMS. A
 * pure tone gets 2 epsilons of its peak in every bin, which is 130 of the RMS. */
#include "reference/fft/bound_fft.h"

/* A transform's own spurs, in epsilons of its peak. The tested devices reach about 0.6. */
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

bool ga_bound_row(const ga_node *node, ga_direction_taken before, const ga_row_norms *norms,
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

    /* The transform that undoes another spreads out what that one has gathered. */
    const bool spreads = before != GA_NO_TRANSFORM && before != ga_direction_of(&node->fft);
    const long double spread = spreads ? 1.5L * sqrtl(length) * norms->greatest_shared : 0;
    const long double gathered = spreads ? 0 : sqrtl(length * norms->shared_squares);

    /* The errors of the twiddles are the same in every transform, so a part adds up in full. */
    const long double floor =
        sqrtl(inherited * inherited + own * own + spurs * spurs + spread * spread) + own / 4;
    const long double flushed = (1 + length * scale) * precision->least_kept;
    *bound = (ga_row_bound){
        .floor = scale * floor + flushed,
        .proportion = rms > 0 ? sqrtl(norms->error_squares / 2) / rms : 0,
        .bias = scale * GA_BIAS * norms->rounding_sum,
        .shared = scale * gathered,
    };
    return norms->sizes * fmaxl(scale, 1) + bound->floor + bound->shared <= precision->greatest;
}
