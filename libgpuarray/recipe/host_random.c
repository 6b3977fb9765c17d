/* Host functions: random numbers. kernels/ops/philox.cl says how they lie in Philox's blocks. */
#include <math.h>

#include "recipe/host.h"

typedef struct stream {
    uint64_t seed, counter;
    uint32_t attempt;
} stream;

static stream stream_of(const ga_host_operands *in)
{
    return (stream){in->a.bits, in->b.bits, 0};
}

static uint64_t word_at(stream from, uint64_t k)
{
    const uint64_t block = from.counter + k / 4;
    uint32_t x[] = {(uint32_t)block, (uint32_t)(block >> 32), from.attempt, 0};
    uint32_t key[] = {(uint32_t)from.seed, (uint32_t)(from.seed >> 32)};
    for (int round = 0; round < 10; round++, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
        const uint64_t first = (uint64_t)0xd2511f53 * x[0], second = (uint64_t)0xcd9e8d57 * x[2];
        x[0] = (uint32_t)(second >> 32) ^ x[1] ^ key[0];
        x[1] = (uint32_t)second;
        x[2] = (uint32_t)(first >> 32) ^ x[3] ^ key[1];
        x[3] = (uint32_t)first;
    }
    return x[k % 4];
}

static uint64_t long_at(stream from, uint64_t k)
{
    return word_at(from, 2 * k + 1) << 32 | word_at(from, 2 * k);
}

ga_value ga_host_uniform(const ga_host_operands *in)
{
    if (in->result == GA_F64)
        return ga_value_real(ldexpl(long_at(stream_of(in), in->c.bits) >> 11, -53));
    const int digits = in->result == GA_F16 ? 11 : 24;
    return ga_value_real(ldexpl(word_at(stream_of(in), in->c.bits) >> (32 - digits), -digits));
}

/* Box and Muller's transform, from the same radius and angle as in kernels/ops/random.cl. */
static long double _Complex normal_pair(stream from, uint64_t k, bool is_double, int power)
{
    const long double u = is_double ? fma((double)(long_at(from, 2 * k) >> 11), 0x1p-53, 0x1p-54)
                                    : fmaf((float)word_at(from, 2 * k), 0x1p-32F, 0x1p-33F);
    const uint64_t turn = is_double ? long_at(from, 2 * k + 1) : word_at(from, 2 * k + 1) << 32;
    const int digits = is_double ? 54 : 25;
    const int64_t steps = (int64_t)(turn << 2) >> (64 - digits) | 1;
    const long double angle = ldexpl((long double)steps, -digits) * acosl(0);
    const long double radius = sqrtl(fabsl(power * logl(u))) * (turn >> 63 ? -1 : 1);
    const long double x = radius * cosl(angle), y = radius * sinl(angle);
    return turn >> 62 & 1 ? ga_c99(-y, x) : ga_c99(x, y);
}

ga_value ga_host_normal(const ga_host_operands *in)
{
    const bool is_double = ga_dtype_part(in->result) == GA_F64;
    if (ga_dtype_is_complex(in->result))
        return ga_value_c99(normal_pair(stream_of(in), in->c.bits, is_double, 1));
    const long double _Complex pair = normal_pair(stream_of(in), in->c.bits / 2, is_double, 2);
    return ga_value_real(in->c.bits % 2 ? cimagl(pair) : creall(pair));
}

static uint64_t high_half(uint64_t a, uint64_t b)
{
    const uint64_t a_low = (uint32_t)a, b_low = (uint32_t)b;
    const uint64_t middle = (a >> 32) * b_low + (a_low * b_low >> 32);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (((uint32_t)middle + a_low * (b >> 32)) >> 32);
}

/* A word is taken as the high half of a 64-bit number, so that both widths share the method. */
ga_value ga_host_below(const ga_host_operands *in)
{
    const bool is_long = in->result == GA_U64;
    const uint64_t range = in->d.bits;
    const uint64_t biased = is_long ? -range % range : ((uint64_t)1 << 32) % range << 32;
    for (stream from = stream_of(in);; from.attempt++) {
        const uint64_t bits = is_long ? long_at(from, in->c.bits) : word_at(from, in->c.bits) << 32;
        if (bits * range >= biased)
            return ga_value_unsigned(high_half(bits, range));
    }
}
