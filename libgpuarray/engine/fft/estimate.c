/* A length such as 4374 = 27 x 27 x 6 cannot keep every work-item busy in every pass, nor access
 * whole sectors, and its choices of passes differ in speed by a factor of two. This model ranks
 * them. Its weights are a least-squares fit to about 1900 timings of such choices on an H200, but
 * for those of strided pairs and of flat rows that split sectors, which were set by hand. */
#include "engine/fft/estimate.h"

#include <math.h>

#include "base/integer.h"
#include "engine/hardware.h"

enum { UNIT_LOCAL_BYTES = 227 << 10, UNIT_WARPS = 64, UNIT_GROUPS = 32, POINT_BYTES = 8 };

static int64_t count_warps(int64_t items)
{
    return ga_divide_up(items, GA_WARP);
}

/* The butterflies of a pass, counted once for each warp that runs any. In the last round, a warp is
 * spared only if the idle work-items are neighbours. */
static int64_t count_rounds(const ga_fft_passes *passes, int lines, int radix, bool strided)
{
    const int butterflies = passes->size / radix, rest = butterflies % passes->items;
    const int last = rest == 0 || lines == 1 || strided ? rest : passes->items;
    return butterflies / passes->items * count_warps((int64_t)passes->items * lines) +
           count_warps((int64_t)last * lines);
}

static int count_flat_sides(const ga_fft_passes *passes, const ga_fft_use *use)
{
    return use->strided
               ? 0
               : ga_fft_loads_flat(passes) + ga_fft_stores_flat(passes, GA_C64, use->has_pairs);
}

static double compute_time(const ga_fft_passes *passes, int lines, const ga_fft_use *use)
{
    const bool twins = passes->rows > 1, is_real = twins || use->has_pairs;
    double work = (double)count_warps((int64_t)passes->items * lines) *
                  (0.280 + 0.089 * passes->points * is_real + 0.749 * twins);
    for (int k = 0; k < ga_fft_pass_count(passes); k++)
        work += (double)count_rounds(passes, lines, passes->radices[k], use->strided) *
                (0.053 * passes->radices[k] + 0.255 * (k > 0));
    return work * GA_WARP / passes->size / lines + 0.047 * count_flat_sides(passes, use);
}

static double memory_time(const ga_fft_passes *passes, int lines, const ga_fft_use *use)
{
    enum { SECTOR = GA_SECTOR_BYTES / POINT_BYTES };
    double time = 0.511 + 0.0008 * passes->points;
    if (use->strided) {
        const double bytes = lines * (use->has_pairs ? 0.75 : 1) * POINT_BYTES;
        return time + 0.068 * pow(fmax(log2(GA_GPU_LINE_BYTES / bytes), 0), 2);
    }

    const int last = passes->size / passes->radices[ga_fft_pass_count(passes) - 1];
    const bool is_narrow = ga_lesser(passes->items, passes->size / passes->radices[0]) < SECTOR;
    const bool splits_sectors = is_narrow || passes->items % SECTOR || last % SECTOR;
    const bool is_flat = count_flat_sides(passes, use) > 0;
    if (splits_sectors && (passes->items > 1 || !is_flat))
        time += (is_flat && !is_narrow ? 0.005 : 0.0157) * GA_WARP /
                (double)ga_lesser(passes->items, last);

    /* A warp that takes many such rows finds them all in the same sets of the cache. */
    const bool shares_sets =
        passes->items > 1 && passes->items < 12 && passes->size % 64 == 0 && passes->size > 64;
    return time + 0.034 * shares_sets + (lines > 1 ? 0.0144 * lines * passes->size / 4096 : 0);
}

static int64_t groups_on_a_unit(const ga_fft_passes *passes, int lines)
{
    const int64_t items = count_warps((int64_t)passes->items * lines) * GA_WARP;
    const int64_t registers =
        ga_lesser(GA_FFT_OTHER_REGISTERS + 2 * passes->points, ga_registers_in_group(items));
    const int64_t local_bytes = (int64_t)lines * passes->places * POINT_BYTES + 1024;
    const int64_t most = ga_lesser((int64_t)UNIT_WARPS * GA_WARP / items, UNIT_GROUPS);
    return ga_clamped(
        ga_lesser(GA_GROUP_REGISTERS / registers / items, UNIT_LOCAL_BYTES / local_bytes), 1, most);
}

/* The more groups share a compute unit, the better the lesser time hides behind the greater. */
double ga_fft_estimate(const ga_fft_passes *passes, int lines, const ga_fft_use *use)
{
    const double power = 1.43 + 0.758 * log2((double)groups_on_a_unit(passes, lines));
    return pow(pow(compute_time(passes, lines, use), power) +
                   pow(memory_time(passes, lines, use), power),
               1 / power);
}
