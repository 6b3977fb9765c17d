/* The constants of transforms, computed on the host in long double and cached on the device. */
#pragma once

#include "engine/fft/method.h"
#include "engine/tables.h"
#include "runtime/queue/queue.h"

/* Those of one sweep. Compared as bytes: it has no padding. */
typedef struct ga_fft_table {
    ga_fft_passes passes;
    ga_dtype dtype;
    ga_kernel_style style;
    int is_real;
} ga_fft_table;

/* Where the parts begin, in points. The passes' twiddles come first. */
typedef struct ga_fft_table_parts {
    int mirrored, chirp, filter, real_weights, end;
} ga_fft_table_parts;

ga_fft_table_parts ga_fft_table_layout(const ga_fft_table *table);

/* Gives a new reference. */
ga_status ga_fft_table_get(ga_queue *queue, const ga_fft_table *table, ga_buffer **buffer);

/* `count` roots for a recipe: scale x exp(-2 pi i (first + k x step) / turn), within one turn. */
typedef struct ga_root_table {
    int64_t count, first, step, turn;
    double scale, first_scale; /* the second takes the place of the other for k = 0 */
    ga_dtype dtype;
} ga_root_table;

/* Its key leaves out the padding at its end. */
enum { GA_ROOT_KEY_BYTES = offsetof(ga_root_table, dtype) + sizeof(ga_dtype) };
ga_table_maker ga_make_root_table;
