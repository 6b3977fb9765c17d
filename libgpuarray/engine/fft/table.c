#include "engine/fft/table.h"

#include <complex.h>
#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/slot.h"
#include "layout/value.h"
#include "reference/dft.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"

enum { CACHED_TABLES = 64, CACHED_TABLE_BYTES = 64 << 20 };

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

static ga_status write_sweep(writer *w, const void *key)
{
    const ga_fft_table *table = key;
    const ga_fft_table_parts parts = put_parts(w, table);
    if (!w->points || parts.real_weights == parts.filter)
        return GA_OK;
    return make_filter(w->points + parts.filter, w->points + parts.chirp, &table->passes);
}

static ga_status write_roots(writer *w, const void *key)
{
    const ga_root_table *table = key;
    for (int64_t k = 0; k < table->count; k++) {
        put_root(w, table->first + k * table->step, table->turn);
        if (w->points)
            w->points[k] *= k == 0 ? table->first_scale : table->scale;
    }
    return GA_OK;
}

/* A table of either kind. Their keys differ in size, so one cache holds both. */
typedef struct contents {
    const void *key;
    size_t key_size;
    ga_dtype dtype;
    ga_status (*write)(writer *w, const void *key);
} contents;

static ga_status upload(ga_queue *queue, const contents *table, int count, ga_buffer *buffer)
{
    const size_t size = ga_dtype_size(table->dtype);
    writer w = {ga_allocate((size_t)count, sizeof *w.points), 0};
    char *rounded = w.points ? ga_allocate((size_t)count, size) : NULL;
    ga_status status = rounded ? table->write(&w, table->key) : GA_ERR_MEMORY;
    for (int k = 0; status == GA_OK && k < count; k++)
        ga_value_store(table->dtype, rounded + (size_t)k * size,
                       ga_value_complex(creall(w.points[k]), cimagl(w.points[k])));
    if (status == GA_OK)
        status = ga_buffer_write(queue, buffer, 0, rounded, count * (int64_t)size);
    free(w.points);
    free(rounded);
    return status;
}

static void retain_buffer(void *buffer)
{
    ga_buffer_retain(buffer);
}

static void release_buffer(void *buffer)
{
    ga_buffer_release(buffer);
}

static size_t weigh_buffer(const void *buffer)
{
    return (size_t)ga_buffer_capacity(buffer);
}

static void *create_cache(ga_context *context)
{
    static const ga_cache_values buffers = {
        .retain = retain_buffer,
        .release = release_buffer,
        .bytes = weigh_buffer,
        .max_bytes = CACHED_TABLE_BYTES,
    };
    (void)context;
    return ga_cache_new(CACHED_TABLES, &buffers);
}

static ga_status get_table(ga_queue *queue, const contents *table, ga_buffer **buffer)
{
    static const ga_slot_type slot = {
        .create = create_cache,
        .trim = ga_clear_cache_slot,
        .destroy = ga_free_cache_slot,
    };
    ga_cache *cache = ga_context_slot(ga_context_of(queue), GA_SLOT_TABLES, &slot);
    if (!cache)
        return GA_ERR_MEMORY;
    *buffer = ga_cache_find(cache, table->key, table->key_size);
    if (*buffer)
        return GA_OK;

    writer counter = {0};
    GA_TRY(table->write(&counter, table->key));
    ga_buffer *made = ga_buffer_new(queue, counter.count * ga_dtype_bytes(table->dtype));
    if (!made)
        return ga_last_status();
    const ga_status status = upload(queue, table, counter.count, made);
    if (status != GA_OK) {
        ga_buffer_release(made);
        return status;
    }
    ga_cache_insert(cache, table->key, table->key_size, made);
    *buffer = made;
    return GA_OK;
}

ga_status ga_fft_table_get(ga_queue *queue, const ga_fft_table *table, ga_buffer **buffer)
{
    return get_table(queue, &(contents){table, sizeof *table, table->dtype, write_sweep}, buffer);
}

ga_status ga_root_table_get(ga_queue *queue, const ga_root_table *table, ga_buffer **buffer)
{
    enum { BEFORE_PADDING = offsetof(ga_root_table, dtype) + sizeof(ga_dtype) };
    _Static_assert(BEFORE_PADDING != sizeof(ga_fft_table), "the two kinds of key could be equal");
    return get_table(queue, &(contents){table, BEFORE_PADDING, table->dtype, write_roots}, buffer);
}
