#include <stdlib.h>
#include <string.h>

#include "harness.h"

ga_ints shape_of(const field *f)
{
    return (ga_ints){f->shape, f->rank};
}

int64_t size_of(const field *f)
{
    int64_t size = 1;
    for (int axis = 0; axis < f->rank; axis++)
        size *= f->shape[axis];
    return size;
}

static size_t bytes_of(const field *f)
{
    return (size_t)size_of(f) * ga_dtype_size(f->dtype);
}

static field blank_field(ga_dtype dtype, ga_ints shape)
{
    field f = {.dtype = dtype, .rank = shape.n};
    for (int axis = 0; axis < shape.n; axis++)
        f.shape[axis] = shape.v[axis];
    if (!expect(bytes_of(&f) <= sizeof f.bytes))
        abort();
    return f;
}

field random_field(ga_dtype dtype, ga_ints shape)
{
    field f = blank_field(dtype, shape);
    uint64_t state = (uint64_t)size_of(&f);
    for (size_t i = 0; i < bytes_of(&f); i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const double real = (double)(state >> 11) * 0x1p-52 - 1;
        if (dtype == GA_F32 || dtype == GA_C64)
            memcpy(f.bytes + i / 4 * 4, &(float){(float)real}, 4);
        else if (dtype == GA_F64 || dtype == GA_C128)
            memcpy(f.bytes + i / 8 * 8, &real, 8);
        else if (dtype == GA_F16) /* a clear top bit of the exponent keeps it under 2 */
            f.bytes[i] = (unsigned char)(state >> 56) & (i % 2 ? 0xbb : 0xff);
        else
            f.bytes[i] = (unsigned char)(state >> (dtype == GA_BOOL ? 63 : 56));
    }
    return f;
}

field field_of_rank_0(const ga_array *a)
{
    field f = {.dtype = GA_U8};
    if (rank == 0 && expect(a != NULL)) {
        f = blank_field(ga_dtype_of(a), ga_shape(a));
        expect(ga_read(f.bytes, bytes_of(&f), GA_AUTO, a) == GA_OK);
    }
    MPI_Request request;
    MPI_Ibcast(&f, sizeof f, MPI_BYTE, 0, comm, &request);
    await(&request);
    return f;
}

field part_of(const field *whole, const int64_t *start, ga_ints shape)
{
    field part = blank_field(whole->dtype, shape);
    const size_t element = ga_dtype_size(whole->dtype);
    for (int64_t i = 0; i < size_of(&part); i++) {
        int64_t at = 0, stride = 1, rest = i;
        for (int axis = shape.n - 1; axis >= 0; axis--) {
            at += (start[axis] + rest % shape.v[axis]) * stride;
            rest /= shape.v[axis];
            stride *= whole->shape[axis];
        }
        memcpy(part.bytes + i * element, whole->bytes + at * element, element);
    }
    return part;
}

field own_part(const field *whole, const ga_mpi_split *split)
{
    return part_of(whole, ga_mpi_part_start(split).v, ga_mpi_part_shape(split));
}

ga_array *upload(const field *f)
{
    return ga_from_host(queue, f->dtype, shape_of(f), f->bytes);
}

ga_array *upload_part(const field *whole, const ga_mpi_split *split)
{
    const field part = own_part(whole, split);
    return upload(&part);
}

void expect_field_at(const char *file, int line, const ga_array *got, field expected, double l2)
{
    if (!expect_at(file, line, got != NULL, "a result"))
        return;
    expect_at(file, line, ga_dtype_of(got) == expected.dtype, "the dtype");
    const ga_check_opts *options = GA_CHECK_OPTS(.l2 = l2, .exact = l2 == 0);
    expect_at(file, line,
              ga_compare_host(got, expected.bytes, bytes_of(&expected), expected.dtype, options) ==
                  GA_OK,
              "the values");
}
