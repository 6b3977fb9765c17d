#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/fft/method.h"
#include "layout/shape.h"
#include "signal/common.h"

enum { GREATEST_FAST_PRIME = 7 };

static ga_status check_least(int64_t least)
{
    if (least >= 0 && least <= GA_MAX_SIZE)
        return GA_OK;
    return ga_fail(least < 0 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                   "the length must be from 0 to 2^58, not %" PRId64, least);
}

int64_t ga_next_fast_len(int64_t least, bool real)
{
    GA_ENTER();
    if (check_least(least) != GA_OK)
        return -1;
    const int64_t unit = real ? 2 : 1;
    return unit * ga_fft_smooth_length(ga_divide_up(least, unit), GREATEST_FAST_PRIME);
}

int64_t ga_next_pow2(int64_t least)
{
    GA_ENTER();
    return check_least(least) == GA_OK ? ga_pow2_above(least) : -1;
}

static ga_array *roll_by_halves(ga_array *out, const ga_array *a, ga_ints axes, int direction)
{
    ga_axis_list list;
    if (ga_handle_check(a, "a") != GA_OK ||
        ga_axes_resolve(axes, ga_rank(a), ga_every_axis(ga_rank(a)), &list) != GA_OK)
        return NULL;
    int64_t shifts[GA_MAX_RANK] = {0};
    for (int k = 0; k < list.count; k++)
        shifts[list.axes[k]] = direction * (ga_extent(a, list.axes[k]) / 2);
    return ga_roll(out, a, (ga_ints){shifts, ga_rank(a)}, GA_ALL_AXES);
}

ga_array *ga_fftshift(ga_array *out, const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    return roll_by_halves(out, a, axes, 1);
}

ga_array *ga_ifftshift(ga_array *out, const ga_array *a, ga_ints axes)
{
    GA_ENTER();
    return roll_by_halves(out, a, axes, -1);
}

static ga_array *frequencies(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length,
                             double spacing, bool one_sided)
{
    if (ga_real_sequence_check(q, &dtype, length) != GA_OK)
        return NULL;
    if (length == 0)
        return ga_fail_null(GA_ERR_SHAPE, "a transform of length 0 has no frequencies");
    if (!isfinite(spacing) || spacing == 0)
        return ga_fail_null(GA_ERR_ARGUMENT, "the spacing must be finite and not 0, but is %g",
                            spacing);

    const ga_scope scope = GA_LOCAL_SCOPE();
    ga_array *k = ga_counting(q, 0, one_sided ? length / 2 + 1 : length, 0);
    if (!one_sided)
        k = ga_where(GA_LAZY, ga_less(GA_LAZY, k, (length + 1) / 2), k,
                     ga_subtract(GA_LAZY, k, length));
    ga_array *cycles = ga_multiply(GA_LAZY, ga_astype(GA_LAZY, k, ga_dtype_precision(dtype)),
                                   1 / ((double)length * spacing));
    return ga_compose_end(scope, out, ga_astype(GA_LAZY, cycles, dtype));
}

ga_array *ga_fftfreq(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length, double spacing)
{
    GA_ENTER();
    return frequencies(out, q, dtype, length, spacing, false);
}

ga_array *ga_rfftfreq(ga_array *out, ga_queue *q, ga_dtype dtype, int64_t length, double spacing)
{
    GA_ENTER();
    return frequencies(out, q, dtype, length, spacing, true);
}
