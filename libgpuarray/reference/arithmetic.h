/* Sums, differences and products in single precision, a run at a time. They are most of the work
 * between the transforms of a large recipe. */
#pragma once

#include "reference/bound_map.h"
#include "reference/evaluator.h"

/* Stores what ga_estimate_map would give for `count` elements, at most GA_RUN_LENGTH, from these
 * positions of the inputs. False, with nothing stored, for any other operation, and if a value has
 * outcomes, is special or subnormal, or is near overflow. */
bool ga_try_arithmetic(const ga_evaluation *job, ga_operation operation, const int64_t *starts,
                       const int64_t *steps, int64_t index, int count);
