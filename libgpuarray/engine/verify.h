/* GPUARRAY_VERIFY: each job is also computed on the host, and the two results are compared. */
#pragma once

#include "engine/engine.h"

typedef ga_status ga_job_runner(ga_queue *queue, const ga_job *job);

/* Runs the job with `run`, and waits for it. GA_ERR_MISMATCH if its result is wrong. */
ga_status ga_verify(ga_queue *queue, const ga_job *job, ga_job_runner *run);
