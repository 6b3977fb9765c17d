/* Slices as data, for run-time ranks and for other languages. */
#pragma once

#include <gpuarray/types.h>

typedef enum ga_range_kind {
    GA_RANGE_ALL,      /* ":" */
    GA_RANGE_SLICE,    /* "start:stop:step" */
    GA_RANGE_INDEX,    /* "start", which removes the axis */
    GA_RANGE_NEW_AXIS, /* "None" */
    GA_RANGE_ELLIPSIS, /* "..." */
} ga_range_kind;

/* A start, stop or step that is left out: "1::2" is {GA_RANGE_SLICE, 1, GA_OMITTED, 2}. */
#define GA_OMITTED INT64_MIN

/* One item of a NumPy subscript. A negative start or stop counts from the end, and a step of 0 is
 * an error. Fields that the kind does not name are ignored. */
typedef struct ga_range {
    ga_range_kind kind;
    int64_t start, stop, step;
} ga_range;

/* A borrowed subscript. Axes past its last item are taken whole, so {NULL, 0} is everything. */
typedef struct ga_ranges {
    const ga_range *v;
    int n;
} ga_ranges;

/* A subscript as a literal, which lives as long as those of GA_SHAPE. */
#define GA_RANGES(...) GA_LIST_(ga_ranges, ga_range, __VA_ARGS__)

#define GA_MAX_RANGES (2 * GA_MAX_RANK + 1) /* items in a subscript */
#define GA_MAX_SLICE_TEXT 4095              /* bytes in one that is written as text */
