#include "picture.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <cairo.h>

#include "colours.h"
#include "complain.h"

enum { PAGE_WIDTH = 1600, PAGE_HEIGHT = 700, PLOT_TOP = 104, PLOT_HEIGHT = 512 };
enum { TICK = 6, SHADES = 1024 };

typedef struct box {
    int left, top, width, height;
} box;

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

typedef struct text_style {
    double size; /* in pixels */
    colour ink;
    double anchor; /* where the text's place lies along it: 0 at its start, and 1 at its end */
    bool upright;  /* it reads upwards */
} text_style;

static void set_ink(cairo_t *page, colour ink)
{
    cairo_set_source_rgb(page, ink.red / 255.0, ink.green / 255.0, ink.blue / 255.0);
}

static void fill(cairo_t *page, box area, colour ink)
{
    set_ink(page, ink);
    cairo_rectangle(page, area.left, area.top, area.width, area.height);
    cairo_fill(page);
}

static double text_width(cairo_t *page, const char *text, double size)
{
    cairo_text_extents_t extents;
    cairo_set_font_size(page, size);
    cairo_text_extents(page, text, &extents);
    return extents.x_advance;
}

/* (x, y) is halfway up the digits, whose height is about 0.7 of the size. */
static void draw_text(cairo_t *page, double x, double y, const char *text, text_style style)
{
    cairo_save(page);
    cairo_translate(page, x, y);
    cairo_rotate(page, style.upright ? -M_PI / 2 : 0);
    cairo_move_to(page, -style.anchor * text_width(page, text, style.size), 0.35 * style.size);
    set_ink(page, style.ink);
    cairo_show_text(page, text);
    cairo_restore(page);
}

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

static void draw_levels(cairo_t *page, const spectrogram *s, double lowest)
{
    colour shades[SHADES];
    for (int i = 0; i < SHADES; i++)
        shades[i] = heat_colour((double)i / (SHADES - 1));

    cairo_surface_t *surface = cairo_get_target(page);
    cairo_surface_flush(surface);
    uint32_t(*pixels)[PAGE_WIDTH] = (void *)cairo_image_surface_get_data(surface);

    /* In samples: from one column to the next, and to the middle of the first. */
    const double step = (double)(s->plan.group * s->plan.hop);
    const double first = (step - (double)s->plan.hop + (double)s->plan.length) / 2;
    for (int y = 0; y < plot.height; y++) {
        const double row = (y + 0.5) / plot.height * s->plan.top_bin;
        for (int x = 0; x < plot.width; x++) {
            const double sample = (x + 0.5) / plot.width * (double)s->sound->count;
            const double heat = (level_at(s, row, (sample - first) / step) - lowest) / LEVEL_RANGE;
            const colour shade = shades[(int)(clamp(heat, 0, 1) * (SHADES - 1))];
            pixels[plot.top + y][plot.left + x] =
                (uint32_t)(shade.red << 16 | shade.green << 8 | shade.blue);
        }
    }
    cairo_surface_mark_dirty(surface);
    for (int y = 0; y < bar.height; y++)
        fill(page, (box){bar.left, bar.top + y, bar.width, 1},
             shades[(bar.height - 1 - y) * (SHADES - 1) / (bar.height - 1)]);
}

/* It spans the whole curve, in at most three parts that are multiples of 20 dB. */
static axis welch_axis(const spectrogram *s)
{
    double least = s->welch[0], most = s->welch[0];
    for (int bin = 1; bin <= s->plan.top_bin; bin++) {
        least = fmin(least, s->welch[bin]);
        most = fmax(most, s->welch[bin]);
    }
    const double low = 10 * floor(least / 10 - 0.1), high = 10 * ceil(most / 10 + 0.1);
    return (axis){low, high, 20 * ceil((high - low) / 60), "Mean (dB)"};
}

static void draw_welch(cairo_t *page, const spectrogram *s)
{
    const axis scale = welch_axis(s);
    const double per_decibel = side.width / (scale.high - scale.low);
    fill(page, side, heat_colour(0));
    for (int level = 20 * (int)ceil(scale.low / 20); level < scale.high; level += 20)
        fill(page,
             (box){side.left + (int)((level - scale.low) * per_decibel), side.top, 1, side.height},
             faint);

    for (int bin = 0; bin <= s->plan.top_bin; bin++)
        cairo_line_to(page, side.left + (s->welch[bin] - scale.low) * per_decibel,
                      side.top + side.height * (1 - (double)bin / s->plan.top_bin));
    set_ink(page, heat_colour(0.8));
    cairo_set_line_width(page, 1.6);
    cairo_set_line_join(page, CAIRO_LINE_JOIN_ROUND);
    cairo_stroke(page);
}

static void draw_frame(cairo_t *page, box area)
{
    set_ink(page, rule);
    cairo_set_line_width(page, 1);
    cairo_rectangle(page, area.left - 0.5, area.top - 0.5, area.width + 1, area.height + 1);
    cairo_stroke(page);
}

/* An axis from 0, cut at round numbers into at most `parts` parts. */
static axis round_axis(double high, int parts, const char *label)
{
    const double power = pow(10, floor(log10(high / parts)));
    const double least = high / parts / power;
    return (axis){0, high, power * (least <= 1 ? 1 : least <= 2 ? 2 : least <= 5 ? 5 : 10), label};
}

static void draw_tick(cairo_t *page, box area, edge where, double fraction, double value)
{
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    if (where == BELOW) {
        const int x = area.left + (int)lround(fraction * (area.width + 1)) - 1;
        const int foot = area.top + area.height;
        fill(page, (box){x, foot, 1, TICK}, rule);
        draw_text(page, x + 0.5, foot + 20, text, (text_style){16, plain, .anchor = 0.5});
        return;
    }
    const int y = area.top + area.height - (int)lround(fraction * (area.height + 1));
    const int x = where == LEFT ? area.left - TICK : area.left + area.width;
    fill(page, (box){x, y, TICK, 1}, rule);
    draw_text(page, where == LEFT ? x - 7 : x + TICK + 7, y + 0.5, text,
              (text_style){16, plain, .anchor = where == LEFT});
}

static void draw_axis(cairo_t *page, box area, edge where, axis scale)
{
    const double step = scale.step;
    for (int tick = (int)ceil(scale.low / step); tick * step <= scale.high; tick++)
        draw_tick(page, area, where, (tick * step - scale.low) / (scale.high - scale.low),
                  tick * step);

    const double middle = area.top + area.height / 2.0;
    const double places[][2] = {
        [BELOW] = {area.left + area.width / 2.0, area.top + area.height + 52},
        [LEFT] = {area.left - 60, middle},
        [RIGHT] = {area.left + area.width + 68, middle},
    };
    draw_text(page, places[where][0], places[where][1], scale.label,
              (text_style){18, bright, 0.5, where != BELOW});
    draw_frame(page, area);
}

static void draw_axes(cairo_t *page, const spectrogram *s, double lowest)
{
    const double seconds = (double)s->sound->count / s->sound->rate;
    const double hertz = (double)s->plan.top_bin * s->sound->rate / (double)s->plan.length;
    draw_axis(page, plot, BELOW,
              seconds < 600 ? round_axis(seconds, 16, "Time (s)")
                            : round_axis(seconds / 60, 16, "Time (min)"));
    draw_axis(page, plot, LEFT, round_axis(hertz / 1000, 11, "Frequency (kHz)"));
    draw_axis(page, side, BELOW, welch_axis(s));
    draw_axis(page, bar, RIGHT, (axis){lowest, lowest + LEVEL_RANGE, 10, "Level (dB full scale)"});
}

/* Cairo draws nothing more once it is given text that is not UTF-8, so a copy of the page tries
 * the title. If that fails, each byte beyond ASCII becomes a question mark. */
static void make_drawable(cairo_t *page, char *title)
{
    cairo_t *trial = cairo_create(cairo_get_target(page));
    text_width(trial, title, 1);
    for (char *at = title; *at && cairo_status(trial) == CAIRO_STATUS_INVALID_STRING; at++)
        *at = (char)((unsigned char)*at < 128 ? *at : '?');
    cairo_destroy(trial);
}

static void draw_heading(cairo_t *page, const spectrogram *s, const char *name)
{
    char title[256];
    snprintf(title, sizeof title, "%s", name);
    make_drawable(page, title);
    const double room = bar.left + bar.width - plot.left;
    const double size = 26 * fmin(1, room / fmax(1, text_width(page, title, 26)));
    draw_text(page, plot.left, 40, title, (text_style){size, .ink = bright});

    char text[160];
    snprintf(text, sizeof text,
             "%.4g s at %g kHz, in Hann windows of %" PRId64 " samples, %" PRId64 " apart",
             (double)s->sound->count / s->sound->rate, s->sound->rate / 1000.0, s->plan.length,
             s->plan.hop);
    draw_text(page, plot.left, 76, text, (text_style){17, .ink = plain});
    draw_text(page, side.left + side.width / 2.0, 76, "Welch spectrum",
              (text_style){17, plain, .anchor = 0.5});
}

bool picture_save(const spectrogram *s, const char *title, const char *path)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, PAGE_WIDTH, PAGE_HEIGHT);
    cairo_t *page = cairo_create(surface);
    if (cairo_status(page) == CAIRO_STATUS_SUCCESS) {
        const double lowest = lowest_level(s);
        cairo_select_font_face(page, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                               CAIRO_FONT_WEIGHT_NORMAL);
        fill(page, (box){0, 0, PAGE_WIDTH, PAGE_HEIGHT}, paper);
        draw_levels(page, s, lowest);
        draw_welch(page, s);
        draw_axes(page, s, lowest);
        draw_heading(page, s, title);
    }
    cairo_status_t status = cairo_status(page);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_write_to_png(surface, path);
    const char *cause =
        status == CAIRO_STATUS_WRITE_ERROR ? strerror(errno) : cairo_status_to_string(status);
    cairo_destroy(page);
    cairo_surface_destroy(surface);
    return status == CAIRO_STATUS_SUCCESS || COMPLAIN("cannot write %s: %s", path, cause);
}
