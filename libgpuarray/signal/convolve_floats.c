/* A short filter is applied directly. Otherwise a convolution is a crop of a circular one that is
 * long enough for nothing to wrap into the crop, and a signal that is much longer than its filter
 * is cut into overlapping blocks first. */
#include <gpuarray/gpuarray.h>

#include "base/integer.h"
#include "signal/convolution.h"
#include "signal/filter.h"

enum {
    MOST_DIRECT_TAPS = 64,   /* on one axis, and */
    MOST_DIRECT_PATCH = 256, /* on several */
    SHORTEST_BLOCK = 1024,
    LONGEST_FUSED_BLOCK =
        8192, /* in points; longer ones may not fit a work-group, or a CPU's cache */
};

static ga_array *spectrum_of(const ga_array *a, const ga_fft_opts *over, bool real)
{
    return (real ? ga_rfft : ga_fft)(GA_LAZY, a, over);
}

/* The circular convolution with a filter that has this spectrum. */
static ga_array *circular(const ga_array *a, const ga_array *response, const ga_fft_opts *over,
                          bool real)
{
    ga_array *product = ga_multiply(GA_LAZY, spectrum_of(a, over, real), response);
    return (real ? ga_irfft : ga_ifft)(GA_LAZY, product, over);
}

static ga_array *convolve_whole(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    const int count = plan->transformed_count;
    if (count == 0)
        return ga_multiply(GA_LAZY, a, b);

    int64_t lengths[GA_MAX_RANK];
    for (int k = 0; k < count; k++) {
        const int axis = (int)plan->transformed[k];
        const int64_t full = ga_extent(a, axis) + ga_extent(b, axis) - 1;

        /* No crop loses more at its beginning than at its end, so this much holds it. */
        lengths[k] = ga_next_fast_len(full - plan->kept[axis].first, k == count - 1 && plan->real);
        if (lengths[k] < 0)
            return NULL;
    }
    const ga_fft_opts *over =
        GA_FFT_OPTS(.axes = {plan->transformed, count}, .n = {lengths, count});
    ga_array *result = circular(a, spectrum_of(b, over, plan->real), over, plan->real);
    for (int k = 0; k < count; k++) {
        const int axis = (int)plan->transformed[k];
        result = ga_narrowed(result, axis, plan->kept[axis].first, plan->kept[axis].count);
    }
    return result;
}

/* ---- Overlap-save ---- */

/* A filter spoils a quarter of a block at most, or a half where that keeps the block fused. Real
 * samples take half as many points. */
static int64_t block_length(int64_t taps, bool real)
{
    const int64_t ample = ga_larger(ga_pow2_above(4 * taps), SHORTEST_BLOCK);
    const bool halves = ample == 2 * (int64_t)LONGEST_FUSED_BLOCK ||
                        (real && ample == 4 * (int64_t)LONGEST_FUSED_BLOCK);
    return halves ? ample / 2 : ample;
}

/* Outputs to take from each block so that none is partial, giving up a few; or 0. */
static int64_t dividing_step(int64_t outputs, int64_t unspoilt, int64_t most_given_up)
{
    for (int64_t step = ga_lesser(outputs, unspoilt);
         step >= ga_lesser(outputs, unspoilt - most_given_up); step--)
        if (outputs % step == 0)
            return step;
    return 0;
}

/* The signal from `start` to `end`, with zeros where that is outside it. */
static ga_array *stretch(const ga_array *signal, int axis, int64_t start, int64_t end)
{
    const int64_t from = ga_larger(start, 0), to = ga_lesser(end, ga_extent(signal, axis));
    return ga_axis_padded(ga_narrowed(signal, axis, from, to - from), axis, from - start, end - to,
                          GA_PAD_CONSTANT);
}

typedef struct blocking {
    const ga_array *signal; /* all that the outputs need, which is `spoilt` more than they are */
    const ga_array *response;
    const ga_fft_opts *over;
    int axis;
    int64_t spoilt; /* outputs that wrap round, at the beginning of each block */
    bool real;
} blocking;

/* A crop that is a whole number of steps. */
static ga_array *filter_blocks(const blocking *job, ga_crop part, int64_t step)
{
    const int axis = job->axis, last = ga_rank(job->signal);
    ga_array *needed = ga_narrowed(job->signal, axis, part.first, job->spoilt + part.count);
    ga_array *blocks = ga_windows(needed, axis, job->spoilt + step, step);
    ga_array *filtered = circular(blocks, job->response, job->over, job->real);
    ga_array *saved = ga_narrowed(filtered, last, job->spoilt, step);
    return ga_axes_merged(ga_axis_moved(saved, last, axis + 1), axis);
}

/* Some blocks give two outputs more than the rest. Both kinds are then aligned alike, and neither
 * fills its transform, so their two launches have one kernel. */
static ga_array *filter_in_two_steps(const blocking *job, int64_t outputs, int64_t unspoilt)
{
    const int64_t odd = outputs % 2, most = unspoilt - 1 - (unspoilt - 1 + odd) % 2;
    const int64_t blocks = ga_divide_up(outputs, most) | odd;
    const int64_t least = outputs / blocks, step = least - (least + odd) % 2;
    const int64_t longer = (outputs - blocks * step) / 2;
    const ga_crop head = {0, longer * (step + 2)}, tail = {head.count, outputs - head.count};
    if (longer == 0)
        return filter_blocks(job, tail, step);
    return ga_concat(GA_LAZY,
                     GA_ARGS(filter_blocks(job, head, step + 2), filter_blocks(job, tail, step)),
                     job->axis);
}

/* Only blocks of one step can be stored straight from their transforms by one launch. Up to one
 * part in `thrift` of each block is given up for that. */
static ga_array *overlap_save(const ga_array *signal, const ga_array *response, int axis,
                              int64_t taps, ga_crop kept, int thrift, bool real)
{
    const int64_t length = block_length(taps, real), unspoilt = length - taps + 1;
    const ga_array *needed = stretch(signal, axis, kept.first - taps + 1, kept.first + kept.count);
    if (!needed)
        return NULL;
    const blocking job = {needed, response, GA_FFT_OPTS(.n = GA_INTS(length)),
                          axis,   taps - 1, real};
    const int64_t step =
        dividing_step(kept.count, unspoilt, ga_lesser(unspoilt, LONGEST_FUSED_BLOCK) / thrift);
    return step ? filter_blocks(&job, (ga_crop){0, kept.count}, step)
                : filter_in_two_steps(&job, kept.count, unspoilt);
}

ga_array *ga_block_response(const ga_array *filter, int axis, bool real)
{
    const int64_t taps = ga_extent(filter, axis);
    return spectrum_of(ga_windows(filter, axis, taps, 1),
                       GA_FFT_OPTS(.n = GA_INTS(block_length(taps, real))), real);
}

/* A stream's blocks are small, so there a launch costs more than half of the transforms. */
ga_array *ga_convolve_valid_blocks(const ga_array *signal, const ga_array *response, int axis,
                                   int64_t taps, bool real)
{
    if (!signal || !response)
        return NULL;
    const ga_crop valid = {taps - 1, ga_extent(signal, axis) - taps + 1};
    return overlap_save(signal, response, axis, taps, valid, 2, real);
}

/* ---- Direct sums ---- */

static int64_t count_taps(const ga_array *filter, const ga_convolution *plan)
{
    int64_t taps = 1;
    for (int k = 0; k < plan->transformed_count; k++)
        taps *= ga_extent(filter, (int)plan->transformed[k]);
    return taps;
}

static bool is_short(const ga_array *filter, const ga_convolution *plan)
{
    return count_taps(filter, plan) <=
           (plan->transformed_count == 1 ? MOST_DIRECT_TAPS : MOST_DIRECT_PATCH);
}

static ga_array *convolve_directly(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    ga_fir_node how = {.up = 1, .down = 1};
    int64_t counts[GA_MAX_FIR_AXES];
    for (int k = 0; k < plan->transformed_count; k++) {
        how.axes |= GA_AXIS_BIT(plan->transformed[k]);
        how.offsets[k] = plan->kept[plan->transformed[k]].first;
        counts[k] = plan->kept[plan->transformed[k]].count;
    }
    const bool swaps = !is_short(b, plan) && count_taps(a, plan) < count_taps(b, plan);
    return ga_fir(swaps ? b : a, swaps ? a : b, how, counts);
}

/* ---- Choosing ---- */

ga_array *ga_convolve_floats(const ga_array *a, const ga_array *b, const ga_convolution *plan)
{
    if (!a || !b)
        return NULL;
    const bool can_be_direct =
        plan->transformed_count > 0 && plan->transformed_count <= GA_MAX_FIR_AXES;
    if (can_be_direct &&
        (plan->method == GA_CONVOLVE_DIRECT ||
         (plan->method == GA_CONVOLVE_AUTO && (is_short(a, plan) || is_short(b, plan)))))
        return convolve_directly(a, b, plan);
    if (plan->transformed_count != 1 || ga_rank(a) == GA_MAX_RANK)
        return convolve_whole(a, b, plan);
    const int axis = (int)plan->transformed[0];
    const bool a_longer = ga_extent(a, axis) >= ga_extent(b, axis);
    const ga_array *signal = a_longer ? a : b, *filter = a_longer ? b : a;
    if (plan->kept[axis].count <= 2 * block_length(ga_extent(filter, axis), plan->real))
        return convolve_whole(a, b, plan);
    return overlap_save(signal, ga_block_response(filter, axis, plan->real), axis,
                        ga_extent(filter, axis), plan->kept[axis], 16, plan->real);
}
