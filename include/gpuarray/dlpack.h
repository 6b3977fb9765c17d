/* DLPack: sharing OpenCL buffers with other array libraries, with no copy. Include
 * <dlpack/dlpack.h> to look inside a tensor. Both calls give NULL on failure, which is
 * GA_ERR_UNSUPPORTED in a build without DLPack.
 *
 * A tensor is kDLOpenCL, and its `data` is a cl_mem, or NULL in an empty export. Bools have code 6,
 * DLPack's later kDLBool. A tensor carries no queue, so neither side sees the other's work: finish
 * your own before the other side uses the elements. */
#pragma once

#include <gpuarray/error.h>

struct DLManagedTensor;

/* A tensor over a writable view, once the work on it has ended: this waits, and reports as
 * ga_queue_finish does. A recipe has no buffer, and a tensor cannot say that it is read-only, so
 * export a ga_copy of those. `device_id` is the device's number in its context.
 *
 * The tensor belongs to no scope, and keeps the memory alive. Call its deleter once, on any thread,
 * when your work on it has ended. */
GA_API struct DLManagedTensor *ga_to_dlpack(const ga_array *a);

/* An array over a tensor of any strides, whose buffer is one that ga_array_from_cl would take on
 * `q`. `device_id` is not read. The array is read-only if the buffer is, or if elements may
 * coincide.
 *
 * After a failure the tensor is still the caller's. On success it is the library's, which calls the
 * deleter once: at once if the memory is the library's own or `data` is NULL, and otherwise when
 * the buffer's last array, view, recipe or export is freed. That free first waits for `q`, and for
 * other queues' work on the buffer, and records their failures as ga_queue_finish does. */
GA_API ga_array *ga_from_dlpack(ga_queue *q, struct DLManagedTensor *tensor);
