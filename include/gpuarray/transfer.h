/* Moving elements between the host and the device. The array may be any view, and a source may be a
 * recipe. `dtype` is that of the host's elements, or GA_AUTO for the array's own; they are cast on
 * the device, as ga_copy casts. A contiguous array of the host's dtype needs no kernel. Memory from
 * ga_host_alloc moves fastest. */
#pragma once

#include <gpuarray/error.h>

/* A new array that holds a copy of `data`, which is in C order. */
GA_API ga_array *ga_from_host(ga_queue *q, ga_dtype dtype, ga_ints shape, const void *data);

/* The host's elements are in C order, and `nbytes` must be exactly their size. A write has consumed
 * `data` when it returns, and a small one does not wait for the queue. A read waits, and reports
 * the queue's faults as ga_queue_finish does. */
GA_API ga_status ga_write(ga_array *dst, const void *data, size_t nbytes, ga_dtype dtype);
GA_API ga_status ga_read(void *data, size_t nbytes, ga_dtype dtype, const ga_array *src);

/* The same without waiting: `data` is borrowed until the work has ended. Unless `done` is NULL it
 * gets an event for that moment, which the caller frees, or NULL on failure. Only memory from
 * ga_host_alloc is sure not to wait: with any other, NVIDIA's driver does. */
GA_API ga_status ga_write_async(ga_array *dst, const void *data, size_t nbytes, ga_dtype dtype,
                                ga_event **done);
GA_API ga_status ga_read_async(void *data, size_t nbytes, ga_dtype dtype, const ga_array *src,
                               ga_event **done);

/* The same for host memory with signed strides, one for each axis and counted in elements. `data`
 * is the element with the lowest address, and the others must lie within `nbytes` of it. What lies
 * between them is not touched. A read refuses strides under which elements may coincide. */
GA_API ga_status ga_write_strided(ga_array *dst, const void *data, size_t nbytes, ga_dtype dtype,
                                  ga_ints strides);
GA_API ga_status ga_read_strided(void *data, size_t nbytes, ga_dtype dtype, ga_ints strides,
                                 const ga_array *src);
