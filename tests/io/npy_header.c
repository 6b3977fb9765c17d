#include "io/npy_header.h"

#include <string.h>

#include "layout/shape.h"
#include "support/support.h"

static const ga_npy_header sample = {
    .dtype = GA_C64, .swapped = true, .fortran_order = true, .rank = 3, .shape = {12, 0, 345}};

/* From a block of just that size, so that a sanitizer sees a read past its end. */
static ga_status parse(const char *bytes, size_t size, ga_npy_header *header)
{
    char *block = malloc(size ? size : 1);
    memcpy(block, bytes, size);
    const ga_status status = ga_npy_header_parse(block, size, "x.npy", header);
    free(block);
    return status;
}

Test(npy_header, what_is_written_is_read_back_and_no_part_of_it_is)
{
    silence_errors();
    char bytes[GA_NPY_MAX_HEADER_BYTES];
    const size_t size = ga_npy_header_format(bytes, &sample);
    ga_npy_header read;
    assert_ok(parse(bytes, size, &read));
    cr_assert(read.dtype == GA_C64 && read.swapped && read.fortran_order && read.rank == 3);
    cr_assert_arr_eq(read.shape, sample.shape, 3 * sizeof(int64_t));
    for (size_t part = 0; part < size; part++) {
        cr_assert_neq(parse(bytes, part, &read), GA_OK);
        assert_failed(GA_ERR_FORMAT, "\"x.npy\" is cut short");
    }
}

Test(npy_header, any_changed_byte_gives_an_error_or_a_valid_header)
{
    silence_errors();
    char bytes[GA_NPY_MAX_HEADER_BYTES];
    const size_t size = ga_npy_header_format(bytes, &sample);
    int wrong = 0, accepted = 0;
    for (size_t at = 0; at < size; at++) {
        const char original = bytes[at];
        for (int change = 1; change < 256; change++) {
            ga_npy_header read;
            bytes[at] = (char)(original ^ change);
            if (parse(bytes, size, &read) == GA_OK) {
                accepted++;
                wrong += !ga_dtype_size(read.dtype) ||
                         ga_shape_check((ga_ints){read.shape, read.rank}) != GA_OK;
            } else {
                wrong += !strstr(ga_last_error(), "\"x.npy\"");
            }
        }
        bytes[at] = original;
    }
    cr_assert_eq(wrong, 0);
    cr_assert_gt(accepted, 0);
}
