/* What the signal functions refuse. Their values are compared with SciPy's in the Python files. */
#include <math.h>

#include "base/integer.h"
#include "runtime/queue/queue_private.h"
#include "support/support.h"

static ga_queue *q;
static ga_scope scope;

static void set_up(void)
{
    silence_errors();
    q = open_queue();
    scope = ga_scope_begin();
}

static void tear_down(void)
{
    ga_scope_end(scope);
    ga_queue_free(q);
}

TestSuite(signal, .init = set_up, .fini = tear_down);

#define REALS(...) ga_empty(q, GA_F32, GA_SHAPE(__VA_ARGS__))
#define SPECTRA(...) ga_empty(q, GA_C64, GA_SHAPE(__VA_ARGS__))

static void refused_at(int line, const ga_array *result, ga_status status, const char *fragment)
{
    cr_assert_null(result, "line %d", line);
    assert_failed_at(__FILE__, line, status, fragment);
}
#define refused(...) refused_at(__LINE__, __VA_ARGS__)

Test(signal, lengths_are_refused_outside_their_range)
{
    cr_assert_eq(ga_next_fast_len(-1, false), -1);
    assert_failed(GA_ERR_ARGUMENT, "ga_next_fast_len: the length must be from 0 to 2^58, not -1");
    cr_assert_eq(ga_next_fast_len(INT64_MAX, true), -1);
    assert_failed(GA_ERR_LIMIT, "9223372036854775807");
    cr_assert_eq(ga_next_pow2(GA_MAX_SIZE + 1), -1);
    assert_failed(GA_ERR_LIMIT, "ga_next_pow2");
}

Test(signal, helpers_name_what_is_wrong)
{
    refused(ga_fftshift(GA_NEW, REALS(4), GA_AXES(1)), GA_ERR_SHAPE, "ga_fftshift: axis 1");
    refused(ga_ifftshift(GA_NEW, NULL, GA_ALL_AXES), GA_ERR_ARGUMENT, "a is NULL");
    refused(ga_fftfreq(GA_NEW, q, GA_F32, 0, 1), GA_ERR_SHAPE, "length 0");
    refused(ga_fftfreq(GA_NEW, q, GA_F32, 8, 0), GA_ERR_ARGUMENT, "spacing");
    refused(ga_rfftfreq(GA_NEW, q, GA_F32, 8, NAN), GA_ERR_ARGUMENT, "spacing");
    refused(ga_rfftfreq(REALS(8), q, GA_F32, 8, 1), GA_ERR_SHAPE, "(5,)");
    refused(ga_hann(GA_NEW, NULL, GA_F32, 8, GA_PERIODIC), GA_ERR_ARGUMENT, "ga_hann: q is NULL");
    refused(ga_hann(GA_NEW, q, GA_I32, 8, GA_PERIODIC), GA_ERR_DTYPE, "not i32");
    refused(ga_hann(GA_NEW, q, GA_F32, GA_MAX_SIZE, GA_PERIODIC), GA_ERR_MEMORY, "ga_hann");
    refused(ga_hamming(GA_NEW, q, GA_F32, -1, GA_PERIODIC), GA_ERR_SHAPE, "-1");
    refused(ga_blackman(GA_NEW, q, GA_F32, 8, (ga_symmetry)2), GA_ERR_ARGUMENT, "2 is not a");
    refused(ga_kaiser(GA_NEW, q, GA_F32, 8, GA_PERIODIC, 701), GA_ERR_LIMIT, "not 701");
    refused(ga_kaiser(GA_NEW, q, GA_F32, 8, GA_PERIODIC, NAN), GA_ERR_ARGUMENT, "beta");
}

Test(signal, convolutions_name_what_is_wrong)
{
    const ga_convolve_opts *valid = GA_CONVOLVE_OPTS(.mode = GA_CONVOLVE_VALID);
    const ga_convolve_opts *rows = GA_CONVOLVE_OPTS(.axes = GA_AXES(1));
    refused(ga_convolve(GA_NEW, REALS(4), NULL, NULL), GA_ERR_ARGUMENT, "b is NULL");
    refused(ga_convolve(NULL, REALS(4), REALS(2), NULL), GA_ERR_ARGUMENT, "out is NULL");
    refused(ga_correlate(GA_NEW, REALS(2, 4), REALS(3), NULL), GA_ERR_SHAPE,
            "ga_correlate: shapes (2, 4) and (3,) differ");
    refused(ga_convolve(GA_NEW, REALS(5, 2), REALS(3, 4), valid), GA_ERR_SHAPE, "neither fits");
    refused(ga_convolve(GA_NEW, REALS(5, 8), REALS(3, 4), rows), GA_ERR_SHAPE, "do not broadcast");
    refused(ga_convolve(GA_NEW, REALS(8), REALS(4), rows), GA_ERR_SHAPE, "axis 1");
    refused(ga_convolve(GA_NEW, REALS(8), REALS(4), GA_CONVOLVE_OPTS(.mode = 3)), GA_ERR_ARGUMENT,
            "3 is not a ga_convolve_mode");
    refused(ga_convolve(REALS(8), REALS(8), REALS(4), NULL), GA_ERR_SHAPE, "(11,)");
    refused(ga_convolve(REALS(11), REALS(8), SPECTRA(4), NULL), GA_ERR_DTYPE, "imaginary");

    ga_array *endless = ga_broadcast_to(REALS(1), GA_SHAPE(GA_MAX_SIZE));
    refused(ga_convolve(GA_LAZY, endless, endless, NULL), GA_ERR_LIMIT, "2^58");
    refused(ga_convolve(GA_LAZY, endless, REALS(9), NULL), GA_ERR_LIMIT, "2^58");
    ga_array *bits =
        ga_broadcast_to(ga_empty(q, GA_BOOL, GA_SHAPE(1)), GA_SHAPE(GA_MAX_EXACT_TERMS + 1));
    refused(ga_convolve(GA_LAZY, bits, bits, NULL), GA_ERR_LIMIT, "536870913 products of integers");
}

Test(signal, spectral_options_are_checked_alike)
{
    const struct {
        const ga_spectral_opts *opts;
        ga_status status;
        const char *fragment;
    } faults[] = {
        {GA_SPECTRAL_OPTS(.length = -1), GA_ERR_ARGUMENT, "`length`"},
        {GA_SPECTRAL_OPTS(.hop = INT64_MAX), GA_ERR_LIMIT, "`hop`"},
        {GA_SPECTRAL_OPTS(.n = GA_MAX_SIZE), GA_ERR_LIMIT, "2^58"},
        {GA_SPECTRAL_OPTS(.length = 8, .n = 7), GA_ERR_SHAPE, "8 samples does not fit"},
        {GA_SPECTRAL_OPTS(.rate = -2), GA_ERR_ARGUMENT, "`rate`"},
        {GA_SPECTRAL_OPTS(.rate = INFINITY), GA_ERR_ARGUMENT, "`rate`"},
        {GA_SPECTRAL_OPTS(.detrend = (ga_detrend)4), GA_ERR_ARGUMENT, "4 is not a ga_detrend"},
        {GA_SPECTRAL_OPTS(.scaling = (ga_scaling)4), GA_ERR_ARGUMENT, "4 is not a ga_scaling"},
        {GA_SPECTRAL_OPTS(.boundary = (ga_boundary)6), GA_ERR_ARGUMENT, "6 is not a ga_boundary"},
        {GA_SPECTRAL_OPTS(.window = SPECTRA(8)), GA_ERR_DTYPE, "not c64"},
        {GA_SPECTRAL_OPTS(.window = REALS(2, 4)), GA_ERR_SHAPE, "(2, 4)"},
        {GA_SPECTRAL_OPTS(.window = REALS(0)), GA_ERR_SHAPE, "(0,)"},
        {GA_SPECTRAL_OPTS(.window = REALS(8), .length = 9), GA_ERR_SHAPE, "the window's is 8"},
        {GA_SPECTRAL_OPTS(.axes = GA_AXES(2)), GA_ERR_SHAPE, "axis 2"},
    };
    for (int k = 0; k < GA_LENGTH(faults); k++) {
        const ga_spectral_opts *opts = faults[k].opts;
        refused(ga_stft(GA_NEW, REALS(9, 40), opts), faults[k].status, faults[k].fragment);
        refused(ga_welch(GA_NEW, REALS(9, 40), opts), faults[k].status, faults[k].fragment);
        refused(ga_csd(GA_NEW, REALS(9, 40), REALS(30), opts), faults[k].status,
                faults[k].fragment);
        refused(ga_istft(GA_NEW, SPECTRA(9, 40), opts), faults[k].status, faults[k].fragment);
    }
}

Test(signal, frames_must_fit_their_arrays)
{
    refused(ga_stft(GA_NEW, REALS(40), GA_SPECTRAL_OPTS(.length = 41)), GA_ERR_SHAPE,
            "ga_stft: a frame of 41 is longer than axis 0 of shape (40,)");
    refused(ga_welch(GA_NEW, ga_empty(q, GA_F32, GA_SHAPE_0D), NULL), GA_ERR_SHAPE, "one axis");
    refused(ga_welch(GA_NEW, REALS(40), GA_SPECTRAL_OPTS(.boundary = GA_BOUNDARY_ODD)),
            GA_ERR_ARGUMENT, "no boundary");
    refused(ga_welch(REALS(20), REALS(40), NULL), GA_ERR_SHAPE, "(21,)");
    refused(ga_istft(GA_NEW, SPECTRA(9), NULL), GA_ERR_SHAPE, "two axes");
    refused(ga_istft(GA_NEW, SPECTRA(0, 9), NULL), GA_ERR_SHAPE, "(0, 9)");
    refused(ga_istft(GA_NEW, SPECTRA(9, 4), GA_SPECTRAL_OPTS(.hop = GA_MAX_SIZE)), GA_ERR_LIMIT,
            "2^58");
}

Test(signal, cross_spectra_need_signals_that_broadcast)
{
    refused(ga_csd(GA_NEW, REALS(40), NULL, NULL), GA_ERR_ARGUMENT, "ga_csd: y is NULL");
    refused(ga_csd(GA_NEW, REALS(2, 40), REALS(3, 40), NULL), GA_ERR_SHAPE, "do not broadcast");
    refused(ga_csd(GA_NEW, REALS(40, 3), REALS(3), GA_SPECTRAL_OPTS(.axes = GA_AXES(0))),
            GA_ERR_SHAPE, "(40, 3) and (3,) do not both have axis -2");
    refused(ga_csd(GA_NEW, REALS(8), REALS(40), GA_SPECTRAL_OPTS(.length = 41)), GA_ERR_SHAPE,
            "a frame of 41");
    refused(ga_csd(REALS(21), REALS(40), REALS(40), NULL), GA_ERR_DTYPE, "imaginary");
}

Test(signal, cosine_transforms_name_what_is_wrong)
{
    refused(ga_dct(GA_NEW, NULL, 2, NULL), GA_ERR_ARGUMENT, "ga_dct: a is NULL");
    refused(ga_dct(NULL, REALS(8), 2, NULL), GA_ERR_ARGUMENT, "out is NULL");
    refused(ga_dst(GA_NEW, REALS(8), 0, NULL), GA_ERR_ARGUMENT, "1, 2, 3 or 4, not 0");
    refused(ga_idst(GA_NEW, REALS(8), 5, NULL), GA_ERR_ARGUMENT, "ga_idst: the type");
    refused(ga_idct(GA_NEW, REALS(0, 1), 1, NULL), GA_ERR_SHAPE, "2 or more, but has 1 on axis 1");
    refused(ga_dct(GA_NEW, REALS(3, 0), 2, NULL), GA_ERR_SHAPE, "give an n of 1 or more");
    refused(ga_dct(GA_NEW, REALS(8), 2, GA_FFT_OPTS(.axes = GA_AXES(1))), GA_ERR_SHAPE, "axis 1");
    refused(ga_dct(GA_NEW, REALS(8), 2, GA_FFT_OPTS(.norm = (ga_fft_norm)3)), GA_ERR_ARGUMENT,
            "3 is not a ga_fft_norm");
    refused(ga_dct(REALS(5), REALS(8), 2, NULL), GA_ERR_SHAPE, "(8,)");
    refused(ga_dct(REALS(8), SPECTRA(8), 2, NULL), GA_ERR_DTYPE, "imaginary");
    refused(ga_dct(GA_LAZY, REALS(8), 4, GA_FFT_OPTS(.n = GA_INTS(INT64_MAX))), GA_ERR_LIMIT,
            "2^58");
    refused(ga_dst(GA_LAZY, REALS(8), 1, GA_FFT_OPTS(.n = GA_INTS(GA_MAX_SIZE / 2))), GA_ERR_LIMIT,
            "2^58");
}

Test(signal, hilbert_and_resample_name_what_is_wrong)
{
    refused(ga_hilbert(GA_NEW, SPECTRA(8), NULL), GA_ERR_DTYPE, "ga_hilbert: the input is c64");
    refused(ga_hilbert(GA_NEW, REALS(8, 8), GA_FFT_OPTS(.axes = GA_ALL_AXES)), GA_ERR_SHAPE,
            "one axis, not 2");
    refused(ga_hilbert(GA_NEW, REALS(0), NULL), GA_ERR_SHAPE, "give an n of 1 or more");
    refused(ga_hilbert(GA_LAZY, REALS(8), GA_FFT_OPTS(.n = GA_INTS(INT64_MAX))), GA_ERR_LIMIT,
            "2^58");
    refused(ga_resample(GA_NEW, NULL, 4, 0), GA_ERR_ARGUMENT, "ga_resample: a is NULL");
    refused(ga_resample(GA_NEW, REALS(8), 0, 0), GA_ERR_SHAPE, "1 or more, not 0");
    refused(ga_resample(GA_NEW, REALS(8), 4, 1), GA_ERR_SHAPE, "axis 1");
    refused(ga_resample(GA_NEW, REALS(2, 0), 4, -1), GA_ERR_SHAPE, "(2, 0) has no samples");
    refused(ga_resample(GA_LAZY, SPECTRA(2, 8), GA_MAX_SIZE, 1), GA_ERR_LIMIT, "2^58");
    refused(ga_resample(REALS(8), REALS(8), 4, 0), GA_ERR_SHAPE, "(4,)");
}

Test(signal, inputs_of_two_queues_need_an_output_to_choose)
{
    ga_queue *other = open_queue();
    ga_array *taps = ga_empty(other, GA_F32, GA_SHAPE(8));
    refused(ga_convolve(GA_LAZY, REALS(40), taps, NULL), GA_ERR_QUEUE, "different queues");
    refused(ga_stft(GA_LAZY, REALS(40), GA_SPECTRAL_OPTS(.window = taps)), GA_ERR_QUEUE,
            "different queues");
    ga_queue_free(other);
}

Test(signal, narrow_integers_are_convolved_exactly_without_fp64)
{
    enum { SAMPLES = 16500, TAPS = 16400, SUMS = SAMPLES - TAPS + 1 };
    static uint16_t x[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        x[i] = i % 97 ? UINT16_MAX : (uint16_t)(i * i);
    q->traits.has_fp64 = false;
    ga_array *signal = ga_from_host(q, GA_U16, GA_SHAPE(SAMPLES), x);

    /* The longer filter is too long for any limbs, and goes by halves. */
    const int lengths[] = {3, TAPS};
    for (int k = 0; k < GA_LENGTH(lengths); k++) {
        const int taps = lengths[k];
        float sums[SUMS];
        ga_array *recipe = ga_correlate(GA_LAZY, ga_slice(signal, ":%d", taps + SUMS - 1),
                                        ga_slice(signal, ":%d", taps),
                                        GA_CONVOLVE_OPTS(.mode = GA_CONVOLVE_VALID));
        cr_assert_gt(ga_explain(NULL, 0, GA_NEW, recipe), 0, "%s", ga_last_error());
        assert_ok((k == 0 ? ga_read : ga_reference)(sums, sizeof sums, GA_F32, recipe));
        for (int lag = 0; lag < SUMS; lag++) {
            int64_t exact = 0;
            for (int i = 0; i < taps; i++)
                exact += (int64_t)x[lag + i] * x[i];
            cr_assert_eq(sums[lag], (float)exact, "%d taps, lag %d", taps, lag);
        }
    }
}

Test(signal, floats_need_no_fp64)
{
    q->traits.has_fp64 = false;
    ga_array *window = ga_kaiser(GA_NEW, q, GA_F32, 32, GA_PERIODIC, 8);
    ga_array *pcm = ga_empty(q, GA_I16, GA_SHAPE(9001));
    const ga_spectral_opts *opts =
        GA_SPECTRAL_OPTS(.window = window, .hop = 10, .rate = 8000, .detrend = GA_DETREND_LINEAR,
                         .scaling = GA_SCALING_DENSITY);
    const ga_array *recipes[] = {
        ga_fftfreq(GA_LAZY, q, GA_F32, 9, 0.1),
        ga_correlate(GA_LAZY, pcm, window, NULL),
        ga_istft(GA_LAZY, ga_stft(GA_LAZY, pcm, opts), opts),
        ga_welch(GA_LAZY, pcm, opts),
        ga_csd(GA_LAZY, pcm, window, opts),
        ga_dct(GA_LAZY, pcm, 1, GA_FFT_OPTS(.norm = GA_NORM_ORTHO)),
        ga_idst(GA_LAZY, pcm, 2, GA_FFT_OPTS(.n = GA_INTS(1 << 19), .norm = GA_NORM_ORTHO)),
        ga_resample(GA_LAZY, ga_hilbert(GA_LAZY, pcm, GA_FFT_OPTS(.n = GA_INTS(64))), 100, 0),
    };
    for (int k = 0; k < GA_LENGTH(recipes); k++)
        cr_assert_gt(ga_explain(NULL, 0, GA_NEW, recipes[k]), 0, "%s", ga_last_error());
    refused(ga_hann(GA_NEW, q, GA_F64, 8, GA_PERIODIC), GA_ERR_UNSUPPORTED, "f64");
}

Test(signal, a_convolution_names_a_bad_method)
{
    const ga_array *a = REALS(2, 2, 2, 2);
    refused(ga_convolve(GA_NEW, a, a, GA_CONVOLVE_OPTS(.method = (ga_convolve_method)3)),
            GA_ERR_ARGUMENT, "3 is not a ga_convolve_method");

    refused(ga_convolve(GA_NEW, a, a, GA_CONVOLVE_OPTS(.method = GA_CONVOLVE_DIRECT)), GA_ERR_LIMIT,
            "at most 3 axes, not 4");
}

Test(signal, an_fir_filter_names_its_bad_argument)
{
    const ga_array *x = REALS(3, 8), *taps = REALS(5);
    refused(ga_upfirdn(GA_NEW, x, x, NULL), GA_ERR_SHAPE, "must be a vector that is not empty");
    refused(ga_upfirdn(GA_NEW, x, REALS(0), NULL), GA_ERR_SHAPE, "have shape (0,)");
    refused(ga_upfirdn(GA_NEW, ga_slice(taps, "0"), taps, NULL), GA_ERR_SHAPE, "0-d");
    refused(ga_upfirdn(GA_NEW, x, taps, GA_FILTER_OPTS(.axes = GA_AXES(0, 1))), GA_ERR_SHAPE,
            "one axis, not 2");
    refused(ga_upfirdn(GA_NEW, x, taps, GA_FILTER_OPTS(.up = -1)), GA_ERR_ARGUMENT, "`up` must be");
    refused(ga_upfirdn(GA_NEW, x, taps, GA_FILTER_OPTS(.down = GA_MAX_RATE_FACTOR + 1)),
            GA_ERR_LIMIT, "`down` must be from 1 to 2^24");
    refused(ga_upfirdn(GA_LAZY, ga_broadcast_to(REALS(1), GA_SHAPE(GA_MAX_SIZE)), taps,
                       GA_FILTER_OPTS(.up = 2)),
            GA_ERR_LIMIT, "past the limit of 2^58");
    refused(ga_upfirdn(REALS(3, 8), x, taps, NULL), GA_ERR_SHAPE, "the result has shape (3, 12)");
    refused(ga_resample_poly(GA_NEW, x, GA_FILTER_OPTS(.up = GA_MAX_RESAMPLING + 1)), GA_ERR_LIMIT,
            "past the limit of 2^18");
    refused(ga_firwin(GA_NEW, taps, 0.5, 0.5), GA_ERR_ARGUMENT, "goes from 0.5 to 0.5");
    refused(ga_firwin(GA_NEW, taps, 0, NAN), GA_ERR_ARGUMENT, "must rise within 0 to 1");
    refused(ga_firwin(GA_NEW, REALS(4), 0.5, 1), GA_ERR_SHAPE, "take an odd number");
    cr_assert_eq(ga_size(ga_upfirdn(GA_NEW, REALS(3, 0), taps, NULL)), 0);
}

Test(signal, a_malformed_section_is_refused)
{
    const ga_array *x = REALS(8);
    double sos[] = {1, 0, 0, 1, 0, 0, 1, 0, 0, 2, 0, 0};
    refused(ga_sosfilt(GA_NEW, x, sos, 2, NULL), GA_ERR_ARGUMENT, "a0 of section 1 is 2, not 1");
    refused(ga_sosfilt(GA_NEW, x, NULL, 1, NULL), GA_ERR_ARGUMENT, "sos");
    refused(ga_sosfilt(GA_NEW, x, sos, 0, NULL), GA_ERR_ARGUMENT, "1 to 32 sections, not 0");
    refused(ga_sosfilt(GA_NEW, x, sos, GA_MAX_SECTIONS + 1, NULL), GA_ERR_LIMIT, "not 33");
    refused(ga_sosfilt(GA_NEW, x, sos, 1, GA_FILTER_OPTS(.down = 2)), GA_ERR_ARGUMENT,
            "keeps the rate");
    sos[4] = INFINITY;
    cr_assert_null(ga_filter_sos(sos, 1, NULL));
    assert_failed(GA_ERR_ARGUMENT, "section 0 has a coefficient of inf");
}

Test(signal, a_stream_refuses_what_it_cannot_run)
{
    ga_filter *filter = ga_filter_fir(REALS(5), GA_FILTER_OPTS(.axes = GA_AXES(1), .down = 3));
    refused(ga_filter_run(GA_LAZY, filter, REALS(2, 8)), GA_ERR_ARGUMENT, "cannot be GA_LAZY");
    refused(ga_filter_run(GA_NEW, NULL, REALS(2, 8)), GA_ERR_ARGUMENT, "filter");
    refused(ga_filter_run(GA_NEW, filter, REALS(8)), GA_ERR_SHAPE, "axis 1");
    refused(ga_filter_run(REALS(2, 3), filter, SPECTRA(2, 8)), GA_ERR_DTYPE, "c64");
    cr_assert_eq(ga_filter_length(filter, 8), 3);
    cr_assert_eq(ga_filter_length(filter, -1), -1);
    assert_failed(GA_ERR_ARGUMENT, "cannot have -1 samples");
    ga_filter_free(filter);
    ga_filter_reset(NULL);
    ga_filter_free(NULL);
}
