#include "case.h"

#include <stdio.h>

#include "primitives.h"
#include "programs.h"

/* The bus is far slower than the device's memory, so a transfer moves only a part of the size. */
enum { TRANSFER_DIVISOR = 8 };

/* A check runs on the host, so a GPU's size would only make it long. */
enum { MOST_CHECKED_BYTES = 64 << 20 };

const char *work_name(work kind)
{
    static const char *const names[] = {
        [WORK_COPY] = "copy",         [WORK_ADD] = "add",
        [WORK_TINY] = "tiny",         [WORK_DESCRIBE] = "describe",
        [WORK_FILL] = "fill",         [WORK_BROADCAST] = "broadcast",
        [WORK_REGION] = "region",     [WORK_TRANSPOSE] = "transpose",
        [WORK_STENCIL] = "stencil",   [WORK_SUM] = "sum",
        [WORK_FFT] = "fft",           [WORK_RFFT] = "rfft",
        [WORK_IRFFT] = "irfft",       [WORK_CONVOLVE] = "convolve",
        [WORK_PSD] = "psd",           [WORK_UPLOAD] = "upload",
        [WORK_DOWNLOAD] = "download", [WORK_CHECK] = "check",
        [WORK_PROGRAM] = "program",   [WORK_PRIMITIVE] = "primitive",
        [WORK_CUMSUM] = "cumsum",     [WORK_WAVE] = "wave",
    };
    return names[kind];
}

bool work_is_transfer(work kind)
{
    return kind == WORK_UPLOAD || kind == WORK_DOWNLOAD;
}

bool work_is_tiny(work kind)
{
    return kind == WORK_TINY || kind == WORK_DESCRIBE;
}

bool work_convolves(work kind)
{
    return kind == WORK_CONVOLVE || kind == WORK_CHECK;
}

bool dtype_is_complex(ga_dtype dtype)
{
    return dtype == GA_C64 || dtype == GA_C128;
}

bool dtype_is_double(ga_dtype dtype)
{
    return dtype == GA_F64 || dtype == GA_C128;
}

bool dtype_is_integer(ga_dtype dtype)
{
    return dtype >= GA_I8 && dtype <= GA_U64;
}

bool is_smooth(int64_t length, int greatest_prime)
{
    for (int factor = 2; factor <= greatest_prime; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

int64_t type_stride(const array_type *type, int64_t axis)
{
    int64_t stride = 1;
    for (int inner = type->rank - 1; inner > axis; inner--)
        stride *= type->shape[inner];
    return stride;
}

int64_t type_size(const array_type *type)
{
    return type_stride(type, -1);
}

size_t type_bytes(const array_type *type)
{
    return (size_t)type_size(type) * ga_dtype_size(type->dtype);
}

int64_t type_row_length(const array_type *type)
{
    return type->shape[type->rank - 1];
}

int64_t case_bytes(const bench_case *c)
{
    const int64_t element = (int64_t)ga_dtype_size(c->x.dtype);
    if (c->work == WORK_REGION)
        return 2 * (c->x.shape[0] - 2) * (c->x.shape[1] - 2) * element;
    if (c->work == WORK_FILL || work_is_transfer(c->work))
        return (int64_t)type_bytes(&c->z);
    return (int64_t)(type_bytes(&c->x) + type_bytes(&c->y) + type_bytes(&c->z));
}

/* One free axis takes all the room that is left. Several double in turn, from the last. */
static array_type grown(const case_form *form, int64_t bytes)
{
    array_type type = {.dtype = form->dtype, .rank = form->rank};
    int free_axes[CASE_MAX_RANK], free_count = 0;
    for (int axis = form->rank - 1; axis >= 0; axis--) {
        type.shape[axis] = form->shape[axis] ? form->shape[axis] : 1;
        if (!form->shape[axis])
            free_axes[free_count++] = axis;
    }

    int64_t room = bytes / (int64_t)type_bytes(&type);
    if (free_count == 1 && room > 1)
        type.shape[free_axes[0]] = room;
    for (int turn = 0; free_count > 1 && room > 1; turn++, room /= 2)
        type.shape[free_axes[turn % free_count]] *= 2;

    static const int to_odd[CASE_MAX_RANK] = {1, -1, 3, -3};
    for (int axis = 0; form->odd && axis < form->rank; axis++)
        type.shape[axis] += to_odd[axis];
    return type;
}

array_type vector_type(ga_dtype dtype, int64_t length)
{
    return (array_type){dtype, 1, {length}};
}

static array_type sum_type(const bench_case *c)
{
    const ga_dtype dtype = c->x.dtype;
    array_type sum = {.dtype = dtype == GA_U8 ? GA_U64 : dtype == GA_I16 ? GA_I64 : dtype};
    for (int axis = 0; c->axis_count == 1 && axis < c->x.rank; axis++)
        if (axis != c->axes[0])
            sum.shape[sum.rank++] = c->x.shape[axis];
    return sum;
}

static void derive_program_types(bench_case *c)
{
    const int64_t span = program_span(c->program), length = type_row_length(&c->x);
    if (c->x.shape[0] < span)
        c->x.shape[0] = span;
    const int64_t rows = c->x.shape[0] - span + 1;
    const ga_dtype dtype = c->x.dtype, real = dtype_is_double(dtype) ? GA_F64 : GA_F32;

    const array_type operands[] = {
        [OPERAND_NONE] = {.dtype = GA_AUTO},
        [OPERAND_BATCH] = c->x,
        [OPERAND_WINDOW] = vector_type(real, length),
        [OPERAND_DISPERSION] = vector_type(dtype, length),
        [OPERAND_TAPS] = {real, 2, {span, length}},
    };
    const array_type outputs[] = {
        [OUTPUT_ROWS] = {dtype, 2, {rows, length}},
        [OUTPUT_REAL_ROWS] = {real, 2, {rows, length}},
        [OUTPUT_VALUES] = vector_type(dtype, rows),
        [OUTPUT_INDICES] = vector_type(GA_I64, rows),
        [OUTPUT_TOTAL] = vector_type(dtype, length),
        [OUTPUT_REAL_TOTAL] = vector_type(real, length),
        [OUTPUT_STATISTICS] = vector_type(dtype, 4),
    };
    c->y = operands[c->program->operand];
    c->z = outputs[c->program->output];
}

/* Fills in y and z. For an irfft, x comes in as the signal and leaves as its spectrum. */
static void derive_types(bench_case *c)
{
    const int64_t length = type_row_length(&c->x);
    const int64_t bins = dtype_is_complex(c->x.dtype) ? length : length / 2 + 1;
    array_type spectra = c->x;
    spectra.dtype = GA_C64;
    spectra.shape[spectra.rank - 1] = bins;
    c->z = c->x;

    switch (c->work) {
    case WORK_ADD:
    case WORK_TINY:
    case WORK_DESCRIBE:
        c->y = c->x;
        break;
    case WORK_BROADCAST:
        c->y = vector_type(c->x.dtype, length);
        break;
    case WORK_TRANSPOSE:
        for (int axis = 0; axis < c->x.rank; axis++)
            c->z.shape[axis] = c->x.shape[c->axes[axis]];
        break;
    case WORK_STENCIL:
        c->z.shape[0] -= 2;
        c->z.shape[1] -= 2;
        break;
    case WORK_SUM:
        c->z = sum_type(c);
        break;
    case WORK_RFFT:
        c->z = spectra;
        break;
    case WORK_IRFFT:
        c->x = spectra;
        break;
    case WORK_CONVOLVE:
    case WORK_CHECK:
        c->y = vector_type(GA_C64, bins);
        break;
    case WORK_PSD:
        c->y = vector_type(GA_F32, length);
        c->z = vector_type(GA_F32, bins);
        break;
    case WORK_PROGRAM:
        derive_program_types(c);
        break;
    case WORK_PRIMITIVE:
        if (c->primitive->derive_types)
            c->primitive->derive_types(c);
        break;
    default:
        break;
    }
}

bench_case case_sized(const case_form *form, int64_t bytes)
{
    if (form->work == WORK_CHECK && bytes > MOST_CHECKED_BYTES)
        bytes = MOST_CHECKED_BYTES;
    if (form->program && form->program->operand == OPERAND_BATCH)
        bytes /= 2;
    bench_case c = {
        .work = form->work,
        .x = grown(form, work_is_transfer(form->work) ? bytes / TRANSFER_DIVISOR : bytes),
        .pinned = form->pinned,
        .program = form->program,
        .primitive = form->primitive,
    };
    snprintf(c.id, sizeof c.id, "%s", form->id);
    for (const char *digit = form->axes; digit && *digit; digit++)
        c.axes[c.axis_count++] = *digit - '0';
    derive_types(&c);
    return c;
}
