/* Events: moments in a queue's work. Work on arrays is ordered without them. They are for the host
 * to wait for, for timing, and for an order that the arrays do not imply. Markers, launches and
 * asynchronous transfers give events, which the caller frees. Any thread may use one. */
#pragma once

#include <gpuarray/error.h>

/* A borrowed list, which may be empty. */
typedef struct ga_events {
    ga_event *const *v;
    int n;
} ga_events;

/* A literal, which lives as one of GA_INTS does. */
#define GA_EVENTS(...) GA_LIST_(ga_events, ga_event *, __VA_ARGS__)

/* A marker: an event that ends when the queue's work so far has. For that of one operation:
 *
 *     ga_event *added = ga_queue_mark(ga_queue_of(ga_add(c, a, b))); */
GA_API ga_event *ga_queue_mark(ga_queue *q);

/* The queue's later work starts only when the events have ended. The host does not wait, and may
 * free them at once. An event of another context is GA_ERR_QUEUE. */
GA_API ga_status ga_queue_after(ga_queue *q, ga_events events);

/* A user event, which ends when the host signals it, or frees it. Signalling it again, or any other
 * kind of event, is GA_ERR_ARGUMENT. Whatever waits for a queue that it holds up, such as a read, a
 * large write or freeing the queue, blocks until then. The emulator has none. */
GA_API ga_event *ga_user_event(ga_context *context);
GA_API ga_status ga_event_signal(ga_event *event);

/* Waits until the event has ended, and reports as ga_queue_finish does for the work before it. */
GA_API ga_status ga_event_wait(ga_event *event);

/* Tells whether it has ended, and never waits. Once it has, this reports as ga_event_wait does, so
 * check the status before you use the data. Work that the driver gave up is GA_ERR_DEVICE. */
GA_API ga_status ga_event_poll(ga_event *event, bool *ended);

/* Seconds on the device's clock: that the event's own kernel or transfer ran, and from the end of
 * one event to the end of another on the same device. Both wait as ga_event_wait does. The events
 * must come from queues that are GA_QUEUE_TIMED. */
GA_API ga_status ga_event_duration(ga_event *event, double *seconds);
GA_API ga_status ga_event_elapsed(ga_event *from, ga_event *to, double *seconds);

/* Gives up the handle; NULL is fine. The work goes on, and still uses any memory lent to it. */
GA_API void ga_event_free(ga_event *event);
