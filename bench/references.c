#include "references.h"

#include <math.h>
#include <stdlib.h>

#include "failure.h"
#include "primitives.h"
#include "spectra.h"

/* A sum of products or of weights may err by this share of the sum of its terms' magnitudes. */
#define SUM_TOLERANCE 1e-6

void add_term(expectation *sum, double complex term)
{
    sum->value += term;
    sum->tolerance += SUM_TOLERANCE * sqrt(abs2(term));
}

/* ---- Sorts and order statistics ---- */

typedef struct entry {
    double value;
    int64_t index;
} entry;

static int stable_order(const void *a, const void *b)
{
    const entry *first = a, *second = b;
    if (first->value != second->value)
        return first->value < second->value ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* Expects `count` elements of one sorted row from `rank` on, or their indices if z is of integers.
 *
 * The numbers are uniform, so the one of rank r among n is near r / n. One pass counts those that
 * are too small and collects those that are near, and only these are sorted. The odds that a rank
 * strays by more than 4 sqrt(n) are 2 exp(-32), by the Dvoretzky-Kiefer-Wolfowitz inequality. */
static bool expect_ranks(const bench_case *c, int64_t row, int64_t rank, int64_t count,
                         expectation *wanted)
{
    const int64_t length = type_row_length(&c->x), margin = (int64_t)(4 * sqrt((double)length));
    const int64_t room = count + 4 * margin;
    const double low = (double)(rank - margin) / (double)length;
    const double high = (double)(rank + count + margin) / (double)length;
    entry *near = allocate((size_t)(room + 1) * sizeof *near);
    if (!near)
        return false;

    int64_t below = 0, found = 0;
    for (int64_t i = 0; i < length && found < room; i++) {
        const double value = aperiodic(row * length + i);
        near[found] = (entry){value, i};
        below += value < low;
        found += (value >= low) & (value < high);
    }
    qsort(near, (size_t)found, sizeof *near, stable_order);

    const bool covered = found < room && below <= rank && rank + count <= below + found;
    for (int64_t i = 0; covered && i < count; i++) {
        const entry *ranked = &near[rank - below + i];
        wanted[i] = exactly(dtype_is_integer(c->z.dtype) ? (double)ranked->index : ranked->value);
    }
    free(near);
    return covered || fail("the input is not uniform enough for the check");
}

static void reverse(expectation *wanted, int64_t count)
{
    for (int64_t low = 0, high = count - 1; low < high; low++, high--) {
        const expectation kept = wanted[low];
        wanted[low] = wanted[high];
        wanted[high] = kept;
    }
}

/* A row of z is the start of a sorted row of x. */
static bool expect_sorted(const bench_case *c, bool descending, int64_t first, int64_t count,
                          expectation *wanted)
{
    const int64_t length = type_row_length(&c->x), width = type_row_length(&c->z);
    for (int64_t done = 0; done < count;) {
        const int64_t row = (first + done) / width, column = (first + done) % width;
        const int64_t part = width - column < count - done ? width - column : count - done;
        if (!expect_ranks(c, row, descending ? length - column - part : column, part,
                          wanted + done))
            return false;
        if (descending)
            reverse(wanted + done, part);
        done += part;
    }
    return true;
}

bool host_sort(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    return expect_sorted(c, false, first, count, wanted);
}

bool host_top_k(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    return expect_sorted(c, true, first, count, wanted);
}

/* The rows have an odd length. */
bool host_median(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    for (int64_t i = 0; i < count; i++)
        if (!expect_ranks(c, first + i, type_row_length(&c->x) / 2, 1, &wanted[i]))
            return false;
    return true;
}

expectation host_median_filter(const bench_case *c, int64_t index)
{
    enum { AREA = FILTER_WIDTH * FILTER_WIDTH };
    const int64_t width = type_row_length(&c->x), inner = type_row_length(&c->z);
    const int64_t corner = index / inner * width + index % inner;
    entry window[AREA];
    for (int k = 0; k < AREA; k++) {
        const int64_t at = corner + k / FILTER_WIDTH * width + k % FILTER_WIDTH;
        window[k] = (entry){creal(x_value(c, at)), k};
    }
    qsort(window, AREA, sizeof *window, stable_order);
    return exactly(window[AREA / 2].value);
}

expectation host_searchsorted(const bench_case *c, int64_t index)
{
    const double value = creal(x_value(c, index));
    int64_t low = 0, high = type_size(&c->y);
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (creal(y_value(c, middle)) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return exactly((double)low);
}

/* ---- Selections ---- */

int64_t count_above(const bench_case *c, double threshold)
{
    int64_t count = 0;
    for (int64_t i = 0, size = type_size(&c->x); i < size; i++)
        count += aperiodic(i) > threshold;
    return count;
}

/* The index of the element above the threshold that has `skipped` such elements from `start` on
 * before it. z's size is their count, so there is one for each element of z. */
static int64_t next_above(double threshold, int64_t start, int64_t skipped)
{
    int64_t index = start;
    for (int64_t found = 0; found <= skipped; index++)
        found += aperiodic(index) > threshold;
    return index - 1;
}

bool host_select(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    for (int64_t i = 0, index = -1; i < count; i++) {
        index = next_above(SELECT_ABOVE, index + 1, i ? 0 : first);
        wanted[i] = exactly(x_value(c, index));
    }
    return true;
}

bool host_nonzero(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    (void)c;
    for (int64_t i = 0, index = -1; i < count; i++) {
        index = next_above(NONZERO_ABOVE, index + 1, i ? 0 : first);
        wanted[i] = exactly((double)index);
    }
    return true;
}

/* ---- Counts ---- */

/* The weights are y, and are never negative. Without y the counts are exact. */
bool host_bins(const bench_case *c, int64_t first, int64_t count, expectation *wanted)
{
    const int64_t size = type_size(&c->x), bins = type_size(&c->z);
    const bool weighted = c->y.dtype != GA_AUTO;
    double sums[LONGEST_RUN] = {0};
    for (int64_t i = 0; i < size; i++) {
        const int64_t place = bin_of(i, bins) - first;
        if (place >= 0 && place < count)
            sums[place] += weighted ? creal(y_value(c, i)) : 1;
    }
    for (int64_t i = 0; i < count; i++)
        wanted[i] = (expectation){sums[i], weighted ? SUM_TOLERANCE * sums[i] : 0};
    return true;
}

/* ---- Random numbers ---- */

/* Word `index` of the stream of Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). */
static uint32_t philox_word(int64_t index)
{
    const uint64_t block = (uint64_t)index / 4;
    uint32_t words[4] = {(uint32_t)block, (uint32_t)(block >> 32)};
    uint32_t key[2] = {(uint32_t)RANDOM_SEED, (uint32_t)(RANDOM_SEED >> 32)};
    for (int round = 0; round < 10; round++) {
        const uint64_t left = (uint64_t)words[0] * 0xd2511f53;
        const uint64_t right = (uint64_t)words[2] * 0xcd9e8d57;
        words[0] = (uint32_t)(right >> 32) ^ words[1] ^ key[0];
        words[1] = (uint32_t)right;
        words[2] = (uint32_t)(left >> 32) ^ words[3] ^ key[1];
        words[3] = (uint32_t)left;
        key[0] += 0x9e3779b9;
        key[1] += 0xbb67ae85;
    }
    return words[index % 4];
}

expectation host_uniform(const bench_case *c, int64_t index)
{
    (void)c;
    return exactly((philox_word(index) >> 8) * 0x1p-24);
}

/* The Box-Muller transform turns two words into two numbers. The first word is rounded to a float
 * and gives the radius. The second word's top two bits count quarter turns, and its other bits are
 * a signed angle of up to an eighth of a turn. */
expectation host_normal(const bench_case *c, int64_t index)
{
    (void)c;
    const int64_t pair = index - index % 2;
    const float uniform = fmaf((float)philox_word(pair), 0x1p-32f, 0x1p-33f);
    const uint32_t turn = philox_word(pair + 1);
    const double radius = sqrt(-2 * log((double)uniform));
    const double angle = M_PI_2 * ((turn >> 30) + (int32_t)(turn << 2) * 0x1p-32);
    return (expectation){radius * (index % 2 ? sin(angle) : cos(angle)), 2e-6 * (1 + radius)};
}

/* ---- Matrix products ---- */

/* A row or a column of an operand. */
typedef struct line {
    operand_values *value;
    int64_t first, stride;
} line;

static expectation dot(const bench_case *c, line row, line column, int64_t depth)
{
    expectation sum = {0};
    for (int64_t k = 0; k < depth; k++)
        add_term(&sum, row.value(c, row.first + k * row.stride) *
                           column.value(c, column.first + k * column.stride));
    return sum;
}

expectation host_matmul(const bench_case *c, int64_t index)
{
    const int64_t depth = type_row_length(&c->x), width = type_stride(&c->y, 0);
    return dot(c, (line){x_value, index / width * depth, 1}, (line){y_value, index % width, width},
               depth);
}

expectation host_beamform(const bench_case *c, int64_t index)
{
    const int64_t antennas = c->x.shape[1], samples = type_row_length(&c->x);
    const int64_t channel = index / type_stride(&c->z, 0);
    const line weights = {y_value, index / samples * antennas, 1};
    const line signals = {x_value, channel * antennas * samples + index % samples, samples};
    const expectation beam = dot(c, weights, signals, antennas);
    const double power = abs2(beam.value), most = sqrt(power) + beam.tolerance;
    return (expectation){power, most * most - power};
}

/* A Hann window mixes each bin with its two neighbours. */
expectation host_log_mel(const bench_case *c, int64_t index)
{
    const int64_t frames = c->z.shape[1], mels = type_row_length(&c->z), frame = index / mels;
    const int64_t start = frame / frames * type_row_length(&c->x) + frame % frames * FRAME_HOP;
    double complex bins[FRAME_BINS + 2]; /* from bin -1 on */
    for (int k = 0; k < FRAME_BINS + 2; k++)
        bins[k] = line_bin(c, start, 1, FRAME_LENGTH, k - 1, FRAME_LENGTH);

    double sum = 0;
    for (int k = 0; k < FRAME_BINS; k++) {
        const double power = abs2(0.5 * bins[k + 1] - 0.25 * (bins[k] + bins[k + 2]));
        sum += power * creal(y_value(c, FRAME_LENGTH + k * mels + index % mels));
    }
    return (expectation){log10(fmax(sum, LEAST_POWER)), 1e-5};
}
