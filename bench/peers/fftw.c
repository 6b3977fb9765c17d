/* FFTW with measured plans, on as many threads as the device has compute units. A pipeline takes
 * each row through all its steps in turn, while the row is in the cache. */
#include <complex.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <fftw3.h>

#include "contender.h"
#include "data.h"
#include "failure.h"

static const double planning_seconds = 5;

/* One thread's rows of a pipeline, and its scratch. */
typedef struct worker {
    pthread_t thread;
    int64_t first_row, end_row;
    float *signal, *power;
    float complex *spectrum;
} worker;

static struct fftw_state {
    const bench_case *of;
    void *x, *y, *z;
    fftw_plan in_double;
    fftwf_plan forward, inverse;
    worker *workers;
    int worker_count;
} state;

static bool is_pipeline(const bench_case *c)
{
    return c->work == WORK_CONVOLVE || c->work == WORK_PSD;
}

static bool accepts(const rig *on, const bench_case *c)
{
    const bool transform = c->work == WORK_FFT || c->work == WORK_RFFT || c->work == WORK_IRFFT;
    return on->is_cpu && (transform || is_pipeline(c));
}

static bool plan_transform(const bench_case *c, int threads)
{
    const array_type *signal = c->work == WORK_IRFFT ? &c->z : &c->x;
    fftw_iodim64 along[CASE_MAX_RANK], across[CASE_MAX_RANK];
    int rank = 0, loops = 0;
    for (int axis = 0; axis < c->x.rank; axis++) {
        const bool transformed = rank < c->axis_count && c->axes[rank] == axis;
        *(transformed ? &along[rank++] : &across[loops++]) =
            (fftw_iodim64){signal->shape[axis], type_stride(&c->x, axis), type_stride(&c->z, axis)};
    }

    const unsigned flags = FFTW_MEASURE | FFTW_PRESERVE_INPUT;
    void *x = state.x, *z = state.z;
    fftw_plan_with_nthreads(threads);
    fftwf_plan_with_nthreads(threads);
    if (c->x.dtype == GA_C128)
        state.in_double =
            fftw_plan_guru64_dft(rank, along, loops, across, x, z, FFTW_FORWARD, flags);
    else if (c->work == WORK_RFFT)
        state.forward = fftwf_plan_guru64_dft_r2c(rank, along, loops, across, x, z, flags);
    else if (c->work == WORK_IRFFT)
        state.inverse = fftwf_plan_guru64_dft_c2r(rank, along, loops, across, x, z, flags);
    else
        state.forward =
            fftwf_plan_guru64_dft(rank, along, loops, across, x, z, FFTW_FORWARD, flags);
    return state.in_double || state.forward || state.inverse || fail("FFTW has no plan");
}

static bool plan_pipeline(const bench_case *c, int threads)
{
    const int length = (int)type_row_length(&c->x);
    const size_t row_bytes = (size_t)length * ga_dtype_size(c->x.dtype);
    state.workers = calloc((size_t)threads, sizeof(worker));
    if (!state.workers)
        return fail("no host memory for %d threads", threads);
    state.worker_count = threads;
    for (int i = 0; i < threads; i++) {
        state.workers[i] = (worker){
            .first_row = c->x.shape[0] * i / threads,
            .end_row = c->x.shape[0] * (i + 1) / threads,
            .signal = allocate(row_bytes),
            .power = allocate((size_t)length * sizeof(float)),
            .spectrum = allocate((size_t)length * sizeof(float complex)),
        };
    }
    if (*failure())
        return false;

    const unsigned flags = FFTW_MEASURE | (row_bytes % 16 ? FFTW_UNALIGNED : 0);
    void *signal = state.workers->signal, *spectrum = state.workers->spectrum;
    fftwf_plan_with_nthreads(1);
    if (dtype_is_complex(c->x.dtype)) {
        state.forward = fftwf_plan_dft_1d(length, signal, spectrum, FFTW_FORWARD, flags);
        state.inverse = fftwf_plan_dft_1d(length, spectrum, signal, FFTW_BACKWARD, flags);
    } else {
        state.forward = fftwf_plan_dft_r2c_1d(length, signal, spectrum, flags);
        state.inverse = fftwf_plan_dft_c2r_1d(length, spectrum, signal, flags);
    }
    return (state.forward && state.inverse) || fail("FFTW has no plan");
}

static bool open_case(const rig *on, const bench_case *c)
{
    if (!fftw_init_threads() || !fftwf_init_threads())
        return fail("FFTW cannot start threads");
    fftw_set_timelimit(planning_seconds);
    fftwf_set_timelimit(planning_seconds);

    const operand x = operand_x(c), y = operand_y(c);
    state = (struct fftw_state){
        .of = c,
        .x = allocate(type_bytes(&c->x)),
        .y = is_pipeline(c) ? operand_period(&y) : NULL,
        .z = allocate(type_bytes(&c->z)),
    };
    if (*failure() || !(is_pipeline(c) ? plan_pipeline : plan_transform)(c, on->compute_units))
        return false;
    operand_write(&x, state.x, type_size(&c->x)); /* only now, as planning overwrites it */
    return true;
}

static void *row_of(void *array, int64_t row)
{
    const array_type *type = &state.of->x;
    return (char *)array + (size_t)(row * type_row_length(type)) * ga_dtype_size(type->dtype);
}

static void forward(void *signal, float complex *spectrum)
{
    if (dtype_is_complex(state.of->x.dtype))
        fftwf_execute_dft(state.forward, signal, spectrum);
    else
        fftwf_execute_dft_r2c(state.forward, signal, spectrum);
}

static void convolve_row(const worker *self, int64_t row)
{
    const int64_t bins = type_size(&state.of->y);
    const float scale = 1 / (float)type_row_length(&state.of->x);
    const float *restrict response = state.y;
    float *restrict parts = (float *)self->spectrum;
    forward(row_of(state.x, row), self->spectrum);
    /* Spelt out, as C's complex product looks for infinities and so is not vectorised. */
    for (int64_t i = 0; i < 2 * bins; i += 2) {
        const float real = parts[i] * scale, imaginary = parts[i + 1] * scale;
        parts[i] = real * response[i] - imaginary * response[i + 1];
        parts[i + 1] = real * response[i + 1] + imaginary * response[i];
    }
    if (dtype_is_complex(state.of->x.dtype))
        fftwf_execute_dft(state.inverse, self->spectrum, row_of(state.z, row));
    else
        fftwf_execute_dft_c2r(state.inverse, self->spectrum, row_of(state.z, row));
}

static void add_row_power(const worker *self, int64_t row)
{
    const int64_t length = type_size(&state.of->y), bins = type_size(&state.of->z);
    const float *restrict window = state.y, *restrict samples = row_of(state.x, row);
    if (dtype_is_complex(state.of->x.dtype)) {
        for (int64_t i = 0; i < length; i++) {
            self->signal[2 * i] = samples[2 * i] * window[i];
            self->signal[2 * i + 1] = samples[2 * i + 1] * window[i];
        }
    } else {
        for (int64_t i = 0; i < length; i++)
            self->signal[i] = samples[i] * window[i];
    }
    forward(self->signal, self->spectrum);
    for (int64_t bin = 0; bin < bins; bin++) {
        const float real = crealf(self->spectrum[bin]), imaginary = cimagf(self->spectrum[bin]);
        self->power[bin] += real * real + imaginary * imaginary;
    }
}

static void *run_rows(void *argument)
{
    const worker *self = argument;
    const bool psd = state.of->work == WORK_PSD;
    if (psd)
        memset(self->power, 0, type_bytes(&state.of->z));
    for (int64_t row = self->first_row; row < self->end_row; row++)
        (psd ? add_row_power : convolve_row)(self, row);
    return NULL;
}

static bool run_pipeline(void)
{
    worker *workers = state.workers;
    int started = 1;
    while (started < state.worker_count &&
           CALL(pthread_create, &workers[started].thread, NULL, run_rows, &workers[started]))
        started++;
    run_rows(&workers[0]);
    for (int i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);

    if (state.of->work == WORK_PSD) {
        const int64_t bins = type_size(&state.of->z);
        float *total = memset(state.z, 0, type_bytes(&state.of->z));
        for (int i = 0; i < started; i++)
            for (int64_t bin = 0; bin < bins; bin++)
                total[bin] += workers[i].power[bin];
    }
    return started == state.worker_count;
}

static bool call(void)
{
    if (is_pipeline(state.of))
        return run_pipeline();
    if (state.in_double)
        fftw_execute(state.in_double);
    else
        fftwf_execute(state.forward ? state.forward : state.inverse);
    return true;
}

static bool finish(void)
{
    return true;
}

static bool poison(void)
{
    return host_poison(state.of, state.z);
}

/* FFTW leaves an inverse unscaled, and is not charged for a pass to scale it. */
static bool read_output(void *elements, int64_t first, int64_t count)
{
    host_read(state.of, state.z, elements, first, count);
    for (int64_t i = 0; state.of->work == WORK_IRFFT && i < count; i++)
        ((float *)elements)[i] /= (float)type_row_length(&state.of->z);
    return true;
}

static void close_case(void)
{
    fftw_destroy_plan(state.in_double);
    fftwf_destroy_plan(state.forward);
    fftwf_destroy_plan(state.inverse);
    for (int i = 0; i < state.worker_count; i++) {
        free(state.workers[i].signal);
        free(state.workers[i].power);
        free(state.workers[i].spectrum);
    }
    free(state.workers);
    free(state.x);
    free(state.y);
    free(state.z);
    state = (struct fftw_state){0};
}

const contender subject = {
    "fftw", accepts, open_case, call, finish, poison, read_output, close_case,
};
