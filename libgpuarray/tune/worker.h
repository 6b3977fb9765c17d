/* A thread that makes a host function's calls, so that observers can watch from the caller's. It is
 * one thread for all of them, as an OpenMP runtime keeps a team for each. */
#pragma once

#include "tune/shim.h"

typedef struct ga_worker ga_worker;

ga_status ga_worker_new(ga_worker **worker);

/* Asks for more calls, and gives the total so far. While any are left, the function and its
 * addresses must stay the same. */
int64_t ga_worker_start(ga_worker *worker, ga_shim *shim, void *const *addresses, int64_t calls);

bool ga_worker_has_made(ga_worker *worker, int64_t total);

/* Waits for that many calls, and gives the seconds that the latest took. */
double ga_worker_await(ga_worker *worker, int64_t total);

/* NULL is fine. */
void ga_worker_free(ga_worker *worker);
