/* Draws the spectrogram of an audio file, computed on the device and checked on the host. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "complain.h"
#include "picture.h"

/* The host reference is slow, so it checks only as many columns as have this many points. */
enum { CHECKED_POINTS = 1 << 21 };

/* Float rounding stays far below this, in dB, even at the foot of the picture's range. */
static const double max_error = 0.1;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static size_t image_bytes(const framing *plan)
{
    return (size_t)((plan->top_bin + 1) * plan->columns) * sizeof(float);
}

/* The library prints the cause of any failure, and the scope's end reports it. */
static bool compute(ga_queue *q, spectrogram *s)
{
    const ga_scope scope = ga_scope_begin();
    const levels result = analyse(GA_NEW, q, s->sound, &s->plan);
    ga_read(s->image, image_bytes(&s->plan), GA_F32, result.image);
    ga_read(s->welch, (size_t)(s->plan.length / 2 + 1) * sizeof(float), GA_F32, result.welch);
    return ga_scope_end(scope) == GA_OK;
}

static bool compute_timed(ga_queue *q, spectrogram *s)
{
    const double start = milliseconds();
    if (!compute(q, s))
        return false;
    const double warm = milliseconds();
    if (!compute(q, s))
        return false;
    printf("time:    %.2f ms for %" PRId64 " frames, transfers included (%.0f ms the first time)\n",
           milliseconds() - warm, s->plan.columns * s->plan.group, warm - start);
    return true;
}

/* A parabola through the highest bin and its neighbours finds the peak between bins. */
static void print_peak(const spectrogram *s)
{
    const int64_t last = s->plan.length / 2;
    int64_t peak = 0;
    for (int64_t bin = 1; bin <= last; bin++)
        if (s->welch[bin] > s->welch[peak])
            peak = bin;
    if (s->welch[peak] < SILENCE + 1) {
        printf("peak:    none, as the audio is silent\n");
        return;
    }

    double offset = 0, level = s->welch[peak];
    if (peak > 0 && peak < last) {
        const double before = s->welch[peak - 1], after = s->welch[peak + 1];
        offset = 0.5 * (before - after) / (before - 2 * level + after);
        level -= 0.25 * (before - after) * offset;
    }
    printf("peak:    %.1f Hz at %.1f dB, in the Welch spectrum\n",
           ((double)peak + offset) * s->sound->rate / (double)s->plan.length, level);
}

/* Over the levels that the picture shows. NaN if either side has one. */
static double largest_difference(const spectrogram *s, const float *want, int64_t columns)
{
    const double lowest = lowest_level(s);
    double largest = 0;
    for (int64_t row = 0; row <= s->plan.top_bin; row++) {
        for (int64_t column = 0; column < columns; column++) {
            const double a = s->image[row * s->plan.columns + column], b = *want++;
            if (isnan(a) || isnan(b))
                return NAN;
            largest = fmax(largest, fabs(fmax(a, lowest) - fmax(b, lowest)));
        }
    }
    return largest;
}

static bool check(ga_queue *q, const spectrogram *s)
{
    framing part = s->plan;
    const int64_t affordable = 1 + CHECKED_POINTS / (s->sound->channels * part.group * part.length);
    part.columns = affordable < part.columns ? affordable : part.columns;
    float *want = malloc(image_bytes(&part));
    if (!want)
        return COMPLAIN("no memory for the reference");

    const ga_scope scope = ga_scope_begin();
    const levels recipes = analyse(GA_LAZY, q, s->sound, &part);
    ga_reference(want, image_bytes(&part), GA_F32, recipes.image);
    const bool interpreted = ga_scope_end(scope) == GA_OK;
    const double error = interpreted ? largest_difference(s, want, part.columns) : NAN;
    free(want);
    if (!interpreted)
        return false;
    printf("error:   at most %.2g dB against the host reference, over %" PRId64 " of %" PRId64
           " columns\n",
           error, part.columns, s->plan.columns);
    return error <= max_error || COMPLAIN("the device's result is wrong by %g dB", error);
}

static bool draw(const audio *sound, const char *input, const char *output)
{
    spectrogram s = {.sound = sound, .plan = framing_for(sound->count, sound->rate, PLOT_WIDTH)};
    if (!s.plan.columns)
        return COMPLAIN("%s: too short: it has %" PRId64 " samples, and one frame takes %" PRId64,
                        input, sound->count, s.plan.length);
    printf("audio:   %.2f s at %d Hz, %d channel%s\n", (double)sound->count / sound->rate,
           sound->rate, sound->channels, sound->channels > 1 ? "s" : "");

    s.image = malloc(image_bytes(&s.plan));
    if (!s.image)
        return COMPLAIN("no memory for the spectrogram");
    ga_queue *q = ga_queue_open(NULL);
    if (q)
        printf("device:  %s\n", ga_device_name(ga_queue_device(q)));
    const char *slash = strrchr(input, '/');
    const bool ok = q && compute_timed(q, &s) && check(q, &s) &&
                    picture_save(&s, slash ? slash + 1 : input, output);
    if (ok) {
        print_peak(&s);
        printf("picture: %s\n", output);
    }
    ga_queue_free(q);
    free(s.image);
    return ok;
}

static bool are_distinct(const char *input, const char *output)
{
    struct stat in, out;
    if (stat(input, &in) == 0 && stat(output, &out) == 0 && in.st_dev == out.st_dev &&
        in.st_ino == out.st_ino)
        return COMPLAIN("cannot write %s: it is the input", output);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        const bool asked = argc == 2 && strcmp(argv[1], "--help") == 0;
        fprintf(asked ? stdout : stderr,
                "usage: spectrogram IN OUT.png\n"
                "IN is any audio file that libsndfile reads. GPUARRAY_DEVICE picks the device.\n");
        return asked ? EXIT_SUCCESS : 2;
    }
    const char *input = argv[1], *output = argv[2];
    audio sound;
    const bool ok =
        audio_read(&sound, input) && are_distinct(input, output) && draw(&sound, input, output);
    free(sound.samples);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
