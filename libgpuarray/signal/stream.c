/* Filters that remember. A block is one job with two outputs: its results, and the state for the
 * next block. That goes to the spare one of two arrays, so a call that fails has changed nothing.
 *
 * An FIR filter's state is its last samples, and an IIR filter's is that of its sections. */
#include <gpuarray/gpuarray.h>

#include <inttypes.h>

#include "array/ops/gather.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "signal/convolution.h"
#include "signal/sections.h"

/* A filter that keeps the rate goes by FFT past both of these. Below them that gains little, and
 * its kernels depend on the block's length. */
enum { MOST_DIRECT_TAPS = 128, MOST_DIRECT_TERMS = 1 << 22 };

/* What the first block settles, and each block changes. */
typedef struct progress {
    ga_array *state, *spare; /* NULL before the first block */
    ga_array *taps;          /* as they are used */
    ga_array *spectrum;      /* of the taps, once a block has needed it */
    ga_section_table table;
    ga_dtype dtype; /* of the samples */
    int64_t time;   /* of the next result, from the next block's start, at the higher rate */
} progress;

struct ga_filter {
    int64_t axis, up, down;
    ga_array *taps; /* or NULL, and it has sections */
    ga_sections sections;
    progress now;
};

/* ---- Making and freeing ---- */

static ga_filter *new_filter(const ga_filter_opts *opts, bool is_fir)
{
    ga_filter_opts options;
    ga_filter *filter = ga_filter_options_read(&options, opts, is_fir) == GA_OK
                            ? ga_allocate(1, sizeof *filter)
                            : NULL;
    if (filter)
        *filter =
            (ga_filter){options.axes.n ? options.axes.v[0] : -1, options.up, .down = options.down};
    return filter;
}

ga_filter *ga_filter_fir(const ga_array *taps, const ga_filter_opts *opts)
{
    GA_ENTER();
    ga_filter *filter = ga_taps_check(taps) == GA_OK ? new_filter(opts, true) : NULL;
    ga_array *copy = filter ? ga_copy(GA_NEW, taps) : NULL;
    if (!copy) {
        free(filter);
        return NULL;
    }
    filter->taps = ga_keep(copy);
    return filter;
}

ga_filter *ga_filter_sos(const double *sos, int sections, const ga_filter_opts *opts)
{
    GA_ENTER();
    ga_filter *filter = new_filter(opts, false);
    if (filter && ga_sections_read(&filter->sections, sos, sections) == GA_OK)
        return filter;
    free(filter);
    return NULL;
}

void ga_filter_reset(ga_filter *filter)
{
    if (!filter)
        return;
    ga_free(filter->now.state);
    ga_free(filter->now.spare);
    ga_free(filter->now.taps);
    ga_free(filter->now.spectrum);
    ga_free(filter->now.table.numbers);
    filter->now = (progress){0};
}

void ga_filter_free(ga_filter *filter)
{
    ga_filter_reset(filter);
    if (filter)
        ga_free(filter->taps);
    free(filter);
}

static int64_t count_results(const ga_filter *filter, int64_t samples)
{
    return ga_divide_up(ga_larger(samples * filter->up - filter->now.time, 0), filter->down);
}

static ga_status check_block_length(const ga_filter *filter, int64_t length)
{
    if (!filter)
        return ga_fail_null_argument("filter");
    if (length < 0)
        return ga_fail(GA_ERR_ARGUMENT, "a block cannot have %" PRId64 " samples", length);
    return ga_upsampling_check(length, filter->up);
}

int64_t ga_filter_length(const ga_filter *filter, int64_t block_length)
{
    GA_ENTER();
    if (check_block_length(filter, block_length) != GA_OK)
        return -1;
    return count_results(filter, block_length);
}

/* ---- One block ---- */

typedef struct block_job {
    const ga_filter *filter;
    progress next;
    const ga_array *samples;
    int axis;
    const ga_array *results, *next_state; /* recipes */
} block_job;

static bool goes_by_fft(const block_job *job)
{
    const ga_filter *filter = job->filter;
    return filter->up == 1 && filter->down == 1 && ga_size(filter->taps) > MOST_DIRECT_TAPS &&
           ga_size(job->samples) > MOST_DIRECT_TERMS / ga_size(filter->taps) &&
           ga_rank(job->samples) < GA_MAX_RANK;
}

static bool is_real(const block_job *job)
{
    return !ga_dtype_is_complex(job->next.dtype) &&
           !ga_dtype_is_complex(job->filter->taps->view.dtype);
}

/* A filter of one tap has a sample of history too, so that it is no special case. */
static const ga_array *start_fir(block_job *job)
{
    const ga_array *x = job->samples, *taps = job->filter->taps;
    const ga_array *used = ga_along_axis(
        ga_in_precision(taps, x->queue, ga_dtype_part(job->next.dtype)), ga_rank(x), job->axis);
    job->next.taps = used ? ga_copy(GA_NEW, used) : NULL;
    ga_layout history = x->view.layout;
    history.shape[job->axis] = ga_larger(ga_divide_up(ga_size(taps), job->filter->up) - 1, 1);
    return job->next.taps ? ga_zeros_as(x->queue, x->view.dtype, &history) : NULL;
}

static const ga_array *start_iir(block_job *job)
{
    ga_section_table *table = &job->next.table;
    if (ga_sections_upload(&job->filter->sections, job->samples->queue, GA_MAX_SIZE, table) !=
        GA_OK)
        return NULL;
    return ga_sections_at_rest(table, job->samples, job->axis);
}

static ga_status start(block_job *job)
{
    const ga_array *at_rest = (job->filter->taps ? start_fir : start_iir)(job);
    job->next.state = at_rest ? ga_copy(GA_NEW, at_rest) : NULL;
    job->next.spare = job->next.state ? ga_empty_like(job->next.state) : NULL;
    return job->next.spare ? GA_OK : ga_last_status();
}

/* The last samples of the history and then the block, as one elementwise recipe. */
static const ga_array *next_history(const ga_array *history, const ga_array *block, int axis)
{
    const int64_t kept = ga_extent(history, axis), length = ga_extent(block, axis);
    const ga_array *k = ga_counting(block->queue, length - kept, kept, ga_rank(block) - 1 - axis);
    return ga_where(GA_LAZY, ga_less(GA_LAZY, k, 0),
                    ga_gathered(history, axis, ga_add(GA_LAZY, ga_minimum(GA_LAZY, k, -1), kept)),
                    ga_gathered(block, axis, ga_maximum(GA_LAZY, k, 0)));
}

static const ga_array *filter_by_fft(block_job *job, const ga_array *joined, const ga_array *taps)
{
    if (!job->next.spectrum)
        job->next.spectrum = ga_copy(GA_NEW, ga_block_response(taps, job->axis, is_real(job)));
    return ga_convolve_valid_blocks(joined, ga_on_queue(job->next.spectrum, taps->queue), job->axis,
                                    ga_size(taps), is_real(job));
}

static void describe_fir(block_job *job, const ga_array *history, int64_t count)
{
    const ga_filter *filter = job->filter;
    const ga_array *taps = ga_on_queue(job->next.taps, history->queue);
    const ga_array *joined = ga_concat(GA_LAZY, GA_ARGS(history, job->samples), job->axis);
    const int64_t offset = ga_extent(history, job->axis) * filter->up + filter->now.time;
    const ga_fir_node how = {GA_AXIS_BIT(job->axis), filter->up, filter->down, {offset}};
    job->results = taps && goes_by_fft(job) ? filter_by_fft(job, joined, taps)
                                            : ga_fir(joined, taps, how, &count);
    job->next_state = next_history(history, job->samples, job->axis);
}

static void describe_iir(block_job *job, const ga_array *state)
{
    job->results = ga_sections_run(&job->next.table, job->samples, job->axis, state, false);
    job->next_state = ga_sections_run(&job->next.table, job->samples, job->axis, state, true);
}

static ga_status check_like_first(const progress *now, const ga_array *block, int axis,
                                  ga_dtype dtype)
{
    ga_layout wanted = now->state->view.layout;
    wanted.shape[axis] = ga_extent(block, axis);
    if (!ga_layout_has_shape(&block->view.layout, wanted.rank, wanted.shape))
        return ga_fail(GA_ERR_SHAPE,
                       "a block of shape %s has other channels than the first: reset the filter to "
                       "change them",
                       ga_layout_text(&block->view.layout).text);
    if (ga_dtype_promote(now->dtype, dtype) != now->dtype)
        return ga_fail(GA_ERR_DTYPE,
                       "a block of %s does not fit the %s that the first block settled: reset the "
                       "filter to change that",
                       ga_dtype_name(block->view.dtype), ga_dtype_name(now->dtype));
    return GA_OK;
}

static ga_status take_block(block_job *job, const ga_array *out, const ga_array *block)
{
    const ga_filter *filter = job->filter;
    ga_queue *queue;
    if (out == GA_LAZY)
        return ga_fail(GA_ERR_ARGUMENT, "a block changes the filter, so `out` cannot be GA_LAZY");
    GA_TRY(ga_filter_axis(block, "block", GA_AXES(filter->axis), &job->axis));
    GA_TRY(ga_upsampling_check(ga_extent(block, job->axis), filter->up));
    GA_TRY(ga_submit_queue(out, &block, 1, &queue));

    const ga_dtype precision = ga_common_precision(block, filter->taps ? filter->taps : block);
    const ga_dtype dtype =
        ga_dtype_is_complex(block->view.dtype) ? ga_dtype_complex(precision) : precision;
    if (filter->now.state)
        GA_TRY(check_like_first(&filter->now, block, job->axis, dtype));
    else
        job->next.dtype = dtype;
    job->samples = ga_astype(GA_LAZY, ga_on_queue(block, queue), job->next.dtype);
    return !job->samples ? ga_last_status() : filter->now.state ? GA_OK : start(job);
}

static ga_array *run_block(block_job *job, ga_array *out)
{
    const ga_filter *filter = job->filter;
    ga_queue *queue = job->samples->queue;
    const int64_t length = ga_extent(job->samples, job->axis);
    ga_layout shape = job->samples->view.layout;
    shape.shape[job->axis] = count_results(filter, length);
    job->next.time += shape.shape[job->axis] * filter->down - length * filter->up;
    const ga_dtype dtype = filter->taps && !is_real(job)
                               ? ga_dtype_complex(ga_dtype_part(job->next.dtype))
                               : job->next.dtype;
    if (out == GA_NEW)
        out = ga_empty(queue, dtype, ga_layout_shape(&shape));
    if (!out || ga_handle_check_writable(out, "out") != GA_OK ||
        ga_submit_check_exact(out, &shape) != GA_OK ||
        ga_casting_check(dtype, out->view.dtype, GA_CASTING_SAME_KIND) != GA_OK)
        return NULL;
    if (ga_size(job->samples) == 0)
        return out;

    const ga_array *state = ga_on_queue(job->next.state, queue);
    if (!state)
        return NULL;
    if (filter->taps)
        describe_fir(job, state, shape.shape[job->axis]);
    else
        describe_iir(job, state);
    if (!job->results || !job->next_state)
        return NULL;
    ga_array *spare = job->next.spare;
    job->next.spare = job->next.state;
    job->next.state = spare;
    return ga_copy_many(GA_COPIES({out, job->results},
                                  {ga_on_queue(spare, queue), job->next_state})) == GA_OK
               ? out
               : NULL;
}

ga_array *ga_filter_run(ga_array *out, ga_filter *filter, const ga_array *block)
{
    GA_ENTER();
    if (!filter) {
        ga_fail_null_argument("filter");
        return NULL;
    }
    const ga_scope scope = GA_LOCAL_SCOPE();
    block_job job = {filter, .next = filter->now};
    out = take_block(&job, out, block) == GA_OK ? run_block(&job, out) : NULL;
    if (out) {
        filter->now = job.next;
        ga_array *held[] = {job.next.state, job.next.spare, job.next.taps, job.next.spectrum,
                            job.next.table.numbers};
        for (int k = 0; k < GA_LENGTH(held); k++)
            if (held[k])
                ga_keep(held[k]);
    }
    return ga_scope_return(scope, out);
}
