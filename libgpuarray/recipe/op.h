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
    GA_OP_REQUIRE,     /* (bool holds, i64 ga_fault, i64 detail): `holds`, with the queue's fault
                          raised if it is false */
    GA_OP_STORED,      /* (x): x, which is always kept in memory and never fused into its readers */
    GA_OP_PRECEDES,    /* (a, b): whether a sort puts a strictly before b */
    GA_OP_SORT_KEY,    /* (x, bool descending): a u32 or a u64 in the order of that sort. It is used
                          only in planning, and has no host function */
    GA_OP_POPCOUNT,    /* (u32 word): its set bits, as u32 */
    GA_OP_RANK,        /* (u32 word, i64 end, i64 k, i64 room): how many set bits of a mask come
                          before its bit k. `word` holds that bit, and `end` counts the set bits up
                          to the word's end. A clear bit, or a rank of `room` or more, gives -1 */

    /* (u64 seed, u64 counter, i64 k): random number k from that counter on, in the result's dtype.
     */
    GA_OP_UNIFORM,
    GA_OP_NORMAL,
    GA_OP_BELOW, /* a u32 or a u64, which is under a fourth operand, a u64 */

    GA_OP_USER, /* any operation of a user's: not for ga_op_of */

    GA_EACH_OP(GA_OP_ENUMERATOR) GA_OP_END,
} ga_op_id;

enum { GA_MASK_WORD_BITS = 32 }; /* in a word that GA_OP_RANK takes */

/* One element's operands, each already cast as the signature says. */
typedef struct ga_host_operands {
    ga_value a, b, c, d;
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

static inline bool ga_op_raises_faults(const ga_op *op)
{
    return op->id == GA_OP_CHECK_INDEX || op->id == GA_OP_REQUIRE;
}

static inline bool ga_op_is_random(const ga_op *op)
{
    return op->id >= GA_OP_UNIFORM && op->id <= GA_OP_BELOW;
}

const ga_op *ga_op_of(ga_op_id id);
const char *ga_op_name(const ga_op *op);

/* The public operation of this name, which need not be terminated, or NULL. */
const ga_op *ga_op_named(const char *name, size_t length);

/* Tells operations apart in cache keys. A user's operation never gets one that was used before. */
uint64_t ga_op_serial(const ga_op *op);

/* Users' operations are counted; for the built-in ones these do nothing. */
void ga_op_retain(const ga_op *op);
void ga_op_release(const ga_op *op);
