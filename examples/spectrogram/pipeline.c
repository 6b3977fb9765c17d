#include "pipeline.h"

#include <math.h>

enum { MIN_FRAME = 64, HIGHEST_HERTZ = 20000 };

/* Long enough to part the harmonics of a voice, and short enough to follow its syllables. */
static const double frame_seconds = 0.03;

static int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

framing framing_for(int64_t samples, int rate, int64_t width)
{
    framing plan = {.length = MIN_FRAME};
    while (plan.length < MAX_FRAME && (double)plan.length < frame_seconds * rate)
        plan.length *= 2;
    plan.top_bin = (int)ceil((double)plan.length * fmin(0.5, (double)HIGHEST_HERTZ / rate));

    /* Frames overlap by half or more, so that no sample goes unseen. */
    const int64_t starts = samples - plan.length + 1;
    if (starts > 0) {
        plan.group = divide_up(starts, width * plan.length / 2);
        plan.hop = divide_up(starts, width * plan.group);
        plan.columns = divide_up(starts, plan.hop) / plan.group;
    }
    return plan;
}

int64_t framing_span(const framing *plan)
{
    return (plan->columns * plan->group - 1) * plan->hop + plan->length;
}

/* A Hann window, scaled so that a sine's bin holds its amplitude. */
static ga_array *hann(ga_queue *q, int64_t length)
{
    float window[MAX_FRAME];
    for (int64_t i = 0; i < length; i++)
        window[i] = (float)((1 - cos(2 * M_PI * (double)i / (double)length)) * 2 / (double)length);
    return ga_from_host(q, GA_F32, GA_SHAPE(length), window);
}

static ga_array *decibels(const ga_array *power)
{
    ga_array *never_zero = ga_add(GA_LAZY, power, pow(10, SILENCE / 10));
    return ga_multiply(GA_LAZY, 10, ga_log10(GA_LAZY, never_zero));
}

/* The level of a mix of the channels, on the first axis, as if they were in phase: mixing the
 * samples would lose whatever is not. A sine's bin stands for its mirror image too, and the first
 * and last bins have none, so they count half. */
static ga_array *mixed(const ga_array *power, const framing *plan)
{
    ga_array *amplitude = ga_mean(GA_LAZY, ga_sqrt(GA_LAZY, power), GA_AXES(0));
    ga_array *bin = ga_arange(GA_LAZY, ga_queue_of(power), GA_I32, 0, plan->length / 2 + 1, 1);
    return ga_eval(GA_LAZY, "a, k, last -> a * a if 0 < k < last else a * a / 2",
                   GA_ARGS(amplitude, bin, plan->length / 2));
}

levels analyse(ga_array *stage, ga_queue *q, const audio *sound, const framing *plan)
{
    ga_array *samples =
        ga_from_host(q, GA_F32, GA_SHAPE(framing_span(plan), sound->channels), sound->samples);
    ga_array *frames = ga_windows(ga_permute(samples, GA_AXES(1, 0)), 1, plan->length, plan->hop);
    ga_array *groups =
        ga_reshape(frames, GA_SHAPE(sound->channels, plan->columns, plan->group, plan->length));
    ga_array *tapered = ga_multiply(GA_LAZY, groups, hann(q, plan->length));
    ga_array *power = ga_abs2(GA_LAZY, ga_rfft(GA_LAZY, tapered, NULL));
    ga_array *columns = ga_copy(stage, mixed(ga_mean(GA_LAZY, power, GA_AXES(2)), plan));

    ga_array *band = ga_slice(columns, ":, %d::-1", plan->top_bin);
    return (levels){
        .image = ga_transpose(GA_LAZY, decibels(band), GA_ALL_AXES),
        .welch = decibels(ga_mean(GA_LAZY, columns, GA_AXES(0))),
    };
}
