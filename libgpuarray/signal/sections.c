#include "signal/sections.h"

#include <gpuarray/gpuarray.h>

#include <math.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/shape.h"
#include "recipe/draft.h"
#include "reference/precision.h"

enum { B0, B1, B2, A1, A2 };
enum { SOS_COLUMNS = 6, SOS_A0 = 3, MOST_ORDER = 2 * GA_MAX_SECTIONS };

ga_status ga_sections_read(ga_sections *sections, const double *sos, int count)
{
    if (!sos)
        return ga_fail_null_argument("sos");
    if (count < 1 || count > GA_MAX_SECTIONS)
        return ga_fail(count < 1 ? GA_ERR_ARGUMENT : GA_ERR_LIMIT,
                       "there must be 1 to %d sections, not %d", GA_MAX_SECTIONS, count);
    *sections = (ga_sections){.count = count};
    for (int k = 0; k < count; k++, sos += SOS_COLUMNS) {
        if (sos[SOS_A0] != 1)
            return ga_fail(GA_ERR_ARGUMENT,
                           "a0 of section %d is %.17g, not 1: divide its six numbers by that", k,
                           sos[SOS_A0]);
        for (int own = B0; own <= A2; own++) {
            const double number = sections->coefficients[k][own] = sos[own + (own >= A1)];
            if (!isfinite(number))
                return ga_fail(GA_ERR_ARGUMENT, "section %d has a coefficient of %g", k, number);
        }
    }
    return GA_OK;
}

/* ---- The table ---- */

typedef struct table_key {
    int64_t dtype, powers;
    ga_sections sections;
} table_key;

/* Takes a state in the table's basis one sample on. Its numbers lie `stride` apart. */
static void advance(int64_t count, const long double *c, long double x, long double *state,
                    int64_t stride)
{
    for (int k = 0; k < count; k++, c += GA_SECTION_COEFFICIENTS, state += 2 * stride) {
        const long double centre = -c[A1] / 2, second = state[stride] - centre * state[0];
        const long double y = c[B0] * x + state[0];
        state[0] = c[B1] * x + second - c[A1] * y;
        state[stride] = c[B2] * x - c[A2] * y + centre * state[0];
        x = y;
    }
}

/* A section has no effect on those before it, so a row ends with its own section's columns. */
static void square(int64_t order, const long double *matrix, long double *result)
{
    for (int64_t row = 0; row < order; row++)
        for (int64_t k = 0; k <= (row | 1); k++)
            for (int64_t column = 0; column <= (k | 1); column++)
                result[row * order + column] +=
                    matrix[row * order + k] * matrix[k * order + column];
}

/* Estimates how large each number of the state is for a signal of noise, from the response to an
 * impulse after 1, 2, 4 and so on samples. */
static void find_sizes(const table_key *key, const long double *table, long double *sizes)
{
    const int64_t count = key->sections.count, order = 2 * count;
    long double impulse[MOST_ORDER] = {0};
    advance(count, table, 1, impulse, 1);
    for (int64_t row = 0; row < order; row++) {
        const long double *entries = table + count * GA_SECTION_COEFFICIENTS + row * order;
        long double energy = impulse[row] * impulse[row];
        for (int bits = 0; bits < key->powers; bits++, entries += order * order) {
            long double response = 0;
            for (int64_t column = 0; column < order; column++)
                response += entries[column] * impulse[column];
            energy += ldexpl(response * response, bits);
        }
        sizes[row] = sqrtl(energy);
    }
}

/* Whether a power takes a state on with little cancellation. It does not if the filter is unstable,
 * or if sharp sections in a row undo one another's gains and the power is within their memory. */
static bool is_accurate(const table_key *key, const long double *matrix, const long double *sizes)
{
    enum { MOST_GROWTH = 16 };
    const int64_t order = 2 * key->sections.count;
    const long double greatest = ga_precision_of((ga_dtype)key->dtype)->greatest;
    for (int64_t row = 0; row < order; row++) {
        long double terms = 0, entries = 0;
        for (int64_t column = 0; column < order; column++) {
            terms += fabsl(matrix[row * order + column]) * sizes[column];
            entries += fabsl(matrix[row * order + column]);
        }
        if (!(terms <= MOST_GROWTH * sizes[row] && entries < greatest))
            return false;
    }
    return true;
}

/* Returns the bits of the least chunk, from which on all the powers are accurate. */
static int fill_table(const table_key *key, long double *table)
{
    const int64_t count = key->sections.count, order = 2 * count, size = order * order;
    long double *matrices = table, sizes[MOST_ORDER];
    for (int k = 0; k < count; k++)
        for (int own = B0; own <= A2; own++)
            *matrices++ = ga_value_cast((ga_dtype)key->dtype,
                                        ga_value_real(key->sections.coefficients[k][own]))
                              .re;
    for (int64_t column = 0; column < order; column++) {
        matrices[column * order + column] = 1;
        advance(count, table, 0, matrices + column, order);
    }
    for (int bits = 1; bits < key->powers; bits++)
        square(order, matrices + (bits - 1) * size, matrices + bits * size);

    find_sizes(key, table, sizes);
    int bits = (int)key->powers;
    while (bits > 0 && is_accurate(key, matrices + (bits - 1) * size, sizes))
        bits--;
    return bits;
}

static ga_status make_table(const void *key_bytes, ga_table *table, void **elements)
{
    const table_key *key = key_bytes;
    const int64_t count = key->sections.count;
    *table = (ga_table){(ga_dtype)key->dtype,
                        .count = count * GA_SECTION_COEFFICIENTS + key->powers * 4 * count * count};
    long double *numbers = *elements = ga_allocate((size_t)table->count, sizeof *numbers);
    if (!numbers)
        return GA_ERR_MEMORY;
    table->note = fill_table(key, numbers);
    for (int64_t k = 0; k < table->count; k++) /* in place, as no dtype is wider */
        ga_value_store(table->dtype, (char *)numbers + k * ga_dtype_bytes(table->dtype),
                       ga_value_real(numbers[k]));
    return GA_OK;
}

ga_status ga_sections_upload(const ga_sections *sections, ga_queue *queue, int64_t longest,
                             ga_section_table *table)
{
    const table_key key = {ga_widest_real(queue), ga_log2_above(ga_larger(longest, 2)), *sections};
    table->sections = (int)sections->count;
    table->numbers = ga_cached_vector(queue, make_table, &key, sizeof key, &table->chunk_bits);
    return table->numbers ? GA_OK : ga_last_status();
}

/* ---- Recipes ---- */

static ga_layout with_extent(const ga_array *x, int axis, int64_t extent)
{
    ga_layout layout = x->view.layout;
    layout.shape[axis] = extent;
    return layout;
}

ga_array *ga_sections_at_rest(const ga_section_table *table, const ga_array *x, int axis)
{
    const ga_dtype real = table->numbers->view.dtype;
    const ga_layout shape = with_extent(x, axis, (int64_t)2 * table->sections);
    return ga_zeros_as(x->queue, ga_dtype_is_complex(x->view.dtype) ? ga_dtype_complex(real) : real,
                       &shape);
}

ga_array *ga_sections_run(const ga_section_table *table, const ga_array *x, int axis,
                          const ga_array *state, bool gives_state)
{
    const ga_layout shape = with_extent(x, axis, ga_size(table->numbers));
    const ga_array *numbers =
        ga_broadcast_to(ga_along_axis(table->numbers, ga_rank(x), axis), ga_layout_shape(&shape));
    if (!numbers || !state)
        return NULL;
    const ga_view inputs[] = {x->view, numbers->view, state->view};
    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_IIR, state->view.dtype, &(gives_state ? state : x)->view.layout,
             inputs, 3);
    node.iir = (ga_iir_node){axis, table->sections, table->chunk_bits, gives_state};
    ga_array *result = ga_handle_new(x->queue, &value);
    return gives_state ? result : ga_astype(GA_LAZY, result, x->view.dtype);
}

static ga_array *sosfilt(const ga_array *out, const ga_array *x, const double *sos, int count,
                         const ga_filter_opts *opts)
{
    ga_filter_opts options;
    ga_sections sections;
    ga_queue *queue;
    int axis;
    if (ga_filter_options_read(&options, opts, false) != GA_OK ||
        ga_filter_axis(x, "x", options.axes, &axis) != GA_OK ||
        ga_sections_read(&sections, sos, count) != GA_OK ||
        ga_submit_queue(out, &x, 1, &queue) != GA_OK)
        return NULL;
    ga_array *samples = ga_in_precision(x, queue, ga_dtype_precision(x->view.dtype));
    if (!samples || ga_size(samples) == 0)
        return samples;
    ga_section_table table;
    if (ga_sections_upload(&sections, queue, ga_extent(x, axis), &table) != GA_OK)
        return NULL;
    return ga_sections_run(&table, samples, axis, ga_sections_at_rest(&table, samples, axis),
                           false);
}

ga_array *ga_sosfilt(ga_array *out, const ga_array *x, const double *sos, int sections,
                     const ga_filter_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, sosfilt(out, x, sos, sections, opts));
}
