/* Adding a queue's work to its profiles. A command may call any of these. */
#pragma once

#include "runtime/profile/profiler.h"

ga_profiler *ga_queue_profiler(ga_queue *queue);

/* ga_profiler_open_span and ga_profiler_close_span on the queue's profiler. */
cl_event ga_queue_open_span(ga_queue *queue);
void ga_queue_close_span(ga_queue *queue, cl_event opening, ga_label label);
