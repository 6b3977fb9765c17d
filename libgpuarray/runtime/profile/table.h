/* A profile as a table of text. */
#pragma once

#include "runtime/profile/profile.h"

/* The profile must be ranked. Returns false if a write failed, and records no failure. */
bool ga_profile_write_table(const ga_profile *profile, FILE *stream);
