/* Checks the four transforms of many lengths, and prints the failures and the worst errors. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/integer.h"
#include "support/fourier.h"

static const char usage[] =
    "usage: gpuarray-fft-sweep [OPTION...] FIRST [LAST [STEP]]\n"
    "       gpuarray-fft-sweep [OPTION...] LENGTH,LENGTH,...\n"
    "Checks fft, ifft, rfft and irfft on $GPUARRAY_DEVICE, for lengths from 1 to 2^31.\n"
    "Process k of 16 takes its share of a range with: FIRST+k LAST 16\n"
    "  --double   in double precision\n"
    "  --columns  along the first axis of two\n"
    "  --forward  without the inverses: half the builds\n"
    "  --clfft    with the clFFT engine\n";

typedef struct sweep {
    ga_queue *queue;
    fourier_trial trial;
    bool forward_only;
    int64_t checked, failed;
    struct worst {
        double error;
        int64_t length;
    } worst[FOURIER_COUNT][2]; /* by whether the primes are all small */
} sweep;

static void check_length(sweep *s, int64_t length)
{
    /* Where it is cheap, the rows overflow a work-group and leave the last one ragged. */
    fourier_pair pair = make_pair(
        ga_clamped((1 << 16) / length | 1, 1, 259) + (s->trial.in_columns ? 4 : 0), length);
    for (ga_transform transform = 0; transform < FOURIER_COUNT; transform += 1 + s->forward_only) {
        s->trial.transform = transform;
        const double error = error_on_pair(s->queue, &pair, s->trial);
        const double limit = fourier_limit(s->trial.precision, length);
        struct worst *worst = &s->worst[transform][has_small_primes_only(length)];
        if (error >= worst->error)
            *worst = (struct worst){error, length};
        s->checked++;
        if (error <= limit)
            continue;
        s->failed++;
        printf("FAILED %s of %" PRId64 ": error %.2e, limit %.0e\n", fourier_calls[transform].name,
               length, error, limit);
        fflush(stdout);
    }
    free_pair(&pair);
    ga_queue_trim(s->queue);
}

static void report(const sweep *s)
{
    for (int smooth = 1; smooth >= 0; smooth--) {
        if (!s->worst[GA_TRANSFORM_FORWARD][smooth].length)
            continue;
        printf("worst, %s:", smooth ? "mixed radix" : "Bluestein");
        for (int k = 0; k < FOURIER_COUNT; k++)
            if (s->worst[k][smooth].length)
                printf("  %s %.2e at %" PRId64, fourier_calls[k].name, s->worst[k][smooth].error,
                       s->worst[k][smooth].length);
        printf("\n");
    }
    printf("%" PRId64 " passed, %" PRId64 " failed\n", s->checked - s->failed, s->failed);
}

/* Reads up to a comma or the end, and moves past it. 0 if that is no length. */
static int64_t next_length(const char **text)
{
    char *end;
    const int64_t length = strtoll(*text, &end, 10);
    *text = end + (*end == ',');
    return (*end == ',' || !*end) && length >= 1 && length <= (int64_t)1 << 31 ? length : 0;
}

static bool is_list(const char *text)
{
    while (next_length(&text))
        if (!*text)
            return true;
    return false;
}

static bool read_range(char **words, int count, int64_t *range)
{
    for (int k = 0; k < count && count <= 3; k++) {
        const char *text = words[k];
        range[k] = next_length(&text);
        if (!range[k] || *text)
            return false;
    }
    return (count == 2 || count == 3) && range[0] <= range[1];
}

static bool read_option(sweep *s, const char *word)
{
    if (strcmp(word, "--double") == 0)
        s->trial.precision = GA_F64;
    else if (strcmp(word, "--columns") == 0)
        s->trial.in_columns = true;
    else if (strcmp(word, "--forward") == 0)
        s->forward_only = true;
    else if (strcmp(word, "--clfft") == 0)
        s->trial.engine = GA_ENGINE_CLFFT;
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    sweep s = {.trial.precision = GA_F32};
    int first = 1;
    while (first < argc && read_option(&s, argv[first]))
        first++;
    const char *list = first == argc - 1 && is_list(argv[first]) ? argv[first] : NULL;
    int64_t range[] = {1, 0, 1};
    if (!list && !read_range(argv + first, argc - first, range)) {
        fputs(usage, stderr);
        return 2;
    }

    s.queue = ga_queue_open(NULL);
    if (!s.queue)
        return 1;
    printf("%s, %s\n", ga_device_name(ga_queue_device(s.queue)), ga_dtype_name(s.trial.precision));
    for (int64_t length; list && (length = next_length(&list));)
        check_length(&s, length);
    for (int64_t length = range[0]; length <= range[1]; length += range[2])
        check_length(&s, length);
    report(&s);
    ga_queue_free(s.queue);
    return s.failed > 0;
}
