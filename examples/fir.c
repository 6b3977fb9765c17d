/* Designs a low-pass FIR filter by Kaiser's window method, and takes a whistle off a hum with it.
 */
#include <gpuarray/gpuarray.h>

#include <math.h>
#include <stdio.h>

enum { RATE = 48000, SAMPLES = 10 * RATE, HUM = 440, CUTOFF = 3000, WHISTLE = 6000, TAPS = 129 };

/* With this beta the ripple is 100 dB down, at 1e-5, in both bands. */
static const double beta = 10, tolerance = 1e-4;

/* A sinc under a window, scaled so that it passes a constant unchanged. */
static ga_array *low_pass(ga_queue *q)
{
    const double edge = M_PI * (TAPS - 1) * CUTOFF / RATE;
    ga_array *angle = ga_linspace(GA_LAZY, q, GA_F32, -edge, edge, TAPS, true);
    ga_array *window = ga_kaiser(GA_NEW, q, GA_F32, TAPS, GA_SYMMETRIC, beta);
    ga_array *taps =
        ga_eval(GA_NEW, "x, w -> w * (sin(x) / x if x != 0 else 1)", GA_ARGS(angle, window));
    return ga_divide(taps, taps, ga_sum(GA_LAZY, taps, GA_ALL_AXES));
}

/* Whole turns are dropped in integers, which keeps a float's phase exact however long the tone. */
static ga_array *tone(ga_queue *q, int64_t hertz)
{
    ga_array *ticks = ga_arange(GA_LAZY, q, GA_I64, 0, SAMPLES * hertz, hertz);
    ga_array *phase = ga_astype(GA_LAZY, ga_remainder(GA_LAZY, ticks, RATE), GA_F32);
    return ga_sin(GA_NEW, ga_multiply(GA_LAZY, phase, 2 * M_PI / RATE));
}

int main(void)
{
    ga_queue *q = ga_queue_open(NULL);
    const ga_scope scope = ga_scope_begin();
    ga_array *hum = tone(q, HUM);
    ga_array *mixed = ga_add(GA_NEW, hum, tone(q, WHISTLE));
    ga_array *filtered =
        ga_convolve(GA_NEW, mixed, low_pass(q), GA_CONVOLVE_OPTS(.mode = GA_CONVOLVE_SAME));

    /* Near the ends, the filter hangs over the silence outside the signal. */
    ga_array *residue = ga_slice(ga_subtract(GA_LAZY, filtered, hum), "%d:%d", TAPS, -TAPS);
    float error = NAN;
    ga_read(&error, sizeof error, GA_F32, ga_max(GA_LAZY, ga_abs(GA_LAZY, residue), GA_ALL_AXES));
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);
    if (!q || status != GA_OK)
        return 1;

    printf("%d samples through %d taps: the hum is back to within %.1e (limit %.0e)\n", SAMPLES,
           TAPS, error, tolerance);
    return error <= tolerance ? 0 : 1;
}
