#include "picture.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "colours.h"
#include "complain.h"
#include "font.h"

enum { PLOT_TOP = 104, PLOT_HEIGHT = 512, TICK = 6, SHADES = 1024 };

static const box plot = {92, PLOT_TOP, PLOT_WIDTH, PLOT_HEIGHT};
static const box side = {1324, PLOT_TOP, 136, PLOT_HEIGHT};
static const box bar = {1484, PLOT_TOP, 18, PLOT_HEIGHT};

static const colour paper = {17, 18, 26}, rule = {86, 90, 108}, faint = {38, 40, 54};
static const colour bright = {240, 241, 246}, plain = {184, 188, 204};

/* What the edges of a box stand for, left to right or foot to top. */
typedef struct axis {
    double low, high;
    double step; /* between ticks */
    const char *label;
} axis;

typedef enum edge { BELOW, LEFT, RIGHT } edge;

static double clamp(double value, double low, double high)
{
    return fmax(low, fmin(high, value));
}

double lowest_level(const spectrogram *s)
{
    double loudest = SILENCE;
    for (int64_t i = 0; i < (s->plan.top_bin + 1) * s->plan.columns; i++)
        loudest = fmax(loudest, s->image[i]);
    return fmax(SILENCE, 5 * round(loudest / 5) - LEVEL_RANGE);
}

/* The level between the image's rows and columns. */
static double level_at(const spectrogram *s, double row, double column)
{
    row = clamp(row, 0, s->plan.top_bin);
    column = clamp(column, 0, (double)(s->plan.columns - 1));
    const float *upper = s->image + (int64_t)floor(row) * s->plan.columns;
    const float *lower = s->image + (int64_t)ceil(row) * s->plan.columns;
    const int left = (int)floor(column), right = (int)ceil(column);
    const double across = column - left, down = row - floor(row);
    return (1 - down) * ((1 - across) * upper[left] + across * upper[right]) +
           down * ((1 - across) * lower[left] + across * lower[right]);
}

static void draw_levels(canvas *page, const spectrogram *s, double lowest)
{
    colour shades[SHADES];
    for (int i = 0; i < SHADES; i++)
        shades[i] = heat_colour((double)i / (SHADES - 1));

    /* In samples: from one column to the next, and to the middle of the first. */
    const double step = (double)(s->plan.group * s->plan.hop);
    const double first = (step - (double)s->plan.hop + (double)s->plan.length) / 2;
    for (int y = 0; y < plot.height; y++) {
        const double row = (y + 0.5) / plot.height * s->plan.top_bin;
        for (int x = 0; x < plot.width; x++) {
            const double sample = (x + 0.5) / plot.width * (double)s->sound->count;
            const double heat = (level_at(s, row, (sample - first) / step) - lowest) / LEVEL_RANGE;
            page->pixels[plot.top + y][plot.left + x] =
                shades[(int)(clamp(heat, 0, 1) * (SHADES - 1))];
        }
        canvas_fill(page, (box){bar.left, bar.top + y, bar.width, 1},
                    shades[(bar.height - 1 - y) * (SHADES - 1) / (bar.height - 1)]);
    }
}

static void draw_welch(canvas *page, const spectrogram *s, double lowest)
{
    canvas_fill(page, side, heat_colour(0));
    for (int level = 20 * (int)ceil(lowest / 20); level < lowest + LEVEL_RANGE; level += 20) {
        const int x = side.left + (int)((level - lowest) / LEVEL_RANGE * side.width);
        canvas_fill(page, (box){x, side.top, 1, side.height}, faint);
    }
    point curve[MAX_FRAME / 2 + 1];
    for (int bin = 0; bin <= s->plan.top_bin; bin++) {
        const double heat = clamp((s->welch[bin] - lowest) / LEVEL_RANGE, 0, 1);
        const double height = (double)bin / s->plan.top_bin;
        curve[bin] = (point){side.left + heat * side.width, side.top + (1 - height) * side.height};
    }
    canvas_stroke(page, curve, s->plan.top_bin + 1, 1.6, heat_colour(0.8));
}

static void draw_frame(canvas *page, box area)
{
    const int right = area.left + area.width, foot = area.top + area.height;
    canvas_fill(page, (box){area.left - 1, area.top - 1, area.width + 2, 1}, rule);
    canvas_fill(page, (box){area.left - 1, foot, area.width + 2, 1}, rule);
    canvas_fill(page, (box){area.left - 1, area.top, 1, area.height}, rule);
    canvas_fill(page, (box){right, area.top, 1, area.height}, rule);
}

/* An axis from 0, cut at round numbers into at most `parts` parts. */
static axis round_axis(double high, int parts, const char *label)
{
    const double power = pow(10, floor(log10(high / parts)));
    const double least = high / parts / power;
    return (axis){0, high, power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10), label};
}

static void draw_tick(canvas *page, box area, edge where, double fraction, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    if (where == BELOW) {
        const int x = area.left + (int)lround(fraction * (area.width + 1)) - 1;
        const int foot = area.top + area.height;
        canvas_fill(page, (box){x, foot, 1, TICK}, rule);
        draw_text(page, (point){x + 0.5, foot + 20}, text, (text_style){12, plain, .anchor = 0.5});
        return;
    }
    const int y = area.top + area.height - (int)lround(fraction * (area.height + 1));
    const int x = where == LEFT ? area.left - TICK : area.left + area.width;
    canvas_fill(page, (box){x, y, TICK, 1}, rule);
    draw_text(page, (point){where == LEFT ? x - 7 : x + TICK + 7, y + 0.5}, text,
              (text_style){12, plain, .anchor = where == LEFT});
}

static void draw_axis(canvas *page, box area, edge where, axis scale)
{
    const double step = scale.step;
    for (int tick = (int)ceil(scale.low / step); tick * step <= scale.high; tick++)
        draw_tick(page, area, where, (tick * step - scale.low) / (scale.high - scale.low),
                  tick * step);

    const double middle = area.top + area.height / 2.0;
    const point places[] = {
        [BELOW] = {area.left + area.width / 2.0, area.top + area.height + 52},
        [LEFT] = {area.left - 60, middle},
        [RIGHT] = {area.left + area.width + 68, middle},
    };
    draw_text(page, places[where], scale.label, (text_style){14, bright, 0.5, where != BELOW});
    draw_frame(page, area);
}

static void draw_axes(canvas *page, const spectrogram *s, double lowest)
{
    const double seconds = (double)s->sound->count / s->sound->rate;
    const double hertz = (double)s->plan.top_bin * s->sound->rate / (double)s->plan.length;
    draw_axis(page, plot, BELOW,
              seconds < 600 ? round_axis(seconds, 16, "Time (s)")
                            : round_axis(seconds / 60, 16, "Time (min)"));
    draw_axis(page, plot, LEFT, round_axis(hertz / 1000, 11, "Frequency (kHz)"));
    draw_axis(page, side, BELOW, (axis){lowest, lowest + LEVEL_RANGE, 40, "Mean (dB)"});
    draw_axis(page, bar, RIGHT, (axis){lowest, lowest + LEVEL_RANGE, 10, "Level (dB full scale)"});
}

static void draw_heading(canvas *page, const spectrogram *s, const char *title)
{
    const double room = bar.left + bar.width - plot.left;
    const double size = 20 * fmin(1, room / fmax(1, text_width(title, 20)));
    draw_text(page, (point){plot.left, 40}, title, (text_style){size, .ink = bright});

    char text[160];
    snprintf(text, sizeof text,
             "%.4g s at %g kHz, in Hann windows of %" PRId64 " samples, %" PRId64 " apart",
             (double)s->sound->count / s->sound->rate, s->sound->rate / 1000.0, s->plan.length,
             s->plan.hop);
    draw_text(page, (point){plot.left, 76}, text, (text_style){13, .ink = plain});
    draw_text(page, (point){side.left + side.width / 2.0, 76}, "Welch spectrum",
              (text_style){13, plain, .anchor = 0.5});
}

bool picture_save(const spectrogram *s, const char *title, const char *path)
{
    canvas *page = calloc(1, sizeof *page);
    if (!page)
        return COMPLAIN("no memory for the picture");
    const double lowest = lowest_level(s);
    canvas_fill(page, (box){0, 0, CANVAS_WIDTH, CANVAS_HEIGHT}, paper);
    draw_levels(page, s, lowest);
    draw_welch(page, s, lowest);
    draw_axes(page, s, lowest);
    draw_heading(page, s, title);
    const bool saved = canvas_save(page, path);
    free(page);
    return saved;
}
