/* The table of elementwise operations. */
#pragma once

#include "layout/value.h"
#include "recipe/op_table.h"

enum { GA_MAX_OPERANDS = 8 }; /* of one operation */

typedef struct ga_op ga_op;

/* The dtypes that the operands are cast to, and the result's. */
typedef struct ga_signature {
    ga_dtype operands[GA_MAX_OPERANDS];
    ga_dtype result;
} ga_signature;

#define GA_OP_ENUMERATOR(ID, ...) GA_OP_##ID,

typedef enum ga_op_id {
    GA_OP_CAST, /* from operands[0] to result, which may be the same */

    /* For the library's own use. */
    GA_OP_CHECK_INDEX, /* (i64 or u64 index, i64 extent): the index as i64, counted from the end if
                          negative; -1, with the queue's fault raised, if it is out of bounds */
    GA_OP_QUOTIENT,    /* (i64 a >= 0, i64 b > 0): a / b, with no checks */
    GA_OP_UNIT_ROOT,   /* (i64 k, i64 n), 0 <= k < n: exp(-2 pi i k / n) as c64 or c128 */
    GA_OP_USER,        /* any operation of a user's: not for ga_op_of */

    GA_EACH_OP(GA_OP_ENUMERATOR) GA_OP_END,
} ga_op_id;

/* One element's operands, each already cast as the signature says. */
typedef struct ga_host_operands {
    ga_value a, b, c;
    ga_dtype result;
} ga_host_operands;

/* Gives the result in higher precision, for the caller to cast to its dtype. */
typedef ga_value ga_host_function(const ga_host_operands *in);

/* Adjusts a signature that comes filled with the promoted dtype. */
typedef void ga_type_rule(const ga_type *types, int count, ga_signature *signature);

struct ga_op {
    ga_op_id id;
    const char *name;
    int arity;
    unsigned kinds;         /* a bit for each ga_kind that the promoted dtype may be of */
    ga_type_rule *rule;     /* NULL if whoever makes the node writes the signature */
    ga_host_function *host; /* NULL for a user's operation */
};

const ga_op *ga_op_of(ga_op_id id);
const char *ga_op_name(const ga_op *op);

/* The public operation of this name, which need not be terminated, or NULL. */
const ga_op *ga_op_named(const char *name, size_t length);

/* Tells operations apart in cache keys. A user's operation never gets one that was used before. */
uint64_t ga_op_serial(const ga_op *op);

/* Users' operations are counted; for the built-in ones these do nothing. */
void ga_op_retain(const ga_op *op);
void ga_op_release(const ga_op *op);
