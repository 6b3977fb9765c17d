/* Checks for the calls that take host memory. */
#pragma once

#include "array/handle.h"

typedef enum ga_direction { GA_TO_DEVICE, GA_TO_HOST } ga_direction;

/* Checks a transfer's array, pointer and cast, and replaces a host dtype of GA_AUTO. */
ga_status ga_transfer_check(const ga_array *a, ga_direction direction, const void *data,
                            ga_dtype *dtype);

/* The same for host data in C order, which must be `nbytes` long. */
ga_status ga_transfer_check_packed(const ga_array *a, ga_direction direction, const void *data,
                                   size_t nbytes, ga_dtype *dtype);

/* Checks that `nbytes` is the size of this shape in a valid dtype. */
ga_status ga_nbytes_check(const ga_layout *shape, ga_dtype dtype, size_t nbytes);
