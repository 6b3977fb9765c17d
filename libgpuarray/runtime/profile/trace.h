/* A profile as a trace in Chrome's JSON format. */
#pragma once

#include "runtime/profile/profile.h"

/* The profile must be ranked. Returns false if a write failed, and records no failure. */
bool ga_profile_write_trace(const ga_profile *profile, FILE *stream);

/* Checks that ga_profile_save_trace could write there. It leaves any file as it is. */
ga_status ga_check_trace_path(const char *path);
