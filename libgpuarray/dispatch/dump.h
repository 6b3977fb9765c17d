/* GPUARRAY_DUMP: a folder that gets what goes into each build, and what comes out of it. A
 * descriptor of -1 stands for no dump. */
#pragma once

#include "dispatch/program.h"

/* Writes ENTRY-HASH.cl, which ends with a comment that gives the options, or a .spv. */
ga_status ga_dump_source(int folder, const ga_build *build);

/* Writes the build log and the binary beside it, as .log and .bin. */
ga_status ga_dump_results(int folder, const ga_build *build, const ga_program *program);
