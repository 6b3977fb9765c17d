#include "engine/fft/table.h"

#include <complex.h>
#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "layout/value.h"
#include "reference/dft.h"

/* With no array, a table is only counted. */
typedef struct writer {
    long double complex *points;
    int count;
} writer;

/* exp(-2 pi i k / n) */
static void put_root(writer *w, int64_t k, int64_t n)
{
    static const long double turn = 6.283185307179586476925286766559005768L;
    if (w->points) {
        const long double angle = turn * fmodl((long double)k, (long double)n) / (long double)n;
        w->points[w->count] = cosl(angle) - sinl(angle) * I;
    }
    w->count++;
}

/* The mean of 1 and of -i times root k of the real length. */
static void put_real_weight(writer *w, int64_t k, int64_t pairs)
{
    put_root(w, 2 * k + pairs, 4 * pairs);
    if (w->points)
        w->points[w->count - 1] = (1 + w->points[w->count - 1]) / 2;
}

/* A GPU's work-items read a power's row together, and multiply up the powers that have no row. A
 * CPU reads all of a butterfly's powers. */
static void put_twiddles(writer *w, const ga_fft_table *table, bool mirrored)
{
    const int count = ga_fft_pass_count(&table->passes);
    for (int k = 0, span = 1; k < count; k++) {
        const int radix = table->passes.radices[mirrored ? count - 1 - k : k], block = span * radix;
        if (k > 0 && table->style == GA_STYLE_GPU)
            for (int power = 1; power < radix; power += power < 4 ? 1 : 4)
                for (int j = 0; j < span; j++)
                    put_root(w, (int64_t)power * j, block);
        if (k > 0 && table->style == GA_STYLE_CPU)
            for (int j = 0; j < span; j++)
                for (int power = 1; power < radix; power++)
                    put_root(w, (int64_t)power * j, block);
        span = block;
    }
}

/* Leaves the filter's place empty. */
static ga_fft_table_parts put_parts(writer *w, const ga_fft_table *table)
{
    const int64_t length = table->passes.length;
    const bool bluestein = table->passes.size > length;
    ga_fft_table_parts parts;

    put_twiddles(w, table, false);
    parts.mirrored = w->count;
    if (table->style == GA_STYLE_GPU)
        put_twiddles(w, table, true);
    parts.chirp = w->count;
    for (int64_t k = 0; bluestein && k < length; k++)
        put_root(w, k * k, 2 * length);
    parts.filter = w->count;
    w->count += bluestein ? table->passes.size : 0;
    parts.real_weights = w->count;
    for (int64_t k = 0; table->is_real && k <= length; k++)
        put_real_weight(w, k, length);
    parts.end = w->count;
    return parts;
}

ga_fft_table_parts ga_fft_table_layout(const ga_fft_table *table)
{
    return put_parts(&(writer){0}, table);
}

/* The spectrum of the conjugate chirp, wrapped around, over the size that its inverse brings.
 * It is halved too, as the partial sums of that inverse can exceed their results. */
static ga_status make_filter(long double complex *filter, const long double complex *chirp,
                             const ga_fft_passes *passes)
{
    for (int k = 0; k < passes->length; k++)
        filter[k] = filter[(passes->size - k) % passes->size] =
            conjl(chirp[k]) / (2 * passes->size);
    return ga_host_dft(filter, passes->size);
}

static ga_status round_points(const writer *w, const ga_table *table, void **elements)
{
    const size_t size = ga_dtype_size(table->dtype);
    char *rounded = *elements = ga_allocate((size_t)w->count, size);
    for (int k = 0; rounded && k < w->count; k++)
        ga_value_store(table->dtype, rounded + (size_t)k * size,
                       ga_value_complex(creall(w->points[k]), cimagl(w->points[k])));
    return rounded ? GA_OK : GA_ERR_MEMORY;
}

static ga_status make_sweep(const void *key, ga_table *table, void **elements)
{
    const ga_fft_table *sweep = key;
    const ga_fft_table_parts parts = ga_fft_table_layout(sweep);
    *table = (ga_table){sweep->dtype, .count = parts.end};
    writer w = {ga_allocate((size_t)parts.end, sizeof *w.points), 0};
    if (!w.points)
        return GA_ERR_MEMORY;
    put_parts(&w, sweep);
    ga_status status =
        parts.real_weights > parts.filter
            ? make_filter(w.points + parts.filter, w.points + parts.chirp, &sweep->passes)
            : GA_OK;
    if (status == GA_OK)
        status = round_points(&w, table, elements);
    free(w.points);
    return status;
}

ga_status ga_fft_table_get(ga_queue *queue, const ga_fft_table *table, ga_buffer **buffer)
{
    ga_table found;
    GA_TRY(ga_table_get(queue, make_sweep, table, sizeof *table, &found));
    *buffer = found.buffer;
    return GA_OK;
}

ga_status ga_make_root_table(const void *key, ga_table *table, void **elements)
{
    const ga_root_table *roots = key;
    *table = (ga_table){roots->dtype, .count = roots->count};
    writer w = {ga_allocate((size_t)roots->count, sizeof *w.points), 0};
    if (!w.points)
        return GA_ERR_MEMORY;
    for (int64_t k = 0; k < roots->count; k++) {
        put_root(&w, roots->first + k * roots->step, roots->turn);
        w.points[k] *= k == 0 ? roots->first_scale : roots->scale;
    }
    const ga_status status = round_points(&w, table, elements);
    free(w.points);
    return status;
}
