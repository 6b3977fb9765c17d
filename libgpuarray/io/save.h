/* The bytes of a .npy file, made a piece at a time: first the header, and then the elements. */
#pragma once

#include "array/handle.h"
#include "base/files.h"
#include "io/npy_header.h"

typedef struct ga_npy_encoder {
    ga_npy_header header;
    int64_t size;       /* of the whole file */
    ga_array stored;    /* borrowed, with its axes in the order of the file */
    ga_array *computed; /* the result of a recipe that is not computed in pieces */
    int64_t pieces;     /* made so far */
    char *piece;
} ga_npy_encoder;

/* `value` is an array or a valid number, and outlives the encoder. This allocates nothing. */
ga_status ga_npy_encoder_begin(ga_npy_encoder *encoder, const ga_operand *value);

/* Lends the next piece until the next call. After the last one, the size is 0. */
ga_status ga_npy_encoder_next(ga_npy_encoder *encoder, ga_bytes *piece);

/* Frees what the pieces took. It may be called again. */
void ga_npy_encoder_end(ga_npy_encoder *encoder);
