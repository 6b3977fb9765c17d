/* A range-Doppler map from a radar's interleaved int16 I/Q pulses. Each pulse is correlated with
 * the transmitted chirp, and each range is windowed and transformed across the pulses. A target is
 * a local maximum that stands above the mean of the cells around it (cell-averaging CFAR).
 *
 *     range_doppler [PULSES] */
#include <gpuarray/gpuarray.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "seconds.h"
#include "size_argument.h"

enum { SAMPLES = 512, CHIRP = 64, RANGES = SAMPLES - CHIRP + 1, TARGETS = 3, REPEATS = 10 };
enum { GUARD = 2, REACH = 6 }; /* the half-widths of the CFAR's inner and outer squares */
static const double threshold_db = 14;
static const struct {
    int range, doppler;
    double amplitude;
} targets[TARGETS] = {{40, -9, 120}, {200, 3, 90}, {333, 12, 100}};

/* From -500 to 500, and the same on every system. */
static double noise(void)
{
    static uint64_t state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)((state >> 33) % 1001) - 500;
}

static double complex echoes_at(int sample, int pulse, int pulses)
{
    double complex sum = 0;
    for (int k = 0; k < TARGETS; k++) {
        const double t = sample - targets[k].range;
        const double turns = t * (t / CHIRP - 1) / 2 + (double)targets[k].doppler * pulse / pulses;
        if (t >= 0 && t < CHIRP)
            sum += targets[k].amplitude * cexp(2 * M_PI * I * turns);
    }
    return sum;
}

/* What the receiver delivers: echoes under the noise, as (pulses, samples, I and Q). */
static ga_array *receive(ga_queue *queue, int pulses)
{
    int16_t(*samples)[2] = malloc((size_t)pulses * SAMPLES * sizeof *samples);
    for (int i = 0; samples && i < pulses * SAMPLES; i++) {
        const double complex echoes = echoes_at(i % SAMPLES, i / SAMPLES, pulses);
        samples[i][0] = (int16_t)lround(creal(echoes) + noise());
        samples[i][1] = (int16_t)lround(cimag(echoes) + noise());
    }
    ga_array *raw = ga_from_host(queue, GA_I16, GA_SHAPE(pulses, SAMPLES, 2), samples);
    free(samples);
    return raw;
}

/* The conjugate of the chirp's spectrum. */
static ga_array *matched_filter(ga_queue *queue)
{
    ga_array *t = ga_arange(GA_LAZY, queue, GA_F32, 0, CHIRP, 1);
    ga_array *chirp = ga_eval(GA_LAZY, "t, n -> cis(pi * t * (t / n - 1))", GA_ARGS(t, CHIRP));
    return ga_conj(GA_NEW, ga_fft(GA_LAZY, chirp, GA_FFT_OPTS(.n = GA_INTS(SAMPLES))));
}

/* A recipe for the power in dB, as (Doppler, range), with zero Doppler in the middle. */
static ga_array *map_recipe(const ga_array *raw, const ga_array *filter, const ga_array *window)
{
    ga_array *echoes = ga_complex(GA_LAZY, ga_slice(raw, "..., 0"), ga_slice(raw, "..., 1"));
    ga_array *spectra = ga_multiply(GA_LAZY, ga_fft(GA_LAZY, echoes, NULL), filter);
    ga_array *compressed = ga_slice(ga_ifft(GA_LAZY, spectra, NULL), ":, :%d", RANGES);
    ga_array *tapered = ga_multiply(GA_LAZY, compressed, ga_slice(window, ":, None"));
    ga_array *doppler = ga_fft(GA_LAZY, tapered, GA_FFT_OPTS(.axes = GA_AXES(0)));
    ga_array *centred = ga_fftshift(GA_LAZY, doppler, GA_AXES(0));
    return ga_eval(GA_LAZY, "z -> 10 * log10(abs2(z))", GA_ARGS(centred));
}

/* Each cell's square neighbourhood, on two more axes. The map's edges wrap. */
static ga_array *neighbours(const ga_array *map, int reach)
{
    ga_array *padded = ga_pad(GA_LAZY, map, GA_INTS(reach), GA_INTS(reach), GA_PAD_WRAP);
    return ga_windows(ga_windows(padded, 0, 2 * reach + 1, 1), 1, 2 * reach + 1, 1);
}

/* A recipe for whether each cell holds a target. */
static ga_array *detect(const ga_array *map)
{
    const int cells = (2 * REACH + 1) * (2 * REACH + 1) - (2 * GUARD + 1) * (2 * GUARD + 1);
    ga_array *power = ga_eval(GA_NEW, "level -> 10 ** (level / 10)", GA_ARGS(map));
    ga_array *outer = ga_sum(GA_LAZY, neighbours(power, REACH), GA_AXES(2, 3));
    ga_array *inner = ga_sum(GA_LAZY, neighbours(power, GUARD), GA_AXES(2, 3));
    ga_array *peak = ga_max(GA_LAZY, neighbours(map, GUARD), GA_AXES(2, 3));
    return ga_eval(GA_LAZY,
                   "level, peak, outer, inner, cells, margin -> "
                   "level == peak and level > 10 * log10((outer - inner) / cells) + margin",
                   GA_ARGS(map, peak, outer, inner, cells, threshold_db));
}

/* Lists the detections, and tells whether they are the planted targets and no others. */
static bool report(const ga_array *detections, int pulses)
{
    bool(*hits)[RANGES] = calloc((size_t)pulses, sizeof *hits);
    int found = 0, planted = 0;
    if (ga_read(hits, (size_t)pulses * sizeof *hits, GA_BOOL, detections) == GA_OK) {
        for (int i = 0; i < pulses * RANGES; i++)
            if (hits[i / RANGES][i % RANGES])
                printf("target %d: range %d, Doppler %d\n", ++found, i % RANGES,
                       i / RANGES - pulses / 2);
        for (int k = 0; k < TARGETS; k++)
            planted += hits[targets[k].doppler + pulses / 2][targets[k].range];
    }
    free(hits);
    return found == TARGETS && planted == TARGETS;
}

int main(int argc, char **argv)
{
    const int pulses = size_argument(argc, argv, 32, 65536);
    if (!pulses) {
        fprintf(stderr, "usage: range_doppler [PULSES, from 32 to 65536]\n");
        return 2;
    }
    ga_queue *queue = ga_queue_open(NULL);
    if (!queue)
        return 1;
    printf("%s\n", ga_device_name(ga_queue_device(queue)));
    const ga_scope scope = ga_scope_begin();
    ga_array *window = ga_hann(GA_NEW, queue, GA_F32, pulses, GA_PERIODIC);
    ga_array *recipe = map_recipe(receive(queue, pulses), matched_filter(queue), window);
    ga_array *map = ga_copy(GA_NEW, recipe);
    const bool correct = report(detect(map), pulses);

    const double start = seconds();
    for (int i = 0; i < REPEATS; i++)
        ga_copy(map, recipe);
    ga_queue_finish(queue);
    printf("%.3f ms a map\n", 1e3 * (seconds() - start) / REPEATS);

    const ga_status status = ga_scope_end(scope);
    ga_queue_free(queue);
    return status != GA_OK || !correct;
}
