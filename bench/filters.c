/* Each filter as a user of gpuarray writes it, with the shapes of its operands. */
#include "filters.h"

#include <math.h>

#include <gpuarray/gpuarray.h>

enum { FIR_TAPS = 15, BLUR_WIDTH = 7, RESAMPLING_TAPS = 61 };

/* A cube with a side of 640 at a size of 1 GiB. */
#define CUBE_SHARE (640.0 * 640 * 640 * sizeof(float) / (1 << 30))

/* ---- fir-15 and blur ---- */

static void fir_types(bench_case *c)
{
    c->y = vector_type(GA_F32, FIR_TAPS);
}

static void blur_types(bench_case *c)
{
    c->y = (array_type){GA_F32, 2, {BLUR_WIDTH, BLUR_WIDTH}};
}

static ga_array *convolve(ga_array *z, const ga_array *x, const ga_array *taps)
{
    return ga_convolve(z, x, taps, GA_CONVOLVE_OPTS(.mode = GA_CONVOLVE_SAME));
}

/* ---- box and laplacian-periodic ---- */

static array_type cube_type(int64_t side)
{
    return (array_type){GA_F32, 3, {side, side, side}};
}

/* x comes in as a vector, since axes that grow together would be powers of two. */
static void cube_types(bench_case *c)
{
    c->x = c->z = cube_type(llround(cbrt((double)type_size(&c->x))));
}

static void box_types(bench_case *c)
{
    cube_types(c);
    c->z = cube_type(c->x.shape[0] - (BOX_WIDTH - 1));
}

static ga_array *box(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    const int side = (int)ga_extent(z, 0);
    ga_array *sum = NULL;
    for (int i = 0; i < BOX_WIDTH; i++)
        for (int j = 0; j < BOX_WIDTH; j++)
            for (int k = 0; k < BOX_WIDTH; k++) {
                ga_array *shifted =
                    ga_slice(x, "%d:%d, %d:%d, %d:%d", i, i + side, j, j + side, k, k + side);
                sum = i + j + k ? ga_add(GA_LAZY, sum, shifted) : shifted;
            }
    return ga_copy(z, sum);
}

static ga_array *neighbours_along(const ga_array *x, int axis)
{
    return ga_add(GA_LAZY, ga_roll(GA_LAZY, x, GA_INTS(1), GA_AXES(axis)),
                  ga_roll(GA_LAZY, x, GA_INTS(-1), GA_AXES(axis)));
}

static ga_array *laplacian(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_eval(
        z, "a, b, c, x -> a + b + c - 6 * x",
        GA_ARGS(neighbours_along(x, 0), neighbours_along(x, 1), neighbours_along(x, 2), x));
}

/* ---- upfirdn ---- */

static void upfirdn_types(bench_case *c)
{
    const int64_t last = (type_size(&c->x) - 1) * RATE_UP + RESAMPLING_TAPS - 1;
    c->y = vector_type(GA_F32, RESAMPLING_TAPS);
    c->z = vector_type(GA_F32, last / RATE_DOWN + 1);
}

static ga_array *upfirdn(ga_array *z, const ga_array *x, const ga_array *taps)
{
    return ga_upfirdn(z, x, taps, GA_FILTER_OPTS(.up = RATE_UP, .down = RATE_DOWN));
}

/* ---- sosfilt and sosfilt-long ---- */

/* A Butterworth filter that passes a fifth of the band, to four places. */
const double low_pass_sections[SECTIONS][6] = {
    {0.0606, 0.1212, 0.0606, 1, -1.0264, 0.2686},
    {0.0641, 0.1282, 0.0641, 1, -1.0869, 0.3434},
    {0.0720, 0.1440, 0.0720, 1, -1.2197, 0.5077},
    {0.0857, 0.1714, 0.0857, 1, -1.4516, 0.7943},
};

static ga_array *sosfilt(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_sosfilt(z, x, (const double *)low_pass_sections, SECTIONS, NULL);
}

/* ---- dct, dct-2d and hilbert ---- */

static ga_array *dct(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_dct(z, x, 2, GA_FFT_OPTS(.axes = GA_AXES(1)));
}

static ga_array *dct_2d(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_dct(z, x, 2, GA_FFT_OPTS(.axes = GA_AXES(1, 2)));
}

static void hilbert_types(bench_case *c)
{
    c->z.dtype = GA_C64;
}

static ga_array *hilbert(ga_array *z, const ga_array *x, const ga_array *y)
{
    (void)y;
    return ga_hilbert(z, x, NULL);
}

/* clang-format off */
const primitive filters[] = {
    {"fir-15", {GA_F32, 1, {0}}, 0.5, fir_types, convolve, .element = host_convolve},
    {"blur", {GA_F32, 2, {0, 0}}, 0.25, blur_types, convolve, .element = host_convolve},
    {"box", {GA_F32, 1, {0}}, CUBE_SHARE, box_types, box, .element = host_box},
    {"laplacian-periodic", {GA_F32, 1, {0}}, CUBE_SHARE, cube_types, laplacian,
     .element = host_laplacian},
    {"upfirdn", {GA_F32, 1, {0}}, 1, upfirdn_types, upfirdn, .element = host_upfirdn},
    {"sosfilt", {GA_F32, 2, {256, 0}}, 0.25, NULL, sosfilt, .element = host_sosfilt},
    {"sosfilt-long", {GA_F32, 1, {0}}, 0.25, NULL, sosfilt, .element = host_sosfilt},
    {"dct", {GA_F32, 2, {0, 1024}}, 1, NULL, dct, .element = host_dct, .run_length = 32},
    {"dct-2d", {GA_F32, 3, {16, 0, 0}}, 1, NULL, dct_2d, .element = host_dct_2d, .run_length = 4},
    {"hilbert", {GA_F32, 2, {0, 2048}}, 0.5, hilbert_types, hilbert,
     .element = host_hilbert, .run_length = 32},
    {0},
};
/* clang-format on */
