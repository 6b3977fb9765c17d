/* What a study's results hold for. Stores depend on every byte of this, so it must never change.
 */
#pragma once

#include "base/arena.h"
#include "tune/subject.h"

typedef struct ga_study_key {
    const char *name;
    const char *source; /* a fingerprint of the description and the flags */
    const char *device, *driver;
    const char *problem;  /* the sizes, the arguments' dtypes and shapes, and the tolerances */
    uint64_t fingerprint; /* of all those */
} ga_study_key;

/* The texts go into the arena. */
ga_status ga_study_key_of(ga_study_key *key, const ga_kernel_desc *desc, const ga_tune_opts *opts,
                          const ga_subject *subject, ga_arena *arena);

/* FNV-1a of 64 bits. Unlike ga_hash, it is the same on every machine and in every version. */
#define GA_FINGERPRINT_START UINT64_C(0xcbf29ce484222325)
uint64_t ga_fingerprint(uint64_t so_far, const char *bytes, size_t size);
