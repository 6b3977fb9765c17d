/* The device of a rank. */
#pragma once

#include <gpuarray/queue.h>

/* A queue on the default device of the node's rank number `node_rank`. */
ga_queue *ga_open_queue_of_rank(int node_rank);

ga_device_type ga_type_of_queue(const ga_queue *queue);
