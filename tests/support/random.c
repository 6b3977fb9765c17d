#include "support/support.h"

#include <stdlib.h>

static _Thread_local uint64_t state;

void seed_random(uint64_t seed)
{
    state = seed;
}

/* SplitMix64. */
uint64_t random_bits(void)
{
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_below(int64_t bound)
{
    return (int64_t)(random_bits() % (uint64_t)bound);
}

double random_real(void)
{
    return (double)(random_bits() >> 11) * 0x1p-52 - 1;
}

/* A sign, one of the four exponents just under 1, and any mantissa. */
static uint16_t random_half(void)
{
    const uint64_t exponent = 11 + (uint64_t)random_below(4);
    return (uint16_t)((random_bits() & 0x83ff) | exponent << 10);
}

/* Made of 24 bits, as a rounded double could reach 1. */
static float random_float(void)
{
    return (float)(random_bits() >> 40) * 0x1p-23f - 1;
}

void *random_data(ga_dtype dtype, int64_t count)
{
    const size_t bytes = (size_t)count * ga_dtype_size(dtype);
    void *data = malloc(bytes ? bytes : 1);
    cr_assert_not_null(data);

    if (dtype == GA_F16) {
        for (size_t i = 0; i < bytes / sizeof(uint16_t); i++)
            ((uint16_t *)data)[i] = random_half();
    } else if (dtype == GA_F32 || dtype == GA_C64) {
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)data)[i] = random_float();
    } else if (dtype == GA_F64 || dtype == GA_C128) {
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            ((double *)data)[i] = random_real();
    } else {
        for (size_t i = 0; i < bytes; i++)
            ((uint8_t *)data)[i] = (uint8_t)(random_bits() & (dtype == GA_BOOL ? 1 : 0xff));
    }
    return data;
}
