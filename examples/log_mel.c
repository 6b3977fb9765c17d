/* The log-mel spectrogram that the Whisper speech recogniser takes as its input: 80 bands for each
 * 10 ms of a mono recording at 16 kHz. The recording is not padded or cut to Whisper's 30 seconds.
 *
 *     log_mel AUDIO_FILE [OUT.npy] */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "spectrogram/audio.h"

enum { RATE = 16000, FRAME = 400, HOP = 160, BINS = FRAME / 2 + 1, BANDS = 80 };

/* Slaney's scale is linear up to 1 kHz, which is 15 mels. Above that, 27 mels multiply the
 * frequency by 6.4. */
static double hertz_of(double mel)
{
    return mel < 15 ? 1000 * mel / 15 : 1000 * pow(6.4, (mel - 15) / 27);
}

/* Triangles of unit area, as (BANDS, BINS). Each one ends at the peaks of its neighbours. */
static ga_array *mel_filters(ga_queue *queue)
{
    const double top_mel = 15 + 27 * log(RATE / 2000.0) / log(6.4);
    float hertz[BANDS + 2];
    for (int i = 0; i < BANDS + 2; i++)
        hertz[i] = (float)hertz_of(top_mel * i / (BANDS + 1));

    ga_array *edges = ga_from_host(queue, GA_F32, GA_SHAPE(BANDS + 2, 1), hertz);
    ga_array *bins = ga_rfftfreq(GA_LAZY, queue, GA_F32, FRAME, 1.0 / RATE);
    return ga_eval(
        GA_NEW,
        "f, low, peak, high -> 2 / (high - low) * "
        "maximum(0, minimum((f - low) / (peak - low), (high - f) / (high - peak)))",
        GA_ARGS(bins, ga_slice(edges, ":-2"), ga_slice(edges, "1:-1"), ga_slice(edges, "2:")));
}

/* A recipe for the power spectra, as (frames, BINS). Frame k is centred on sample k * HOP, and
 * Whisper drops the last one. */
static ga_array *power_spectra(const ga_array *signal)
{
    ga_array *hann = ga_hann(GA_NEW, ga_queue_of(signal), GA_F32, FRAME, GA_PERIODIC);
    const ga_ints half = GA_INTS(FRAME / 2);
    ga_array *padded = ga_pad(GA_LAZY, signal, half, half, GA_PAD_REFLECT);
    ga_array *frames = ga_slice(ga_windows(padded, 0, FRAME, HOP), ":-1");
    return ga_abs2(GA_LAZY, ga_rfft(GA_LAZY, ga_multiply(GA_LAZY, frames, hann), NULL));
}

/* Prints a recipe's plan and runs it. Gives NULL unless the host computes the same result. */
static ga_array *run_checked(const ga_array *recipe)
{
    char plan[2048];
    if (ga_explain(plan, sizeof plan, GA_NEW, recipe) >= 0)
        fputs(plan, stdout);
    ga_array *result = ga_copy(GA_NEW, recipe);
    return ga_check(result, recipe, NULL) == GA_OK ? result : NULL;
}

/* The features, as (BANDS, frames), clamped to 80 dB below their maximum. */
static ga_array *log_mel(const ga_array *signal, const ga_array *filters)
{
    ga_array *mel = ga_matmul(GA_LAZY, filters, ga_permute(power_spectra(signal), GA_ALL_AXES));
    ga_array *level = ga_log10(GA_LAZY, ga_maximum(GA_LAZY, mel, 1e-10));
    return run_checked(ga_eval(GA_LAZY, "level, top -> (maximum(level, top - 8) + 4) / 4",
                               GA_ARGS(level, ga_max(GA_LAZY, level, GA_ALL_AXES))));
}

/* Saves the features too, unless `npy_path` is NULL. */
static bool extract(ga_queue *queue, const audio *sound, const char *npy_path)
{
    const ga_scope scope = ga_scope_begin();
    ga_array *signal = ga_from_host(queue, GA_F32, GA_SHAPE(sound->count), sound->samples);
    ga_array *features = log_mel(signal, mel_filters(queue));
    if (features) {
        printf("%d bands of %" PRId64 " frames agree with the host\n", BANDS,
               ga_extent(features, 1));
        if (npy_path)
            ga_save(npy_path, features);
    }
    return ga_scope_end(scope) == GA_OK;
}

static bool suits_whisper(const audio *sound, const char *path)
{
    if (sound->rate == RATE && sound->channels == 1 && sound->count >= FRAME)
        return true;
    fprintf(stderr,
            "log_mel: %s has %" PRId64 " x %d samples at %d Hz, but it must be mono at %d Hz, with "
            "%d samples or more\n",
            path, sound->count, sound->channels, sound->rate, RATE, FRAME);
    return false;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fprintf(stderr, "usage: log_mel AUDIO_FILE [OUT.npy]\n");
        return 2;
    }
    audio sound;
    const bool usable = audio_read(&sound, argv[1]) && suits_whisper(&sound, argv[1]);
    ga_queue *queue = usable ? ga_queue_open(NULL) : NULL;
    const bool correct = queue && extract(queue, &sound, argc == 3 ? argv[2] : NULL);
    ga_queue_free(queue);
    free(sound.samples);
    return !correct;
}
