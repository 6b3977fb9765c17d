#pragma once

#include "io/npy_source.h"

/* A new array of the elements that follow the header, which has been read. NULL on failure. */
ga_array *ga_npy_upload(ga_queue *queue, const ga_npy_source *file);
