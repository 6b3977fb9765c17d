/* What the tests share. Each test is a process of its own, so it may change the environment. All of
 * them run on $GPUARRAY_DEVICE, and keep their kernels in $GPUARRAY_CACHE_DIR, which defaults to a
 * folder of the build. A helper that cannot do its job fails the test. */
#pragma once

#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include <gpuarray/gpuarray.h>

#include "runtime/device/traits.h"

/* Whether this is the build of tools/sanitize, where frames are larger and code is far slower. */
#ifdef __SANITIZE_ADDRESS__
enum { SANITIZED = true };
#else
enum { SANITIZED = false };
#endif

/* ---- Queues ---- */

/* In the device's own kernel style, or that of $GPUARRAY_KERNEL_STYLE. */
ga_queue *open_queue(void);
ga_queue *open_queue_in_style(ga_kernel_style style);

/* Skips the test where Oclgrind is not installed. */
ga_queue *open_emulator(void);

/* Skips the test if the default device has no doubles. */
void need_fp64(void);

/* "gpu" or "cpu", for messages. */
const char *style_name(const ga_queue *queue);

/* Runs a statement with a queue `q` of each style in turn, or on a GPU of its own style only. The
 * two share one context. */
#define FOR_EACH_STYLE(q) for (ga_queue * (q) = next_style(NULL); (q); (q) = next_style(q))
ga_queue *next_style(ga_queue *previous);

/* Stalls the queue's later work until the hold is lifted. */
typedef struct queue_hold queue_hold;
queue_hold *hold_queue(ga_queue *queue);
void lift_hold(queue_hold *hold);

/* The best two root devices of one platform, and the best device that can be divided in four,
 * whatever the default is. PoCL is set up to give them, so these must be a test's first use of
 * OpenCL. They skip the test if there are none. */
ga_devices two_devices(void);
const ga_device *divisible_device(void);

/* ---- The stack ---- */

/* Runs the function on a thread with 128 KiB of stack, or 1 MiB under the sanitizers. */
void run_on_small_stack(void (*test)(void));

/* ---- Failures ---- */

void silence_errors(void);

/* Asserts that the thread's last failure has this status and holds `fragment`, then clears it. */
#define assert_failed(status, fragment) assert_failed_at(__FILE__, __LINE__, status, fragment)
void assert_failed_at(const char *file, int line, ga_status status, const char *fragment);

#define assert_ok(call) cr_assert_eq(call, GA_OK, "%s", ga_last_error())

/* ---- The locale ---- */

/* One with a decimal comma, for every category. It is compiled if it is not installed. */
void use_german_locale(void);

/* ---- Random data: the same on every run ---- */

void seed_random(uint64_t seed);
uint64_t random_bits(void);
int64_t random_below(int64_t bound); /* in [0, bound) */
double random_real(void);            /* in [-1, 1) */

/* `count` elements, to be freed. Floats and the parts of complex numbers are in [-1, 1), bools are
 * 0 or 1, and integers take their whole range. */
void *random_data(ga_dtype dtype, int64_t count);

/* ---- Files ---- */

/* A new, empty, private folder, which goes with all that it holds when the test ends. */
const char *temporary_folder(void);

/* "folder/name", valid until the test ends. */
const char *path_in(const char *folder, const char *name);
