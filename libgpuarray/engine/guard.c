/* The test runs in a context of its own. So no user event can hold it up, and it leaves the
 * program's budget, counters, caches and profiles as they are. */
#include "engine/guard.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>

#include <gpuarray/cache.h>

#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "dispatch/dispatch.h"
#include "engine/engine.h"
#include "engine/fft/method.h"
#include "layout/value.h"
#include "reference/interpreter.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"

/* ---- The test ---- */

enum { ROWS = 9 }; /* more than the lanes of a CPU's vector, and no multiple of them */

typedef struct probe {
    const char *name;
    ga_fft_node fft; /* axis 1 is the fast one */
} probe;

/* A kernel each. The last has so many work-items to a row that they cannot all run in step, which
 * shows a value that is lost at a barrier. */
static const probe probes[] = {
    {"an fft of 840 points", {GA_TRANSFORM_FORWARD, .axis = 1, .length = 840, .scale = 1}},
    {"a strided ifft of 64 points", {GA_TRANSFORM_INVERSE, .axis = 0, .length = 64, .scale = 1}},
    {"an rfft of 194 points", {GA_TRANSFORM_REAL_FORWARD, .axis = 1, .length = 194, .scale = 1}},
    {"an irfft of 1024 points", {GA_TRANSFORM_REAL_INVERSE, .axis = 1, .length = 1024, .scale = 1}},
};

/* The rows of the probe's input or output, over a new buffer or else NULL. */
static ga_view new_rows(ga_queue *queue, const ga_fft_node *fft, ga_dtype dtype, int64_t count)
{
    int64_t shape[] = {ROWS, ROWS};
    shape[fft->axis] = count;
    ga_view rows = {GA_SOURCE_BUFFER, dtype,
                    .buffer = ga_buffer_new(queue, ROWS * count * ga_dtype_bytes(dtype))};
    ga_layout_contiguous(&rows.layout, GA_LENGTH(shape), shape);
    return rows;
}

/* A chirp has power in every bin. */
static ga_status write_chirp(ga_queue *queue, const ga_view *rows)
{
    const int64_t count = ga_layout_size(&rows->layout), size = ga_dtype_bytes(rows->dtype);
    char *data = ga_allocate((size_t)count, (size_t)size);
    if (!data)
        return GA_ERR_MEMORY;
    for (int64_t k = 0; k < count; k++) {
        const double phase = (double)(k * k);
        ga_value_store(rows->dtype, data + k * size, ga_value_complex(cos(phase), sin(phase)));
    }
    const ga_status status = ga_buffer_write(queue, rows->buffer, 0, data, count * size);
    free(data);
    return status;
}

static double relative_error(const ga_host_array *got, const ga_host_array *expected)
{
    const double *ours = (const void *)got->bytes, *right = (const void *)expected->bytes;
    double error = 0, norm = 0;
    for (int64_t k = 0; k < 2 * got->count; k++) {
        error += (ours[k] - right[k]) * (ours[k] - right[k]);
        norm += right[k] * right[k];
    }
    return sqrt(error / norm);
}

static ga_status measure(ga_queue *queue, const ga_fft_node *fft, const ga_view *input,
                         const ga_view *output, double *error)
{
    ga_node node = {.kind = GA_NODE_FFT,
                    .dtype = output->dtype,
                    .rank = 2,
                    .shape = {output->layout.shape[0], output->layout.shape[1]},
                    .input_count = 1,
                    .inputs = input,
                    .fft = *fft};
    ga_view transform;
    ga_view_of_node(&transform, &node);
    GA_TRY(write_chirp(queue, input));
    GA_TRY(ga_engine_run(queue, GA_JOB(output, &transform)));

    ga_host_array got = {0}, expected = {0};
    ga_status status = ga_interpret(queue, output, GA_C128, GA_INTERPRET_VALUES, &got);
    if (status == GA_OK)
        status = ga_interpret(queue, &transform, GA_C128, GA_INTERPRET_VALUES, &expected);
    if (status == GA_OK)
        *error = relative_error(&got, &expected);
    ga_host_array_free(&got);
    ga_host_array_free(&expected);
    return status;
}

static ga_status run_probe(ga_queue *queue, const probe *test, ga_dtype precision)
{
    const ga_fft_node *fft = &test->fft;
    const ga_dtype real = ga_dtype_precision(precision);
    const ga_dtype from = fft->transform == GA_TRANSFORM_REAL_FORWARD ? real : precision;
    const ga_dtype to = fft->transform == GA_TRANSFORM_REAL_INVERSE ? real : precision;
    const ga_view input = new_rows(queue, fft, from, ga_fft_input_count(fft));
    if (!input.buffer)
        return ga_last_status();
    const ga_view output = new_rows(queue, fft, to, ga_fft_output_count(fft));
    double error = NAN;
    const ga_status status =
        output.buffer ? measure(queue, fft, &input, &output, &error) : ga_last_status();
    ga_buffer_release(input.buffer);
    if (output.buffer)
        ga_buffer_release(output.buffer);

    /* Ten times the error that docs/fft.md promises. */
    if (status != GA_OK || error <= (precision == GA_C64 ? 1e-5 : 2e-14))
        return status;
    return ga_fail(GA_ERR_MISMATCH, "%s in %s has a relative error of %.2g", test->name,
                   ga_dtype_name(real), error);
}

static ga_status run_probes(const ga_queue *like, ga_dtype precision)
{
    ga_queue *queue = ga_queue_new_aside(like);
    ga_status status = queue ? ga_kernel_cache_set_strict(queue, false) : ga_last_status();
    for (int k = 0; k < GA_LENGTH(probes) && status == GA_OK; k++)
        status = run_probe(queue, &probes[k], precision);
    ga_queue_release(queue);
    return status;
}

static ga_status recall_or_test(ga_queue *queue, ga_dtype precision)
{
    char fact[64];
    snprintf(fact, sizeof fact, "FFT kernels pass in %s, in %s style", ga_dtype_name(precision),
             ga_queue_kernel_style(queue));
    bool is_known;
    GA_TRY(ga_recall_fact(queue, fact, &is_known));
    if (is_known)
        return GA_OK;
    GA_TRY(ga_check_may_compile(queue, "the kernels that test the driver's FFTs",
                                "run `gpuarray prebuild` on this host"));

    /* The library's own kernels compile on any driver that works. */
    const ga_status status = run_probes(queue, precision);
    if (status == GA_OK)
        return ga_store_fact(queue, fact);
    return status == GA_ERR_BUILD ? GA_ERR_MISMATCH : status;
}

/* ---- What a context remembers ---- */

typedef struct outcome {
    struct outcome *next;
    const ga_device *device;
    ga_kernel_style style;
    ga_dtype precision;
    char failure[1024]; /* "" after a pass */
} outcome;

typedef struct outcomes {
    pthread_mutex_t lock; /* held during a test, so that other threads wait for its outcome */
    outcome *first;
} outcomes;

static void *create_outcomes(ga_context *context)
{
    (void)context;
    outcomes *all = ga_allocate(1, sizeof *all);
    if (all)
        pthread_mutex_init(&all->lock, NULL);
    return all;
}

static void destroy_outcomes(void *state)
{
    outcomes *all = state;
    while (all->first) {
        outcome *next = all->first->next;
        free(all->first);
        all->first = next;
    }
    pthread_mutex_destroy(&all->lock);
    free(all);
}

/* Under the lock, with failures muted. A test that cannot run, as for want of memory, has no
 * outcome, and is tried again at the next transform. */
static ga_status find_outcome(outcomes *all, ga_queue *queue, ga_dtype precision,
                              const outcome **found)
{
    outcome wanted = {all->first, ga_queue_device(queue), ga_queue_traits(queue)->style, precision,
                      ""};
    for (*found = all->first; *found; *found = (*found)->next)
        if ((*found)->device == wanted.device && (*found)->style == wanted.style &&
            (*found)->precision == precision)
            return GA_OK;

    const ga_status status = recall_or_test(queue, precision);
    if (status == GA_ERR_MISMATCH)
        snprintf(wanted.failure, sizeof wanted.failure, "%s", ga_muted_cause());
    else if (status != GA_OK)
        return status;
    outcome *kept = ga_duplicate(&wanted, sizeof wanted);
    if (!kept)
        return GA_ERR_MEMORY;
    *found = all->first = kept;
    return GA_OK;
}

static ga_status refuse_driver(const outcome *failed)
{
    const ga_device *device = failed->device;
    return ga_fail(
        GA_ERR_DEVICE,
        "the driver of %s (%s, version %s) builds the FFT kernels wrongly, so no "
        "transform is run on it. Update the driver or choose another device with "
        "GPUARRAY_DEVICE, and report what `gpuarray selftest` prints. The test found: %s",
        ga_device_name(device), ga_device_text(device, GA_TEXT_PLATFORM),
        ga_device_text(device, GA_TEXT_DRIVER_VERSION), failed->failure);
}

ga_status ga_guard_fft(ga_queue *queue, ga_dtype precision)
{
    static const ga_slot_type slot = {.create = create_outcomes, .destroy = destroy_outcomes};
    if (ga_queue_trusts_driver(queue))
        return GA_OK;
    outcomes *all = ga_context_slot(ga_context_of(queue), GA_SLOT_GUARD, &slot);
    if (!all)
        return ga_last_status();

    /* No failure is recorded under the lock, as the handler might call the library. */
    const outcome *found;
    const bool was_muted = ga_mute_failures(true);
    pthread_mutex_lock(&all->lock);
    const ga_status status = find_outcome(all, queue, precision, &found);
    pthread_mutex_unlock(&all->lock);
    ga_mute_failures(was_muted);

    if (status != GA_OK)
        return ga_fail(status, "%s", ga_muted_cause());
    return *found->failure ? refuse_driver(found) : GA_OK;
}
