#include "signal/sections.h"

#include <gpuarray/gpuarray.h>

#include <math.h>

#include "array/submit.h"
#include "base/error.h"
#include "base/memory.h"
#include "layout/shape.h"
#include "recipe/draft.h"
#include "reference/precision.h"

enum { B0, B1, B2, A1, A2 };
enum { SOS_COLUMNS = 6, SOS_A0 = 3, MOST_POWERS = 40 };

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

/* Each column is what one sample with no input makes of a state that is 1 in one place. */
static void find_matrix(int count, const long double *coefficients, long double *matrix)
{
    const int order = 2 * count;
    for (int column = 0; column < order; column++) {
        long double x = 0, *entry = matrix + column;
        for (int k = 0; k < count; k++, entry += (ptrdiff_t)2 * order) {
            const long double *c = coefficients + (ptrdiff_t)k * GA_SECTION_COEFFICIENTS,
                              centre = -c[A1] / 2;
            const long double first = column == 2 * k,
                              second = (column == 2 * k + 1) - centre * first;
            const long double y = c[B0] * x + first;
            entry[0] = c[B1] * x + second - c[A1] * y;
            entry[order] = c[B2] * x - c[A2] * y + centre * entry[0];
            x = y;
        }
    }
}

static void square(int order, const long double *matrix, long double *result)
{
    for (int row = 0; row < order; row++)
        for (int k = 0; k <= (row | 1); k++)
            for (int column = 0; column <= (k | 1); column++)
                result[row * order + column] +=
                    matrix[row * order + k] * matrix[k * order + column];
}

static bool is_within(const long double *numbers, int count, long double limit)
{
    for (int k = 0; k < count; k++)
        if (!(fabsl(numbers[k]) < limit))
            return false;
    return true;
}

/* The powers of an unstable filter stop before their products could overflow. Returns how many
 * there are. */
static int fill_table(const ga_sections *sections, ga_dtype dtype, int wanted, long double *table)
{
    const int size = 4 * sections->count * sections->count;
    long double *matrix = table;
    for (int k = 0; k < sections->count; k++)
        for (int own = B0; own <= A2; own++)
            *matrix++ = ga_value_cast(dtype, ga_value_real(sections->coefficients[k][own])).re;
    find_matrix(sections->count, table, matrix);
    int powers = 0;
    for (; powers < wanted && is_within(matrix, size, sqrtl(ga_precision_of(dtype)->greatest));
         powers++, matrix += size)
        square(2 * sections->count, matrix, matrix + size);
    return powers;
}

ga_status ga_sections_upload(ga_sections *sections, ga_queue *queue, int64_t longest)
{
    const ga_dtype dtype = ga_widest_real(queue);
    const int64_t first = (int64_t)sections->count * GA_SECTION_COEFFICIENTS,
                  size = (int64_t)4 * sections->count * sections->count;
    int wanted = 0;
    while (wanted < MOST_POWERS && (int64_t)1 << wanted < longest)
        wanted++;
    long double *table = ga_allocate((size_t)(first + (wanted + 1) * size), sizeof *table);
    if (!table)
        return GA_ERR_MEMORY;
    sections->powers = fill_table(sections, dtype, wanted, table);

    /* Each rounded number lies no further on than its source did. */
    const int64_t count = first + sections->powers * size;
    for (int64_t k = 0; k < count; k++)
        ga_value_store(dtype, (char *)table + k * ga_dtype_bytes(dtype), ga_value_real(table[k]));
    sections->table = ga_from_host(queue, dtype, GA_SHAPE(count), table);
    free(table);
    return sections->table ? GA_OK : ga_last_status();
}

/* ---- Recipes ---- */

static ga_layout with_extent(const ga_array *x, int axis, int64_t extent)
{
    ga_layout layout = x->view.layout;
    layout.shape[axis] = extent;
    return layout;
}

ga_array *ga_sections_at_rest(const ga_sections *sections, const ga_array *x, int axis)
{
    const ga_dtype real = sections->table->view.dtype;
    const ga_layout shape = with_extent(x, axis, (int64_t)2 * sections->count);
    return ga_zeros_as(x->queue, ga_dtype_is_complex(x->view.dtype) ? ga_dtype_complex(real) : real,
                       &shape);
}

ga_array *ga_sections_run(const ga_sections *sections, const ga_array *x, int axis,
                          const ga_array *state, bool gives_state)
{
    const ga_layout shape = with_extent(x, axis, ga_size(sections->table));
    const ga_array *table =
        ga_broadcast_to(ga_along_axis(sections->table, ga_rank(x), axis), ga_layout_shape(&shape));
    if (!table || !state)
        return NULL;
    const ga_view inputs[] = {x->view, table->view, state->view};
    ga_node node;
    ga_view value;
    ga_draft(&node, &value, GA_NODE_IIR, state->view.dtype, &(gives_state ? state : x)->view.layout,
             inputs, 3);
    node.iir = (ga_iir_node){axis, sections->count, sections->powers, gives_state};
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
    if (ga_sections_upload(&sections, queue, ga_extent(x, axis)) != GA_OK)
        return NULL;
    return ga_sections_run(&sections, samples, axis, ga_sections_at_rest(&sections, samples, axis),
                           false);
}

ga_array *ga_sosfilt(ga_array *out, const ga_array *x, const double *sos, int sections,
                     const ga_filter_opts *opts)
{
    GA_ENTER();
    const ga_scope scope = GA_LOCAL_SCOPE();
    return ga_compose_end(scope, out, sosfilt(out, x, sos, sections, opts));
}
