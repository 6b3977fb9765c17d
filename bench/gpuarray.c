/* Each case as a user of gpuarray writes it. Views and recipes are made anew in every call. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include <gpuarray/gpuarray.h>

#include "contender.h"
#include "data.h"
#include "failure.h"
#include "primitives.h"
#include "programs.h"

static const bench_case *current;
static ga_queue *queue;
static ga_scope case_scope;
static ga_array *x, *y, *z;
static void *host;

static ga_ints axes(void)
{
    return (ga_ints){current->axes, current->axis_count};
}

static void add(void)
{
    ga_add(z, x, y);
}

/* Only the last kernel has the right default, so the check sees whose arguments were used. */
static void describe(void)
{
    enum { KERNELS = 10 };
    ga_kernel *k = NULL;
    for (int i = 1; i <= KERNELS; i++) {
        ga_kernel_free(k);
        k = ga_kernel_new(
            GA_KERNEL_DESC(.name = "add",
                           .params =
                               "global float *z, global const float *x, global const float *y",
                           .body = "size_t i = get_global_id(0); z[i] = x[i] + y[i];",
                           .defaults = GA_NAMED("x, y", x, i == KERNELS ? y : x)));
    }
    ga_launch(k, GA_LAUNCH_OPTS(.global = GA_INTS(ga_size(z))), GA_ARGS(z));
    ga_kernel_free(k);
}

static void fill(void)
{
    ga_copy(z, FILL_VALUE);
}

static void region(void)
{
    ga_copy_region(z, "2:, 2:", x, "1:-1, 1:-1");
}

static void transpose(void)
{
    ga_transpose(z, x, axes());
}

static void stencil(void)
{
    ga_array *vertical = ga_add(GA_LAZY, ga_slice(x, ":-2, 1:-1"), ga_slice(x, "2:, 1:-1"));
    ga_array *horizontal = ga_add(GA_LAZY, ga_slice(x, "1:-1, :-2"), ga_slice(x, "1:-1, 2:"));
    ga_array *centre = ga_multiply(GA_LAZY, ga_slice(x, "1:-1, 1:-1"), 4);
    ga_subtract(z, ga_add(GA_LAZY, vertical, horizontal), centre);
}

static void sum(void)
{
    ga_sum(z, x, axes());
}

static void cumsum(void)
{
    ga_cumulative_sum(z, x, 0);
}

static void wave(void)
{
    ga_array *envelope = ga_exp(GA_LAZY, ga_multiply(GA_LAZY, ga_negative(GA_LAZY, x), x));
    ga_array *tone = ga_sin(GA_LAZY, ga_multiply(GA_LAZY, 30, x));
    ga_add(z, ga_multiply(GA_LAZY, envelope, tone), ga_log10(GA_LAZY, ga_add(GA_LAZY, x, 1)));
}

static ga_array *forward(ga_array *out, const ga_array *signal)
{
    if (dtype_is_complex(current->x.dtype))
        return ga_fft(out, signal, GA_FFT_OPTS(.axes = axes()));
    return ga_rfft(out, signal, GA_FFT_OPTS(.axes = axes()));
}

static ga_array *inverse(ga_array *out, const ga_array *spectrum)
{
    if (dtype_is_complex(current->z.dtype))
        return ga_ifft(out, spectrum, NULL);
    return ga_irfft(out, spectrum, GA_FFT_OPTS(.n = GA_INTS(type_row_length(&current->z))));
}

static void fft(void)
{
    forward(z, x);
}

static void irfft(void)
{
    inverse(z, x);
}

static void convolve(void)
{
    inverse(z, ga_multiply(GA_LAZY, forward(GA_LAZY, x), y));
}

static void check(void)
{
    const ga_array *recipe = inverse(GA_LAZY, ga_multiply(GA_LAZY, forward(GA_LAZY, x), y));
    ga_check(ga_copy(z, recipe), recipe, NULL);
}

static void psd(void)
{
    ga_sum(z, ga_abs2(GA_LAZY, forward(GA_LAZY, ga_multiply(GA_LAZY, x, y))), GA_AXES(0));
}

static void program(void)
{
    current->program->run(z, x, y);
}

/* A new output outlives the call, for the check. Freeing the last one first lets it be reused. */
static void run_primitive(void)
{
    const primitive *chosen = current->primitive;
    if (chosen->makes_output) {
        ga_free(z);
        z = ga_keep(chosen->run(GA_NEW, x, y));
    } else {
        chosen->run(z, x, y);
    }
}

static void upload(void)
{
    ga_write(z, host, type_bytes(&current->z), current->z.dtype);
}

static void download(void)
{
    ga_read(host, type_bytes(&current->x), current->x.dtype, x);
}

static void (*const calls[])(void) = {
    [WORK_ADD] = add,         [WORK_TINY] = add,          [WORK_FILL] = fill,
    [WORK_BROADCAST] = add,   [WORK_REGION] = region,     [WORK_TRANSPOSE] = transpose,
    [WORK_STENCIL] = stencil, [WORK_SUM] = sum,           [WORK_CUMSUM] = cumsum,
    [WORK_WAVE] = wave,       [WORK_FFT] = fft,           [WORK_RFFT] = fft,
    [WORK_IRFFT] = irfft,     [WORK_CONVOLVE] = convolve, [WORK_PSD] = psd,
    [WORK_UPLOAD] = upload,   [WORK_DOWNLOAD] = download, [WORK_DESCRIBE] = describe,
    [WORK_CHECK] = check,     [WORK_PROGRAM] = program,   [WORK_PRIMITIVE] = run_primitive,
};

static bool accepts(const rig *on, const bench_case *c)
{
    (void)on;
    return calls[c->work];
}

static ga_ints shape_of(const array_type *type)
{
    return (ga_ints){type->shape, type->rank};
}

static ga_array *flat_part(const ga_array *a, int64_t first, int64_t count)
{
    return ga_slice(ga_reshape(a, GA_SHAPE(-1)), "%" PRId64 ":%" PRId64, first, first + count);
}

/* Uploads one period, and repeats it on the device. */
static ga_array *make_operand(operand source)
{
    const ga_dtype dtype = source.type->dtype;
    const int64_t size = type_size(source.type);
    const int64_t repeats = (size + source.period - 1) / source.period;
    void *period = operand_period(&source);
    if (!period)
        return NULL;
    ga_array *all = ga_from_host(queue, dtype, GA_SHAPE(source.period), period);
    free(period);
    if (repeats > 1)
        all = ga_copy(GA_NEW, ga_broadcast_to(all, GA_SHAPE(repeats, source.period)));
    return ga_reshape(flat_part(all, 0, size), shape_of(source.type));
}

static bool open_case(const rig *on, const bench_case *c)
{
    current = c;
    queue = on->queue;
    case_scope = ga_scope_begin();
    x = c->x.dtype == GA_AUTO ? NULL : make_operand(operand_x(c));
    y = c->y.dtype == GA_AUTO ? NULL : make_operand(operand_y(c));
    z = ga_empty(queue, c->z.dtype, shape_of(&c->z));

    if (work_is_transfer(c->work)) {
        host = c->pinned ? ga_host_alloc(queue, type_bytes(&c->x)) : allocate(type_bytes(&c->x));
        const operand source = operand_x(c);
        if (host)
            operand_write(&source, host, type_size(&c->x));
    }
    return !*failure();
}

static bool call(void)
{
    const ga_scope scope = ga_scope_begin();
    calls[current->work]();
    return ga_scope_end(scope) == GA_OK;
}

static bool finish(void)
{
    return ga_queue_finish(queue) == GA_OK;
}

static bool poison(void)
{
    if (current->work == WORK_DOWNLOAD)
        return host_poison(current, host);
    return dtype_is_integer(current->z.dtype) ? ga_copy(z, INTEGER_POISON) : ga_copy(z, NAN);
}

static bool read_output(void *elements, int64_t first, int64_t count)
{
    if (current->work == WORK_DOWNLOAD)
        return host_read(current, host, elements, first, count);
    if (ga_size(z) != type_size(&current->z))
        return fail("wrong result: it has %" PRId64 " elements, not %" PRId64, ga_size(z),
                    type_size(&current->z));
    const ga_dtype dtype = current->z.dtype;
    const size_t bytes = (size_t)count * ga_dtype_size(dtype);
    return ga_read(elements, bytes, dtype, flat_part(z, first, count)) == GA_OK;
}

static void close_case(void)
{
    ga_free(z);
    ga_scope_end(case_scope);
    if (current->pinned)
        ga_host_free(queue, host);
    else
        free(host);
    host = NULL;
    ga_clear_error();
}

const contender subject = {
    "gpuarray", accepts, open_case, call, finish, poison, read_output, close_case,
};
