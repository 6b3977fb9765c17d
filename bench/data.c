#include "data.h"

#include <math.h>
#include <string.h>

#include "failure.h"
#include "primitives.h"
#include "programs.h"

/* The parts have 24 bits, so that a float holds them exactly. */
static double complex stream(ga_dtype dtype, int64_t index)
{
    const uint64_t bits = scrambled((uint64_t)(index % PERIOD));
    if (dtype_is_integer(dtype))
        return (double)(bits % 100);
    const double real = (double)(bits >> 40) * 0x1p-23 - 1;
    const double imaginary = (double)(bits & 0xffffff) * 0x1p-23 - 1;
    return dtype_is_complex(dtype) ? real + imaginary * I : real;
}

double complex twiddle(int64_t turns, int64_t length)
{
    const double angle = -2 * M_PI * (double)(turns % length) / (double)length;
    return cos(angle) + sin(angle) * I;
}

double hann(int64_t index, int64_t length)
{
    return 0.5 - 0.5 * creal(twiddle(index, length));
}

tap filter_tap(const bench_case *c, int index)
{
    const uint64_t lag = scrambled((uint64_t)index) % (uint64_t)type_row_length(&c->x);
    return (tap){(int64_t)lag, stream(c->x.dtype, TAPS_START + index)};
}

static bool has_own_x(const bench_case *c)
{
    return c->primitive && c->primitive->x_value;
}

static bool has_own_y(const bench_case *c)
{
    return c->primitive && c->primitive->y_value;
}

double complex x_value(const bench_case *c, int64_t index)
{
    return has_own_x(c) ? c->primitive->x_value(c, index) : stream(c->x.dtype, index);
}

static bool y_is_window(const bench_case *c)
{
    return c->work == WORK_PSD || (c->program && c->program->operand == OPERAND_WINDOW);
}

static bool y_is_dispersion(const bench_case *c)
{
    return c->program && c->program->operand == OPERAND_DISPERSION;
}

double complex y_value(const bench_case *c, int64_t index)
{
    if (has_own_y(c))
        return c->primitive->y_value(c, index);
    const int64_t length = type_row_length(&c->x);
    if (y_is_dispersion(c)) {
        const double frequency = (double)(2 * index < length ? index : index - length);
        return cexp(-frequency * frequency / (double)length * I);
    }
    if (y_is_window(c))
        return hann(index, length);
    if (!work_convolves(c->work))
        return stream(c->y.dtype, Y_START + index);

    double complex response = 0;
    for (int i = 0; i < FILTER_TAPS; i++) {
        const tap term = filter_tap(c, i);
        response += term.weight * twiddle(term.lag * index, length);
    }
    return response;
}

static int64_t at_most_a_period(int64_t size)
{
    return size < PERIOD ? size : PERIOD;
}

operand operand_x(const bench_case *c)
{
    const int64_t size = type_size(&c->x);
    return (operand){c, &c->x, x_value, has_own_x(c) ? size : at_most_a_period(size)};
}

operand operand_y(const bench_case *c)
{
    const bool repeats =
        !work_convolves(c->work) && !y_is_window(c) && !y_is_dispersion(c) && !has_own_y(c);
    const int64_t size = type_size(&c->y);
    return (operand){c, &c->y, y_value, repeats ? at_most_a_period(size) : size};
}

static void store_element(void *elements, ga_dtype dtype, int64_t index, double complex value)
{
    switch (dtype) {
    case GA_U8:
        ((uint8_t *)elements)[index] = (uint8_t)creal(value);
        break;
    case GA_I16:
        ((int16_t *)elements)[index] = (int16_t)creal(value);
        break;
    case GA_I64:
        ((int64_t *)elements)[index] = (int64_t)creal(value);
        break;
    case GA_F32:
        ((float *)elements)[index] = (float)creal(value);
        break;
    case GA_F64:
        ((double *)elements)[index] = creal(value);
        break;
    case GA_C64:
        ((float complex *)elements)[index] = (float complex)value;
        break;
    default:
        ((double complex *)elements)[index] = value;
    }
}

double complex load_element(const void *elements, ga_dtype dtype, int64_t index)
{
    switch (dtype) {
    case GA_U8:
        return ((const uint8_t *)elements)[index];
    case GA_I16:
        return ((const int16_t *)elements)[index];
    case GA_I64:
    case GA_U64:
        return (double)((const int64_t *)elements)[index];
    case GA_F32:
        return ((const float *)elements)[index];
    case GA_F64:
        return ((const double *)elements)[index];
    case GA_C64:
        return ((const float complex *)elements)[index];
    default:
        return ((const double complex *)elements)[index];
    }
}

void operand_write(const operand *source, void *elements, int64_t count)
{
    const ga_dtype dtype = source->type->dtype;
    for (int64_t index = 0; index < count && index < source->period; index++)
        store_element(elements, dtype, index, source->value(source->of, index));

    const size_t element = ga_dtype_size(dtype), total = (size_t)count * element;
    for (size_t done = (size_t)source->period * element; done < total; done *= 2)
        memcpy((char *)elements + done, elements, done < total - done ? done : total - done);
}

void *operand_period(const operand *source)
{
    void *elements = allocate((size_t)source->period * ga_dtype_size(source->type->dtype));
    if (elements)
        operand_write(source, elements, source->period);
    return elements;
}

bool host_poison(const bench_case *c, void *z)
{
    memset(z, 0xff, type_bytes(&c->z));
    return true;
}

bool host_read(const bench_case *c, const void *z, void *elements, int64_t first, int64_t count)
{
    const size_t element = ga_dtype_size(c->z.dtype);
    memcpy(elements, (const char *)z + (size_t)first * element, (size_t)count * element);
    return true;
}
