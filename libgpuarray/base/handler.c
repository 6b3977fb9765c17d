#include "base/handler.h"

#include <stdio.h>

void ga_print_to_stderr(ga_status status, const char *message, void *user)
{
    (void)status;
    (void)user;
    fprintf(stderr, "%s\n", message);
}

void ga_handler_set(ga_handler *handler, ga_error_handler *function, void *user)
{
    pthread_mutex_lock(&handler->lock);
    handler->function = function;
    handler->user = user;
    pthread_mutex_unlock(&handler->lock);
}

void ga_handler_call(ga_handler *handler, ga_status status, const char *message)
{
    pthread_mutex_lock(&handler->lock);
    ga_error_handler *function = handler->function;
    void *user = handler->user;
    pthread_mutex_unlock(&handler->lock);
    if (function)
        function(status, message, user);
}
