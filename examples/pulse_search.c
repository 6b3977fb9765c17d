/* A search for single radio pulses. Interstellar plasma delays each frequency by an amount that is
 * proportional to the dispersion measure (DM), which smears a pulse until it is lost in the noise.
 * The search splits the band into channels, and adds up their power along the delays of each trial
 * DM (incoherent dedispersion).
 *
 * Frequencies are in MHz from the centre of the band, and times are in microseconds. A frame is one
 * sample of every channel. The simulated signal is periodic, so delays and windows wrap. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { CHANNELS = 64, FRAMES = 1024, SAMPLES = CHANNELS * FRAMES, TRIALS = 32, PULSES = 3 };
enum { MEDIAN_REACH = 31, PEAK_REACH = 16 }; /* the half-widths of two windows, in frames */
static const double centre = 1400, bandwidth = 4, threshold = 8;
static const double dispersion = 4.148808e9; /* the delay at 1 MHz for a DM of 1 pc/cm^3 */
static const double dm_step = 2.5;           /* adds about two frames of delay across the band */
static const struct {
    int frame, trial;
    float amplitude; /* its square is the power in each channel, where the noise has 1 */
} pulses[PULSES] = {{150, 5, 2.0F}, {490, 26, 2.6F}, {800, 14, 2.2F}};

/* The receiver's complex samples: noise and dispersed impulses, under a gain that drifts. They are
 * made as a spectrum, in which an impulse's phase falls with frequency at the rate of its delay. */
static ga_array *receive(ga_queue *queue)
{
    ga_array *f = ga_fftfreq(GA_LAZY, queue, GA_F32, SAMPLES, 1 / bandwidth);
    ga_rng rng = {.seed = 1};
    ga_array *spectrum = ga_random_normal(GA_LAZY, queue, GA_C64, GA_SHAPE(SAMPLES), &rng);
    for (int k = 0; k < PULSES; k++) {
        const double arrival = (pulses[k].frame + 0.5) * CHANNELS / bandwidth;
        const double curvature = dispersion * dm_step * pulses[k].trial / (centre * centre);
        const double height = pulses[k].amplitude / sqrt(FRAMES);
        spectrum = ga_eval(GA_LAZY,
                           "z, f, f0, a, t, c -> z + a * cis(2 * pi * f * (c * f / (f0 + f) - t))",
                           GA_ARGS(spectrum, f, centre, height, arrival, curvature));
    }
    ga_array *voltage = ga_ifft(GA_LAZY, spectrum, GA_FFT_OPTS(.norm = GA_NORM_ORTHO));
    ga_array *angle = ga_linspace(GA_LAZY, queue, GA_F32, 0, 2 * M_PI, SAMPLES, false);
    return ga_eval(GA_NEW, "v, angle -> v * (1 + 0.4 * sin(angle))", GA_ARGS(voltage, angle));
}

/* A recipe for the power, as (CHANNELS, FRAMES). */
static ga_array *channelize(const ga_array *voltage)
{
    ga_array *spectra = ga_fft(GA_LAZY, ga_reshape(voltage, GA_SHAPE(FRAMES, CHANNELS)), NULL);
    return ga_permute(ga_abs2(GA_LAZY, spectra), GA_ALL_AXES);
}

/* The power summed over the channels, as (TRIALS, FRAMES). The indices and the gathered power are
 * recipes, so nothing of shape (TRIALS, CHANNELS, FRAMES) is stored. */
static ga_array *dedisperse(ga_queue *queue, const ga_array *power)
{
    ga_array *trial = ga_slice(ga_arange(GA_LAZY, queue, GA_F32, 0, TRIALS, 1), ":, None, None");
    ga_array *f = ga_fftfreq(GA_LAZY, queue, GA_F32, CHANNELS, 1 / bandwidth);
    const double scale = dispersion * dm_step * bandwidth / CHANNELS;
    ga_array *delay = ga_eval(GA_NEW, "k, f, f0, s -> i32(round(s * k * ((f0 + f)**-2 - f0**-2)))",
                              GA_ARGS(trial, ga_slice(f, ":, None"), centre, scale));
    ga_array *frame = ga_arange(GA_LAZY, queue, GA_I32, 0, FRAMES, 1);
    ga_array *late = ga_remainder(GA_LAZY, ga_add(GA_LAZY, frame, delay), FRAMES);
    ga_array *aligned = ga_take_along_axis(GA_LAZY, ga_slice(power, "None"), late, 2);
    return ga_sum(GA_NEW, aligned, GA_AXES(1));
}

/* The frames within `reach` of each frame, on a new last axis. */
static ga_array *neighbours(const ga_array *series, int reach)
{
    ga_array *padded = ga_pad(GA_LAZY, series, GA_INTS(0, reach), GA_INTS(0, reach), GA_PAD_WRAP);
    return ga_windows(padded, 1, 2 * reach + 1, 1);
}

/* A running median follows the gain and ignores the pulses. The standard deviation of the noise is
 * that baseline over the square root of the number of channels. */
static ga_array *signal_to_noise(const ga_array *series)
{
    ga_array *baseline = ga_median(GA_LAZY, neighbours(series, MEDIAN_REACH), GA_AXES(2));
    return ga_eval(GA_NEW, "x, baseline, n -> (x - baseline) / baseline * sqrt(n)",
                   GA_ARGS(series, baseline, CHANNELS));
}

/* A pulse also shows at the wrong trials, so a candidate must top every trial in the frames around
 * it. The mask is (TRIALS, FRAMES). */
static ga_array *detect(const ga_array *snr)
{
    ga_array *peak = ga_max(GA_LAZY, neighbours(snr, PEAK_REACH), GA_AXES(0, 2));
    return ga_eval(GA_NEW, "snr, peak, least -> snr == peak and snr > least",
                   GA_ARGS(snr, peak, threshold));
}

/* Lists the candidates in order of time, and tells whether they are exactly the planted pulses. */
static bool report(const ga_array *snr, const ga_array *mask)
{
    ga_array *by_time = ga_permute(mask, GA_ALL_AXES);
    ga_array *places = ga_argwhere(GA_NEW, by_time, NULL);
    ga_array *heights = ga_masked_select(GA_NEW, ga_permute(snr, GA_ALL_AXES), by_time, NULL);
    const int64_t count = ga_size(heights);
    bool correct = count == PULSES;
    for (int k = 0; k < count; k++) {
        int64_t at[2];
        float height;
        if (ga_read(at, sizeof at, GA_I64, ga_slice(places, "%d", k)) != GA_OK ||
            ga_read(&height, sizeof height, GA_F32, ga_slice(heights, "%d", k)) != GA_OK)
            return false;
        printf("frame %" PRId64 ", trial %" PRId64 ": DM %g, S/N %.1f\n", at[0], at[1],
               dm_step * (double)at[1], height);
        correct = correct && at[0] == pulses[k].frame && at[1] == pulses[k].trial;
    }
    puts(correct ? "these are the planted pulses" : "these are not the planted pulses");
    return correct;
}

int main(void)
{
    ga_queue *queue = ga_queue_open(NULL);
    if (!queue)
        return 1;
    const ga_scope scope = ga_scope_begin();
    ga_array *snr = signal_to_noise(dedisperse(queue, channelize(receive(queue))));
    const bool correct = report(snr, detect(snr));
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(queue);
    return status != GA_OK || !correct;
}
