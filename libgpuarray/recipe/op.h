/* The table of elementwise operations. */
#pragma once

#include "layout/dtype.h"

enum { GA_MAX_OPERANDS = 8 }; /* of one operation */

typedef struct ga_op ga_op;

/* The dtypes that the operands are cast to, and the result's. */
typedef struct ga_signature {
    ga_dtype operands[GA_MAX_OPERANDS];
    ga_dtype result;
} ga_signature;

typedef enum ga_op_id {
    GA_OP_CAST, /* from operands[0] to result, which may be the same */
    GA_OP_ADD,
    GA_OP_SUBTRACT,
    GA_OP_MULTIPLY,
    GA_OP_DIVIDE,
    GA_OP_CONJ,
    GA_OP_WHERE,

    /* For the library's own use. */
    GA_OP_CHECK_INDEX, /* (i64 or u64 index, i64 extent): the index as i64, counted from the end if
                          negative; -1, with the queue's fault raised, if it is out of bounds */
    GA_OP_QUOTIENT,    /* (i64 a >= 0, i64 b > 0): a / b, with no checks */
    GA_OP_UNIT_ROOT,   /* (i64 k, i64 n), 0 <= k < n: exp(-2 pi i k / n) as c64 or c128 */
} ga_op_id;

const ga_op *ga_op_of(ga_op_id id);
const char *ga_op_name(const ga_op *op);

/* Tells operations apart in cache keys. A user's operation never gets one that was used before. */
uint64_t ga_op_serial(const ga_op *op);

/* Users' operations are counted; for the built-in ones these do nothing. */
void ga_op_retain(const ga_op *op);
void ga_op_release(const ga_op *op);
