/* From a job to a plan, in four passes: rewrite, partition, order, and the emitters. Planning is a
 * pure function of the job's structure and the device's traits. */
#pragma once

#include "engine/plan.h"

/* `*plan` is NULL after a failure. */
ga_status ga_make_plan(const ga_traits *traits, const ga_job *job, const ga_bindings *bindings,
                       ga_plan **plan);
