/* The search for the passes of one sweep. */
#include "engine/fft/method.h"

#include <math.h>

#include "base/integer.h"
#include "engine/fft/estimate.h"
#include "engine/hardware.h"
#include "runtime/device/knobs.h"

/* The sizes in kernels/fft/butterflies.cl, falling. */
static const int butterflies[] = {35, 32, 30, 28, 27, 25, 24, 21, 20, 18, 16, 15, 14,
                                  13, 12, 11, 10, 9,  8,  7,  6,  5,  4,  3,  2};

enum { GPU_ITEM_BYTES = 256 }; /* of points in one work-item's registers */

int64_t ga_fft_input_count(const ga_fft_node *fft)
{
    return fft->transform == GA_TRANSFORM_REAL_INVERSE ? fft->length / 2 + 1 : fft->length;
}

int64_t ga_fft_output_count(const ga_fft_node *fft)
{
    return fft->transform == GA_TRANSFORM_REAL_FORWARD ? fft->length / 2 + 1 : fft->length;
}

int ga_fft_pass_count(const ga_fft_passes *passes)
{
    int count = 1;
    while (count < GA_MAX_PASSES && passes->radices[count] > 1)
        count++;
    return count;
}

bool ga_fft_rows_fit(const ga_traits *traits, ga_dtype dtype, const ga_fft_passes *passes,
                     int64_t rows)
{
    /* A row's pitch may add a line of padding. */
    const int64_t lines = ga_divide_up(rows, passes->rows);
    const int64_t size = ga_dtype_bytes(dtype), items = lines * passes->items;
    return items <= traits->max_group_size &&
           ga_larger(passes->points * size, GA_FFT_LIGHT_ITEM_BYTES) / 4 + GA_FFT_OTHER_REGISTERS <=
               ga_registers_in_group(items) &&
           lines * (passes->places * size + GA_GPU_LINE_BYTES) <= traits->local_bytes;
}

bool ga_fft_loads_flat(const ga_fft_passes *passes)
{
    return passes->items == 1 && passes->length >= 8;
}

bool ga_fft_stores_flat(const ga_fft_passes *passes, ga_dtype dtype, bool has_pairs)
{
    const int sectors = has_pairs || passes->rows > 1 ? 2 : 3;
    return passes->items * ga_dtype_bytes(dtype) < (int64_t)sectors * GA_SECTOR_BYTES;
}

typedef struct search {
    const ga_traits *traits;
    ga_dtype dtype;
    int most_points;             /* that a GPU's work-item may hold */
    int least_items, most_items; /* both 0, unless the work-items of a row are bounded */
    int group;                   /* 0, or a multiple of the work-items */
    const ga_fft_use *use;       /* NULL, unless the estimate decides */
    int most_passes;
    int to_beat; /* the passes without the largest butterfly, or 0 if that is not to be used */
    ga_fft_passes trial, best;
    int best_lines;
    double least_cost;
} search;

static search begin_search(const ga_traits *traits, ga_dtype dtype, const ga_fft_passes *like,
                           int item_bytes)
{
    return (search){traits,
                    dtype,
                    item_bytes / (int)ga_dtype_size(dtype),
                    .most_passes = GA_MAX_PASSES,
                    .trial = {.length = like->length, .rows = like->rows},
                    .least_cost = INFINITY};
}

static void offer(search *s, double cost_per_point, int lines)
{
    const double cost = cost_per_point * s->trial.size;
    if (cost < s->least_cost) {
        s->least_cost = cost;
        s->best = s->trial;
        s->best_lines = lines;
    }
}

/* With the padding of kernels/fft/passes_gpu.cl, in either order of the radices. */
static int count_places(const ga_fft_passes *passes, int count)
{
    int most = passes->size + 1 + (passes->rows > 1 ? GA_TWIN_NORMS : 0);
    for (int mirrored = 0; mirrored < 2; mirrored++) {
        for (int k = 0, span = 1; k + 1 < count; k++) {
            const int radix = passes->radices[mirrored ? count - 1 - k : k];
            if (radix % 2 == 0 && span < 16 && ga_is_pow2(span))
                most = (int)ga_larger(most, passes->size + passes->size / radix);
            span *= radix;
        }
    }
    return most;
}

/* In passes, for a butterfly that no longer fits the registers. */
static double spill_cost(const search *s, ga_knob_id knob, int radix)
{
    const int largest = ga_knob_value(s->traits->tuning, knob);
    return 0.64 * (double)ga_larger(radix - largest, 0) / largest;
}

/* The largest butterfly takes more registers than a work-item should, so it must save a pass. */
static bool has_room(const search *s, int count)
{
    const ga_fft_passes *trial = &s->trial;
    const bool saves_a_pass = trial->radices[0] == butterflies[0] && count < s->to_beat;
    return trial->points <= (saves_a_pass ? butterflies[0] : s->most_points) &&
           ga_fft_rows_fit(s->traits, s->dtype, trial, 1);
}

/* Tries groups around the usual size, or across the rows, accesses around a cache line. */
static void estimate_groups(search *s)
{
    enum { FEWEST_ITEMS = 56 };
    static const int quarters[] = {2, 3, 4, 6, 8};
    const ga_fft_passes *trial = &s->trial;
    const int usual = ga_knob_value(s->traits->tuning, GA_KNOB_GPU_FFT_GROUP);
    const double spills = 0.1 * spill_cost(s, GA_KNOB_GPU_FFT_RADIX, trial->radices[0]);
    for (int k = 0; k < (s->group ? 1 : GA_LENGTH(quarters)); k++) {
        const int lines = s->group ? s->group / trial->items
                          : s->use->strided
                              ? 4 << k
                              : (int)ga_larger(usual * quarters[k] / 4 / trial->items, 1);
        const bool fills_warps = s->group || lines * trial->items >= FEWEST_ITEMS;
        if (fills_warps &&
            ga_fft_rows_fit(s->traits, s->dtype, trial, (int64_t)lines * trial->rows))
            offer(s, ga_fft_estimate(trial, lines, s->use) + spills, lines);
    }
}

/* Without the estimate, the unit is one pass with every work-item busy. Many registers cost
 * occupancy, and few work-items to a row cost coalescing. */
static void weigh_gpu(search *s, int count, int items)
{
    ga_fft_passes *trial = &s->trial;

    /* Each of two long twins is best read in whole sectors. */
    const bool aligns = s->use && !s->use->strided && trial->rows > 1 && items > GA_WARP;
    items = (int)ga_round_up(items, aligns ? GA_WARP / 2 : trial->rows);
    while (items < s->group && s->group % items)
        items += trial->rows;
    if (s->group % items || (s->most_items && (items < s->least_items || items > s->most_items)))
        return;
    double cost = 0;
    trial->items = items;
    trial->points = 1;
    for (int k = 0; k < count; k++) {
        const int radix = trial->radices[k];
        const int points = (int)ga_divide_up(trial->size / radix, items) * radix;
        trial->points = (int)ga_larger(trial->points, points);
        cost += (double)points * items / trial->size + 0.0002 * radix * radix +
                spill_cost(s, GA_KNOB_GPU_FFT_RADIX, radix);
    }
    if (!has_room(s, count))
        return;
    if (s->use) {
        estimate_groups(s);
        return;
    }
    const int64_t access = items * ga_dtype_bytes(s->dtype);
    cost += 0.015 * (double)ga_larger(trial->points - 16, 0) +
            0.05 * (double)ga_larger(8 - trial->points, 0);
    if (!s->most_items)
        cost += access < GA_SECTOR_BYTES ? 2 : access < GA_GPU_LINE_BYTES / 2 ? 0.7 : 0;
    offer(s, cost, 0);
}

static void weigh(search *s, int count)
{
    ga_fft_passes *trial = &s->trial;
    if (s->traits->style == GA_STYLE_CPU) {
        double cost = 0;
        for (int k = 0; k < count; k++)
            cost += 1 + 0.001 * trial->radices[k] * trial->radices[k] +
                    spill_cost(s, GA_KNOB_CPU_FFT_RADIX, trial->radices[k]);
        offer(s, cost, 0);
        return;
    }
    trial->places = count_places(trial, count);
    for (int k = 0; k < count; k++)
        for (int each = 1; each <= 4 && (k == 0 || trial->radices[k] != trial->radices[k - 1]);
             each++)
            weigh_gpu(s, count, (int)ga_divide_up(trial->size / trial->radices[k], each));
    weigh_gpu(s, count, 1);
    if (s->most_items)
        weigh_gpu(s, count, s->most_items);
}

/* Tries every way to factor `rest` into butterflies from number `first` on. */
static void factor(search *s, int count, int rest, int first)
{
    /* No pass costs less than 1. */
    if (!s->use && (double)(count + (rest > 1)) * s->trial.size >= s->least_cost)
        return;
    if (rest == 1) {
        for (int k = count; k < GA_MAX_PASSES; k++)
            s->trial.radices[k] = 1;
        weigh(s, (int)ga_larger(count, 1));
        return;
    }
    const int largest = s->traits->style == GA_STYLE_CPU ? 16
                        : s->to_beat                     ? butterflies[0]
                                                         : s->most_points;
    for (int k = first; k < GA_LENGTH(butterflies) && count < s->most_passes; k++) {
        if (butterflies[k] <= largest && rest % butterflies[k] == 0) {
            s->trial.radices[count] = butterflies[k];
            factor(s, count + 1, rest / butterflies[k], k);
        }
    }
}

static void try_size(search *s, int64_t size)
{
    const int64_t bytes = size * ga_dtype_bytes(s->dtype);
    if (s->traits->style == GA_STYLE_CPU
            ? bytes > GA_CPU_ROW_BYTES
            : bytes > s->traits->local_bytes ||
                  size > (int64_t)s->traits->max_group_size * s->most_points)
        return;
    s->trial.size = (int)size;
    factor(s, 0, (int)size, 0);
}

bool ga_fft_choose_passes(const ga_traits *traits, ga_dtype dtype, int64_t length, bool twins,
                          ga_fft_passes *passes)
{
    if (length > GA_LONGEST_SWEEP)
        return false;
    search s = begin_search(traits, dtype, &(ga_fft_passes){(int)length, .rows = 1 + twins},
                            GPU_ITEM_BYTES);
    if (ga_fft_is_smooth(length)) {
        try_size(&s, length);
    } else {
        static const int odd_parts[] = {1, 3, 5, 7, 9};
        for (int k = 0; k < GA_LENGTH(odd_parts); k++)
            try_size(&s, odd_parts[k] * ga_pow2_above(ga_divide_up(2 * length - 1, odd_parts[k])));
    }
    *passes = s.best;
    return s.least_cost < INFINITY;
}

void ga_fft_spare_registers(const ga_traits *traits, ga_dtype dtype, int most_items,
                            ga_fft_passes *passes)
{
    if (traits->style == GA_STYLE_CPU || dtype != GA_C64 || passes->points <= 16)
        return;
    search s = begin_search(traits, dtype, passes, GA_FFT_LIGHT_ITEM_BYTES);
    try_size(&s, passes->size);
    if (s.least_cost < INFINITY && s.best.items <= most_items)
        *passes = s.best;
}

static bool choose_again(search *s, ga_fft_passes *passes)
{
    try_size(s, passes->size);
    if (s->least_cost < INFINITY)
        *passes = s->best;
    return s->least_cost < INFINITY;
}

ga_fft_choice ga_fft_choose_alone(const ga_traits *traits, ga_dtype dtype, const ga_fft_use *use,
                                  ga_fft_passes *passes)
{
    if (dtype != GA_C64 || passes->size != passes->length)
        return (ga_fft_choice){0};
    search s = begin_search(traits, dtype, passes, GPU_ITEM_BYTES);
    s.use = use;
    s.group = use->group;
    s.most_passes = (int)ga_lesser(ga_fft_pass_count(passes) + 1, GA_MAX_PASSES);

    /* A complex row that is one large butterfly needs no other exchange than its flat accesses. */
    if (!use->has_pairs && passes->rows == 1) {
        for (int k = 1; butterflies[k] > 16; k++)
            s.most_passes = butterflies[k] == passes->size ? 1 : s.most_passes;
        s.to_beat = use->strided || use->group ? 0 : ga_fft_pass_count(passes);
    }
    if (!choose_again(&s, passes))
        return (ga_fft_choice){0};
    return (ga_fft_choice){s.best_lines * passes->rows, s.least_cost / passes->size};
}

bool ga_fft_choose_items(const ga_traits *traits, ga_dtype dtype, int least, int most,
                         ga_fft_passes *passes)
{
    search s = begin_search(traits, dtype, passes, GPU_ITEM_BYTES);
    s.least_items = least * passes->rows;
    s.most_items = most * passes->rows;
    return choose_again(&s, passes);
}

bool ga_fft_divide_group(const ga_traits *traits, ga_dtype dtype, int group, ga_fft_passes *passes)
{
    search s = begin_search(traits, dtype, passes, GPU_ITEM_BYTES);
    s.group = group;
    return group % passes->items == 0 || choose_again(&s, passes);
}
