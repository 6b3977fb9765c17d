/* Kernels fused by hand on NVIDIA's cuFFTDx, on the first CUDA device. They come from the library
 * that CUFFTDX_KERNELS names. Opening a case times each of its geometries, and keeps the fastest.
 */
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "failure.h"
#include "fused.h"
#include "measure.h"
#include "programs.h"

enum { TRIAL_CALLS = 10 };

static const fused_library *library;

static struct cufftdx_state {
    const bench_case *of;
    const fused_kernel *kernel;
    void *x, *y, *z;
} state;

static bool load_library(void)
{
    if (library)
        return true;
    const char *path = getenv("CUFFTDX_KERNELS");
    if (!path)
        return fail("CUFFTDX_KERNELS must name the library that peers/cufftdx.py builds");
    void *handle = dlopen(path, RTLD_NOW);
    library = handle ? dlsym(handle, FUSED_LIBRARY_SYMBOL) : NULL;
    return library || fail("%s", dlerror());
}

/* The first kernel from `kernel` on that does the case, or NULL. */
static const fused_kernel *find_kernel(const fused_kernel *kernel, const bench_case *c)
{
    const char *name = c->program ? c->program->name : work_name(c->work);
    for (; kernel->work && c->x.dtype == GA_C64; kernel++)
        if (strcmp(kernel->work, name) == 0 && kernel->length == type_row_length(&c->x))
            return kernel;
    return NULL;
}

/* With no library it takes every case, so that opening one reports why. */
static bool accepts(const rig *on, const bench_case *c)
{
    (void)on;
    return !load_library() || find_kernel(library->kernels, c);
}

/* Uploads one period, and doubles it on the device. */
static bool create_operand(void **memory, operand source)
{
    const size_t total = type_bytes(source.type);
    size_t done = (size_t)source.period * ga_dtype_size(source.type->dtype);
    void *period = operand_period(&source);
    bool ok = period && CALL(library->allocate, memory, total) &&
              CALL(library->copy, *memory, period, done);
    free(period);
    for (; ok && done < total; done *= 2)
        ok = CALL(library->copy, (char *)*memory + done, *memory,
                  done < total - done ? done : total - done);
    return ok;
}

static bool choose_geometry(void)
{
    const fused_kernel *fastest = NULL;
    double least = INFINITY;
    for (state.kernel = find_kernel(library->kernels, state.of); state.kernel;
         state.kernel = find_kernel(state.kernel + 1, state.of)) {
        const double seconds =
            isnan(time_batch(&subject, 1)) ? NAN : time_batch(&subject, TRIAL_CALLS);
        if (isnan(seconds))
            return false;
        if (seconds < least) {
            least = seconds;
            fastest = state.kernel;
        }
    }
    state.kernel = fastest;
    return true;
}

static bool open_case(const rig *on, const bench_case *c)
{
    (void)on;
    state.of = c;
    return load_library() && create_operand(&state.x, operand_x(c)) &&
           (c->y.dtype == GA_AUTO || create_operand(&state.y, operand_y(c))) &&
           CALL(library->allocate, &state.z, type_bytes(&c->z)) && choose_geometry();
}

static bool call(void)
{
    return CALL(state.kernel->launch, state.x, state.y, state.z, state.of->z.shape[0]);
}

static bool finish(void)
{
    return succeeded(library->finish(), "library->finish");
}

/* All ones are NaN as a float, and no index as an integer. */
static bool poison(void)
{
    return CALL(library->fill, state.z, 0xff, type_bytes(&state.of->z));
}

static bool read_output(void *elements, int64_t first, int64_t count)
{
    const size_t element = ga_dtype_size(state.of->z.dtype);
    return CALL(library->copy, elements, (char *)state.z + (size_t)first * element,
                (size_t)count * element);
}

static void close_case(void)
{
    void *const all[] = {state.x, state.y, state.z};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (all[i])
            library->release(all[i]);
    state = (struct cufftdx_state){0};
}

const contender subject = {
    "cufftdx", accepts, open_case, call, finish, poison, read_output, close_case,
};
