/* Pairing a caller's operands with a kernel's parameters. `matched` has a place for each parameter,
 * which is NULL until it gets an operand. That is then well formed, and of a kind that the
 * parameter takes: an array, a number or a host buffer. */
#pragma once

#include "custom/kernel.h"

ga_status ga_match_named(const ga_operand **matched, const ga_entry *entry, const ga_named *named);

/* Fills every place: by position, by name, or with a default. */
ga_status ga_match_all(const ga_operand **matched, const ga_kernel *k, ga_args args,
                       const ga_named *named);

/* Fails with "argument x of kernel " and the rest. */
#define ga_fail_argument(status, entry, parameter, format, ...)                                \
    ga_fail(status, "argument %.*s of %s " format, GA_SPELL((parameter)->name), (entry)->name, \
            __VA_ARGS__)
