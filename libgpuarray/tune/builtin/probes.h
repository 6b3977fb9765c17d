/* Samples of the work that each family of knobs affects. */
#pragma once

#include <gpuarray/types.h>

#include "runtime/device/knobs.h"

typedef struct ga_probe {
    ga_knob_family family;
    const char *name;
    ga_array *(*work)(const ga_array *x, ga_ints axes);
    ga_dtype dtype;
    const char *axes; /* as digits */
    int64_t shape[3]; /* where the zeros that count share what is left of the input */
    int rank;
    bool odd; /* those extents are odd; else they are powers of two */
} ga_probe;

enum { GA_PROBES = 38 };
extern const ga_probe ga_probes[GA_PROBES];

/* Bytes that are ordinary numbers as any of the probes' dtypes. */
ga_array *ga_probe_input(ga_queue *queue, int64_t bytes);

/* False if the input is too small, or the device lacks the dtype. */
bool ga_probe_applies(const ga_probe *probe, const ga_array *input);

/* The probe's work, as a recipe. Call it inside a scope. */
ga_array *ga_probe_recipe(const ga_probe *probe, const ga_array *input);
