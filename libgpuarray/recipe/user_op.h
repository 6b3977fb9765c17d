/* An operation made from a user's snippet. */
#pragma once

#include <stdatomic.h>

#include <gpuarray/user_op.h>

#include "base/text.h"
#include "recipe/op.h"

typedef struct ga_parameter {
    char name[GA_MAX_OP_NAME + 1];
    ga_dtype dtype; /* GA_AUTO for T */
} ga_parameter;

/* One allocation. All but the count is fixed once made. */
typedef struct ga_user_op {
    ga_op op;
    atomic_int references;
    uint64_t serial;
    uint64_t hash; /* of the text: it names the device function alike in every process */
    char name[GA_MAX_OP_NAME + 1];
    ga_parameter parameters[GA_MAX_OPERANDS];
    ga_dtype least, result;
    ga_op_host *host; /* may be NULL */
    void *host_user;
    double epsilons;
    char body[];
} ga_user_op;

static inline ga_user_op *ga_user_op_of(const ga_op *op)
{
    return (ga_user_op *)op;
}

/* With one reference. NULL with the failure recorded. */
ga_user_op *ga_user_op_new(const ga_op_desc *desc);

ga_status ga_user_op_signature(const ga_user_op *user, const ga_type *types,
                               ga_signature *signature);

/* For an operation that has a host function. */
ga_value ga_user_op_on_host(const ga_user_op *user, const ga_value *operands, ga_dtype result);

void ga_user_op_emit_name(ga_text *source, const ga_user_op *user, const ga_signature *signature);
void ga_user_op_emit_definition(ga_text *source, const ga_user_op *user,
                                const ga_signature *signature);
