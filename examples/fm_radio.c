/* An FM radio. A mono recording at 16 kHz is broadcast as int16 I/Q samples, and then received a
 * block at a time, by filters that remember the blocks before. A second queue uploads the next
 * block meanwhile. The counters show that the loop allocates nothing and builds nothing.
 *
 *     fm_radio AUDIO_FILE OUT.wav */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "spectrogram/audio.h"
#include "spectrogram/complain.h"

/* The I/Q has UP samples for each one of the audio, and the demodulator gets one in DECIMATION. */
enum { RATE = 16000, UP = 64, DECIMATION = 5, IQ_RATE = RATE * UP };

/* In hertz. A block holds whole cycles of the carrier, so one oscillator serves every block. */
enum { CARRIER = 250000, DEVIATION = 75000, CHANNEL_EDGE = 100000 };
enum { AUDIO_BLOCK = 1280, BLOCK = AUDIO_BLOCK * UP };

/* In samples of audio. The broadcast opens with a block of silence, in which the filters settle. */
enum { CHANNEL_DELAY = 1, AUDIO_DELAY = 16, LATENCY = AUDIO_BLOCK + CHANNEL_DELAY + AUDIO_DELAY };

static const double emphasis_seconds = 75e-6, tolerance = 0.01;

typedef int16_t iq_block[BLOCK][2];

enum { CHANNEL, PREVIOUS, DEEMPHASIS, RESAMPLER, FILTERS };
typedef struct receiver {
    ga_array *oscillator;
    ga_filter *filters[FILTERS];
} receiver;

/* The pole of the de-emphasis at a rate, which is the zero of the pre-emphasis. */
static double emphasis_pole(double rate)
{
    return exp(-1 / (emphasis_seconds * rate));
}

/* A recipe for the I/Q. The phase is an integer, of 2^32 to a turn, so its sum does not drift. */
static ga_array *broadcast(ga_queue *queue, const audio *sound, int64_t blocks)
{
    const ga_ints after = GA_INTS((blocks - 1) * AUDIO_BLOCK - sound->count);
    ga_array *speech = ga_from_host(queue, GA_F32, GA_SHAPE(sound->count), sound->samples);
    ga_array *padded = ga_pad(GA_LAZY, speech, GA_INTS(AUDIO_BLOCK), after, GA_PAD_CONSTANT);
    ga_array *fast = ga_resample_poly(GA_NEW, padded, GA_FILTER_OPTS(.up = UP));
    ga_array *emphasised = ga_eval(
        GA_LAZY, "now, before, zero -> (now - zero * before) / (1 - zero)",
        GA_ARGS(fast, ga_roll(GA_LAZY, fast, GA_INTS(1), GA_AXES(0)), emphasis_pole(IQ_RATE)));
    ga_array *steps =
        ga_eval(GA_LAZY, "a, swing, carrier, rate -> i64((a * swing + carrier) * (2**32 / rate))",
                GA_ARGS(emphasised, DEVIATION, CARRIER, IQ_RATE));
    ga_array *wave = ga_eval(GA_NEW, "phase -> 30000 * cis(f32(i32(phase)) * (pi / 2**31))",
                             GA_ARGS(ga_cumulative_sum(GA_LAZY, steps, 0)));
    return ga_round(GA_LAZY, ga_reinterpret(wave, GA_F32));
}

/* A filter that works at IQ_RATE, and is late by `delay` samples of audio. */
static ga_filter *low_pass(ga_queue *queue, double hertz, int delay, const ga_filter_opts *rates)
{
    ga_array *window = ga_kaiser(GA_NEW, queue, GA_F32, 2 * delay * UP + 1, GA_SYMMETRIC, 6);
    return ga_filter_fir(ga_firwin(GA_NEW, window, 0, 2 * hertz / IQ_RATE), rates);
}

static receiver receiver_new(ga_queue *queue)
{
    const double pole = emphasis_pole((double)IQ_RATE / DECIMATION);
    const double section[6] = {1 - pole, 0, 0, 1, -pole, 0};
    const float one_late[2] = {0, 1};
    ga_array *time = ga_arange(GA_LAZY, queue, GA_I64, 0, BLOCK, 1);
    return (receiver){
        .oscillator = ga_eval(GA_NEW, "n, f, rate -> cis(f32(n * f % rate) * (-2 * pi / rate))",
                              GA_ARGS(time, CARRIER, IQ_RATE)),
        .filters[CHANNEL] =
            low_pass(queue, CHANNEL_EDGE, CHANNEL_DELAY, GA_FILTER_OPTS(.down = DECIMATION)),
        .filters[PREVIOUS] =
            ga_filter_fir(ga_from_host(queue, GA_F32, GA_SHAPE(2), one_late), NULL),
        .filters[DEEMPHASIS] = ga_filter_sos(section, 1, NULL),
        .filters[RESAMPLER] =
            low_pass(queue, RATE / 2.0, AUDIO_DELAY, GA_FILTER_OPTS(.up = DECIMATION, .down = UP)),
    };
}

/* The audio is the turn of the phase from sample to sample. Decimation makes that larger, by just
 * as much as the resampler's zeros make it smaller. */
static bool receive_block(ga_array *heard, const receiver *radio, const ga_array *iq)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *mixed =
        ga_eval(GA_LAZY, "i, q, oscillator -> complex(i, q) * oscillator",
                GA_ARGS(ga_slice(iq, ":, 0"), ga_slice(iq, ":, 1"), radio->oscillator));
    ga_array *station = ga_filter_run(GA_NEW, radio->filters[CHANNEL], mixed);
    ga_array *level =
        ga_eval(GA_LAZY, "now, before, gain -> angle(now * conj(before)) * gain",
                GA_ARGS(station, ga_filter_run(GA_NEW, radio->filters[PREVIOUS], station),
                        IQ_RATE / (2 * M_PI * DEVIATION)));
    ga_array *flat = ga_filter_run(GA_NEW, radio->filters[DEEMPHASIS], level);
    return ga_scope_return(scope, ga_filter_run(heard, radio->filters[RESAMPLER], flat));
}

static int64_t costs(const ga_queue *queue)
{
    return ga_counter(queue, GA_COUNT_ALLOCATIONS) + ga_counter(queue, GA_COUNT_BUILDS) +
           ga_counter(queue, GA_COUNT_DISK_HITS);
}

/* Tells whether the blocks after the first were free of those costs. Two buffers take turns, and
 * the library orders each one's uploads and uses across the queues, so no event is needed. */
static bool receive(ga_array *heard, iq_block *air)
{
    ga_queue *queue = ga_queue_of(heard), *uploads = ga_queue_new(ga_queue_context(queue), 0, 0);
    const receiver radio = receiver_new(queue);
    ga_array *buffers[2] = {ga_empty(queue, GA_I16, GA_SHAPE(BLOCK, 2)),
                            ga_empty(queue, GA_I16, GA_SHAPE(BLOCK, 2))};
    ga_array *inlets[2] = {ga_on_queue(buffers[0], uploads), ga_on_queue(buffers[1], uploads)};

    int64_t settled = 0;
    bool ok = ga_write_async(inlets[0], air[0], sizeof *air, GA_I16, NULL) == GA_OK;
    for (int64_t k = 0, blocks = ga_extent(heard, 0); ok && k < blocks; k++) {
        if (k + 1 < blocks)
            ga_write_async(inlets[(k + 1) % 2], air[k + 1], sizeof *air, GA_I16, NULL);
        ok = receive_block(ga_slice(heard, "%" PRId64, k), &radio, buffers[k % 2]);
        if (k == 0)
            settled = costs(queue);
    }
    ga_queue_finish(uploads);
    ga_queue_free(uploads);
    for (int k = 0; k < FILTERS; k++)
        ga_filter_free(radio.filters[k]);
    printf("allocations and new kernels after the first block: %" PRId64 "\n",
           costs(queue) - settled);
    return costs(queue) == settled;
}

/* The error may also be one step of a 16-bit sample, so that silence passes. */
static bool sounds_alike(const audio *sent, const audio *received)
{
    double power = 0, error_power = 0;
    for (int64_t i = 0; i < sent->count; i++) {
        power += pow(sent->samples[i], 2) / (double)sent->count;
        error_power += pow(received->samples[i] - sent->samples[i], 2) / (double)sent->count;
    }
    const double error = sqrt(error_power), limit = tolerance * sqrt(power) + 0x1p-15;
    printf("%" PRId64 " samples have an RMS error of %.1e (limit %.1e)\n", sent->count, error,
           limit);
    return error <= limit;
}

static bool play(ga_queue *queue, const audio *sound, const char *wav_path)
{
    const ga_scope scope = ga_scope_begin();
    const int64_t blocks = (LATENCY + sound->count) / AUDIO_BLOCK + 1;
    const size_t air_bytes = (size_t)blocks * sizeof(iq_block);
    const size_t heard_bytes = (size_t)blocks * AUDIO_BLOCK * sizeof(float);
    iq_block *air = ga_host_alloc(queue, air_bytes);
    float *samples = ga_host_alloc(queue, heard_bytes);
    ga_array *heard = ga_empty(queue, GA_F32, GA_SHAPE(blocks, AUDIO_BLOCK));
    const bool steady = ga_read(air, air_bytes, GA_I16, broadcast(queue, sound, blocks)) == GA_OK &&
                        receive(heard, air);
    ga_read(samples, heard_bytes, GA_F32, heard);

    bool correct = ga_scope_end(scope) == GA_OK;
    if (correct) {
        const audio received = {samples + LATENCY, sound->count, RATE, 1};
        correct = audio_write(&received, wav_path) && sounds_alike(sound, &received) && steady;
    }
    ga_host_free(queue, air);
    ga_host_free(queue, samples);
    return correct;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: fm_radio AUDIO_FILE OUT.wav\n");
        return 2;
    }
    audio sound;
    const bool usable =
        audio_read(&sound, argv[1]) && ((sound.rate == RATE && sound.channels == 1) ||
                                        COMPLAIN("%s must be mono at %d Hz", argv[1], RATE));
    ga_queue *queue = usable ? ga_queue_open(NULL) : NULL;
    const bool correct = queue && play(queue, &sound, argv[2]);
    ga_queue_free(queue);
    free(sound.samples);
    return !correct;
}
