#include "tune/builtin/probes.h"

#include <gpuarray/gpuarray.h>

#include "base/integer.h"
#include "layout/dtype.h"
#include "runtime/queue/queue.h"

static ga_array *fill(const ga_array *x, ga_ints axes)
{
    (void)axes;
    return ga_imag_view(x); /* a recipe of zeros */
}

static ga_array *add_halves(const ga_array *x, ga_ints axes)
{
    (void)axes;
    const int half = (int)(ga_shape(x).v[0] / 2);
    return ga_add(GA_LAZY, ga_slice(x, ":%d", half), ga_slice(x, "-%d:", half));
}

static ga_array *add_row(const ga_array *x, ga_ints axes)
{
    (void)axes;
    return ga_add(GA_LAZY, x, ga_slice(x, "0"));
}

static ga_array *interior(const ga_array *x, ga_ints axes)
{
    (void)axes;
    return ga_slice(x, "1:-1, 1:-1");
}

static ga_array *stencil(const ga_array *x, ga_ints axes)
{
    return ga_eval(GA_LAZY, "n, s, w, e, c -> n + s + w + e - 4 * c",
                   GA_ARGS(ga_slice(x, ":-2, 1:-1"), ga_slice(x, "2:, 1:-1"),
                           ga_slice(x, "1:-1, :-2"), ga_slice(x, "1:-1, 2:"), interior(x, axes)));
}

static ga_array *sum(const ga_array *x, ga_ints axes)
{
    return ga_sum(GA_LAZY, x, axes);
}

static ga_array *maximum(const ga_array *x, ga_ints axes)
{
    return ga_max(GA_LAZY, x, axes);
}

static ga_array *fft(const ga_array *x, ga_ints axes)
{
    return ga_fft(GA_LAZY, x, GA_FFT_OPTS(.axes = axes));
}

static ga_array *rfft(const ga_array *x, ga_ints axes)
{
    return ga_rfft(GA_LAZY, x, GA_FFT_OPTS(.axes = axes));
}

static ga_array *filter(const ga_array *x, ga_ints axes)
{
    return ga_ifft(GA_LAZY, ga_multiply(GA_LAZY, fft(x, axes), ga_slice(x, "0")), NULL);
}

static ga_array *power(const ga_array *x, ga_ints axes)
{
    ga_array *windowed = ga_multiply(GA_LAZY, x, ga_real_view(ga_slice(x, "0")));
    return ga_sum(GA_LAZY, ga_abs2(GA_LAZY, fft(windowed, axes)), GA_AXES(0));
}

const ga_probe ga_probes[GA_PROBES] = {
    {GA_FAMILY_MAP, "add", add_halves, GA_F32, "", .rank = 2},
    {GA_FAMILY_MAP, "fill", fill, GA_F32, "", .rank = 1},
    {GA_FAMILY_MAP, "broadcast", add_row, GA_F32, "", .rank = 2},
    {GA_FAMILY_MAP, "region", interior, GA_F32, "", .rank = 2},
    {GA_FAMILY_MAP, "odd u8 region", interior, GA_U8, "", .rank = 2, .odd = true},
    {GA_FAMILY_MAP, "odd c64 add", add_halves, GA_C64, "", .rank = 2, .odd = true},
    {GA_FAMILY_MAP, "stencil", stencil, GA_F32, "", .rank = 2},

    {GA_FAMILY_TILE, "transpose", ga_permute, GA_F32, "10", .rank = 2},
    {GA_FAMILY_TILE, "odd transpose", ga_permute, GA_F32, "10", .rank = 2, .odd = true},
    {GA_FAMILY_TILE, "permutation", ga_permute, GA_F32, "201", .rank = 3},
    {GA_FAMILY_TILE, "tall transpose", ga_permute, GA_F32, "10", {0, 4}, .rank = 2},
    {GA_FAMILY_TILE, "u8 transpose", ga_permute, GA_U8, "10", .rank = 2},
    {GA_FAMILY_TILE, "odd i16 permutation", ga_permute, GA_I16, "210", .rank = 3, .odd = true},
    {GA_FAMILY_TILE, "c64 transpose", ga_permute, GA_C64, "10", .rank = 2},
    {GA_FAMILY_TILE, "wide c128 transpose", ga_permute, GA_C128, "10", {4, 0}, .rank = 2},

    {GA_FAMILY_REDUCE, "sum", sum, GA_F32, "0", .rank = 1},
    {GA_FAMILY_REDUCE, "sum of rows", sum, GA_F32, "1", .rank = 2},
    {GA_FAMILY_REDUCE, "sum of columns", sum, GA_F32, "0", .rank = 2},
    {GA_FAMILY_REDUCE, "middle sum", sum, GA_F32, "1", .rank = 3},
    {GA_FAMILY_REDUCE, "tall sum", sum, GA_F32, "0", {0, 4}, .rank = 2},
    {GA_FAMILY_REDUCE, "short sums", sum, GA_F32, "1", {0, 4}, .rank = 2},
    {GA_FAMILY_REDUCE, "odd c64 sums", sum, GA_C64, "2", .rank = 3, .odd = true},
    {GA_FAMILY_REDUCE, "odd u8 maxima", maximum, GA_U8, "0", .rank = 2, .odd = true},

    {GA_FAMILY_FFT, "FFT of 64", fft, GA_C64, "1", {0, 64}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 256", fft, GA_C64, "1", {0, 256}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 1000", fft, GA_C64, "1", {0, 1000}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 1009", fft, GA_C64, "1", {0, 1009}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 1024", fft, GA_C64, "1", {0, 1024}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 4096", fft, GA_C64, "1", {0, 4096}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 16384", fft, GA_C64, "1", {0, 16384}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of 2^18", fft, GA_C64, "1", {0, 1 << 18}, .rank = 2},
    {GA_FAMILY_FFT, "FFT of columns", fft, GA_C64, "0", {1024, 0}, .rank = 2},
    {GA_FAMILY_FFT, "3-D FFT", fft, GA_C64, "012", .rank = 3},
    {GA_FAMILY_FFT, "c128 FFT", fft, GA_C128, "1", {0, 1024}, .rank = 2},
    {GA_FAMILY_FFT, "real FFT", rfft, GA_F32, "1", {0, 4096}, .rank = 2},
    {GA_FAMILY_FFT, "filter of 1024", filter, GA_C64, "1", {0, 1024}, .rank = 2},
    {GA_FAMILY_FFT, "filter of 4096", filter, GA_C64, "1", {0, 4096}, .rank = 2},
    {GA_FAMILY_FFT, "power spectrum", power, GA_C64, "1", {0, 1024}, .rank = 2},
};

/* Floats from 1 to 2, which in pairs are doubles of at most 2. */
ga_array *ga_probe_input(ga_queue *queue, int64_t bytes)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *count = ga_arange(GA_LAZY, queue, GA_U32, 0, ga_pow2_below(bytes) / 4, 1);
    ga_array *floats =
        ga_eval(GA_NEW, "k -> (k * k * 2654435761 >> 9) | 1065353216", GA_ARGS(count));
    return ga_scope_return(scope, ga_reinterpret(floats, GA_U8));
}

/* Returns the number of elements. */
static int64_t fit_shape(const ga_probe *probe, const ga_array *input, int64_t *shape)
{
    int64_t left = ga_size(input) / ga_dtype_bytes(probe->dtype), size = 1;
    int open = 0;
    for (int axis = 0; axis < probe->rank; axis++) {
        left /= ga_larger(probe->shape[axis], 1);
        open += probe->shape[axis] == 0;
    }
    if (left == 0)
        return 0;

    int doublings = __builtin_ctzll((uint64_t)ga_pow2_below(left));
    for (int axis = 0; axis < probe->rank; size *= shape[axis++]) {
        shape[axis] = probe->shape[axis];
        if (shape[axis] == 0) {
            const int share = doublings / open--;
            shape[axis] = ((int64_t)1 << share) - probe->odd;
            doublings -= share;
        }
    }
    return size;
}

bool ga_probe_applies(const ga_probe *probe, const ga_array *input)
{
    int64_t shape[GA_LENGTH(probe->shape)];
    return fit_shape(probe, input, shape) > 0 &&
           (probe->dtype != GA_C128 || ga_queue_traits(ga_queue_of(input))->has_fp64);
}

ga_array *ga_probe_recipe(const ga_probe *probe, const ga_array *input)
{
    int64_t shape[GA_LENGTH(probe->shape)], axes[GA_LENGTH(probe->shape)];
    int count = 0;
    for (; probe->axes[count]; count++)
        axes[count] = probe->axes[count] - '0';
    const long long size = fit_shape(probe, input, shape);
    ga_array *flat = ga_slice(ga_reinterpret(input, probe->dtype), ":%lld", size);
    return probe->work(ga_reshape(flat, (ga_ints){shape, probe->rank}), (ga_ints){axes, count});
}
