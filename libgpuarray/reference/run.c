#include "reference/run.h"

static bool load_estimates(ga_run *run, ga_dtype dtype, const ga_host_view *view, int64_t position,
                           int64_t stride)
{
    bool is_plain = true;
    for (int k = 0; k < run->count; k++) {
        const ga_estimate x = ga_estimate_at(dtype, view, position + k * stride);
        run->re[k] = (double)x.value.re;
        run->im[k] = (double)x.value.im;
        ga_run_set_bound(run, k, ga_estimate_bound(&x));
        is_plain &= !ga_estimate_has_outcomes(&x);
    }
    return is_plain;
}

/* Each of the loops below is inlined twice, so that it is vectorised for a stride of 1. */

static inline void load_values(ga_run *run, ga_dtype dtype, const float *parts, int64_t stride)
{
    const int count = run->count;
    if (dtype == GA_F32) {
        memset(run->im, 0, (size_t)count * sizeof *run->im);
#pragma omp simd
        for (int k = 0; k < count; k++)
            run->re[k] = parts[k * stride];
        return;
    }
#pragma omp simd
    for (int k = 0; k < count; k++) {
        run->re[k] = parts[2 * k * stride];
        run->im[k] = parts[2 * k * stride + 1];
    }
}

static inline void load_part(double *part, int count, const ga_packed *plane, int64_t index,
                             int64_t stride)
{
    if (!plane) {
        memset(part, 0, (size_t)count * sizeof *part);
        return;
    }
#pragma omp simd
    for (int k = 0; k < count; k++)
        part[k] = ga_unpack(plane[index + k * stride]);
}

__attribute__((always_inline)) static inline void
load_singles(ga_run *run, const ga_host_view *view, int64_t position, int64_t stride)
{
    const ga_host_array *array = &view->array;
    const char *bytes = array->bytes + (position * view->element_bytes - view->first_byte);
    const int64_t index = position - array->first;
    load_values(run, view->dtype, (const float *)bytes, stride);
    load_part(run->noise, run->count, array->noise, index, stride);
    load_part(run->rounding, run->count, array->rounding, index, stride);
    load_part(run->shared, run->count, array->has_shared ? array->shared : NULL, index, stride);
}

bool ga_run_load(ga_run *run, ga_dtype dtype, const ga_host_view *view, int64_t position,
                 int64_t stride)
{
    const ga_host_array *array = &view->array;
    const int64_t index = position - array->first;
    bool is_plain =
        ga_dtype_is_single(view->dtype) && (!array->noise || array->dtype == view->dtype);
    for (int k = 0; is_plain && array->has_shared && k < run->count; k++)
        is_plain = !array->outcomes[index + k * stride];
    if (!is_plain)
        return load_estimates(run, dtype, view, position, stride);

    if (stride == 1)
        load_singles(run, view, position, 1);
    else
        load_singles(run, view, position, stride);
    return true;
}

static inline void store_values(const ga_run *run, ga_dtype dtype, float *parts, int64_t stride)
{
    const int count = run->count;
    if (dtype == GA_F32) {
#pragma omp simd
        for (int k = 0; k < count; k++)
            parts[k * stride] = (float)run->re[k];
        return;
    }
#pragma omp simd
    for (int k = 0; k < count; k++) {
        parts[2 * k * stride] = (float)run->re[k];
        parts[2 * k * stride + 1] = (float)run->im[k];
    }
}

static inline void store_part(const double *part, int count, ga_packed *plane, int64_t stride)
{
#pragma omp simd
    for (int k = 0; k < count; k++)
        plane[k * stride] = ga_pack(part[k]);
}

__attribute__((always_inline)) static inline void
store_planes(const ga_run *run, ga_host_array *array, int64_t index, int64_t stride)
{
    if (ga_dtype_is_single(array->dtype))
        store_values(run, array->dtype,
                     (float *)(array->bytes + index * ga_dtype_bytes(array->dtype)), stride);
    for (int k = 0; !ga_dtype_is_single(array->dtype) && k < run->count; k++)
        ga_host_array_set_value(array, index + k * stride,
                                ga_value_complex(run->re[k], run->im[k]));
    if (array->noise) {
        store_part(run->noise, run->count, array->noise + index, stride);
        store_part(run->rounding, run->count, array->rounding + index, stride);
    }
}

void ga_run_store(const ga_run *run, ga_host_array *array, int64_t index, int64_t stride)
{
    if (stride == 1)
        store_planes(run, array, index, 1);
    else
        store_planes(run, array, index, stride);
    if (!array->noise)
        return;

    static const double zeros[GA_RUN_LENGTH];
    array->has_shared =
        array->has_shared || memcmp(run->shared, zeros, (size_t)run->count * sizeof *zeros) != 0;
    for (int k = 0; array->has_shared && k < run->count; k++)
        ga_host_array_set_shared(array, index + k * stride, run->shared[k]);
}
