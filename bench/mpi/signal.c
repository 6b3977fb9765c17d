#include <math.h>

#include "contender.h"

typedef double complex lines[3][MAX_SIDE];
static lines samples, spectrum;
static double spectrum_energy;

static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-52 - 1;
}

void make_lines(int64_t side)
{
    uint64_t state = 1;
    spectrum_energy = 1;
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0; i < side; i++) {
            const double real = next_random(&state);
            samples[axis][i] = real + I * next_random(&state);
        }
        double energy = 0;
        for (int64_t k = 0; k < side; k++) {
            double complex sum = 0;
            for (int64_t i = 0; i < side; i++)
                sum +=
                    samples[axis][i] * cexp(-2 * M_PI * I * (double)(i * k % side) / (double)side);
            spectrum[axis][k] = sum;
            energy += creal(sum * conj(sum));
        }
        spectrum_energy *= energy;
    }
}

/* Row `row` of the part, counted in C order, and the factor that its elements share. */
static float complex *row_of(const slab *part, int64_t row, lines factors, double complex *factor)
{
    const int64_t i = row / part->shape[1], j = row % part->shape[1];
    *factor = factors[0][part->start[0] + i] * factors[1][part->start[1] + j];
    return part->elements + i * part->strides[0] + j * part->strides[1];
}

void fill_signal(const slab *part)
{
    for (int64_t row = 0; row < part->shape[0] * part->shape[1]; row++) {
        double complex factor;
        float complex *elements = row_of(part, row, samples, &factor);
        for (int64_t k = 0; k < part->shape[2]; k++)
            elements[k] = (float complex)(factor * samples[2][k]);
    }
}

double squared_error_of(const slab *part)
{
    double sum = 0;
    for (int64_t row = 0; row < part->shape[0] * part->shape[1]; row++) {
        double complex factor;
        const float complex *elements = row_of(part, row, spectrum, &factor);
        for (int64_t k = 0; k < part->shape[2]; k++) {
            const double complex error = elements[k] - factor * spectrum[2][k];
            sum += creal(error * conj(error));
        }
    }
    return sum / spectrum_energy;
}
