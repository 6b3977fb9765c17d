/* A known-answer test of the FFT kernels, for the drivers that the library has not been tested on.
 * The FFT kernels ask the most of a compiler, and drivers have built them wrongly with no error. */
#pragma once

#include "layout/dtype.h"
#include "runtime/queue/queue.h"

/* GA_OK if the queue's driver can be trusted with transforms in this precision, c64 or c128, and
 * GA_ERR_DEVICE if it has failed the test. The test runs once in a context, unless the disk cache
 * knows of a pass. It never waits for the context's queues. */
ga_status ga_guard_fft(ga_queue *queue, ga_dtype precision);
