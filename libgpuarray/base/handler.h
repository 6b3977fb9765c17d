/* An error handler that any thread may set or call. */
#pragma once

#include <pthread.h>

#include <gpuarray/error.h>

typedef struct ga_handler {
    pthread_mutex_t lock;
    ga_error_handler *function; /* NULL is silent */
    void *user;
} ga_handler;

void ga_print_to_stderr(ga_status status, const char *message, void *user);
// clang-format off
#define GA_DEFAULT_HANDLER {PTHREAD_MUTEX_INITIALIZER, ga_print_to_stderr, NULL}
// clang-format on

void ga_handler_set(ga_handler *handler, ga_error_handler *function, void *user);

/* Outside the lock, so that the function may set another. */
void ga_handler_call(ga_handler *handler, ga_status status, const char *message);
