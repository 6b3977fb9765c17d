/* How a length is transformed: in which sweeps over memory, and each sweep in which passes. Pure
 * arithmetic on lengths and a device's traits. */
#pragma once

#include "recipe/node.h"
#include "runtime/device/traits.h"

enum {
    GA_MAX_PASSES = 6,
    GA_MAX_SWEEPS = 12,
    GA_LONGEST_SWEEP = 20480,
    GA_CPU_ROW_BYTES = 64 << 10,   /* of which there are eight, twice over */
    GA_TWIN_NORMS = 8,             /* partial norms of a row, in a GPU's local memory */
    GA_FFT_OTHER_REGISTERS = 24,   /* that a work-item needs beside its points */
    GA_FFT_LIGHT_ITEM_BYTES = 128, /* of points in a GPU's work-item that leave it full occupancy */
};

static inline bool ga_fft_is_real(const ga_fft_node *fft)
{
    return fft->transform == GA_TRANSFORM_REAL_FORWARD ||
           fft->transform == GA_TRANSFORM_REAL_INVERSE;
}

/* A real transform of even length takes its samples in pairs, as half as many complex points. One
 * of odd length takes its rows as twins: two are the parts of one complex row. */
static inline bool ga_fft_takes_twins(const ga_fft_node *fft)
{
    return ga_fft_is_real(fft) && fft->length % 2;
}

static inline int64_t ga_fft_point_count(const ga_fft_node *fft)
{
    return ga_fft_is_real(fft) && fft->length % 2 == 0 ? fft->length / 2 : fft->length;
}

/* Elements that the transform takes, and that it gives. */
int64_t ga_fft_input_count(const ga_fft_node *fft);
int64_t ga_fft_output_count(const ga_fft_node *fft);

/* One transform that fits in a work-group, or in a CPU's cache. */
typedef struct ga_fft_passes {
    int length;
    int rows;                   /* that share it: 2 for twins, and else 1 */
    int size;                   /* greater than `length` by Bluestein's method */
    int radices[GA_MAX_PASSES]; /* of `size`, and then 1s */
    int items, points;          /* on a GPU: its work-items, and the most that each holds */
    int places;                 /* on a GPU: what it needs of local memory, in points */
} ga_fft_passes;

int ga_fft_pass_count(const ga_fft_passes *passes);

/* Whether a GPU's group has the work-items, the registers and the local memory for so many rows. */
bool ga_fft_rows_fit(const ga_traits *traits, ga_dtype dtype, const ga_fft_passes *passes,
                     int64_t rows);

/* Whether a row has so few work-items that a GPU's group should take all its rows' elements in
 * turn, and exchange them through local memory. Partial sectors cost far more to store than to
 * load. */
bool ga_fft_loads_flat(const ga_fft_passes *passes);
bool ga_fft_stores_flat(const ga_fft_passes *passes, ga_dtype dtype, bool has_pairs);

/* Whether butterflies alone transform a length: it has no prime factor above 13. */
bool ga_fft_is_smooth(int64_t length);

/* False if the length does not fit. `dtype` is c64 or c128. */
bool ga_fft_choose_passes(const ga_traits *traits, ga_dtype dtype, int64_t length, bool twins,
                          ga_fft_passes *passes);

/* A kernel that has one transform, and only elementwise work beside it. */
typedef struct ga_fft_use {
    bool has_pairs, strided;
    int group; /* the size that its group must have, or 0 */
} ga_fft_use;

typedef struct ga_fft_choice {
    int rows;    /* of a group */
    double time; /* as ga_fft_estimate gives it */
} ga_fft_choice;

/* Takes the passes that are estimated to be fastest in such a kernel. Returns zeros, with the
 * passes as they were, for what the estimate does not cover: c128, and Bluestein's method. */
ga_fft_choice ga_fft_choose_alone(const ga_traits *traits, ga_dtype dtype, const ga_fft_use *use,
                                  ga_fft_passes *passes);

/* For a kernel that needs registers for more than its points: on a GPU, takes smaller butterflies
 * if a row then has at most `most_items` work-items. */
void ga_fft_spare_registers(const ga_traits *traits, ga_dtype dtype, int most_items,
                            ga_fft_passes *passes);

/* For a transform that shares its kernel: on a GPU, takes the best passes that have from `least` to
 * `most` work-items to a row. False, with the passes as they were, if there are none. */
bool ga_fft_choose_items(const ga_traits *traits, ga_dtype dtype, int least, int most,
                         ga_fft_passes *passes);

/* The same for a row's work-items that divide a group. */
bool ga_fft_divide_group(const ga_traits *traits, ga_dtype dtype, int group, ga_fft_passes *passes);

/* Factors a transform's points into lengths that fit, as few as is best, in rising order. `strided`
 * says that memory is fast from row to row. Returns their count, or 0 if a prime factor is too
 * large. */
int ga_fft_choose_sweeps(const ga_traits *traits, ga_dtype dtype, const ga_fft_node *fft,
                         bool strided, int64_t *factors);

/* The least length from `least` up with no prime factor above `greatest_prime`, which is 2 to 13.
 */
int64_t ga_fft_smooth_length(int64_t least, int greatest_prime);
