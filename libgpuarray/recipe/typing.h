/* Type rules: the dtypes that an operation computes in and gives, as NumPy 2 chooses them. */
#pragma once

#include "recipe/op.h"

/* Types a public or a user's operation from the types of its op->arity operands. Unused operands of
 * the signature are GA_AUTO. GA_ERR_DTYPE if the operation is not defined for them. */
ga_status ga_op_signature(const ga_op *op, const ga_type *types, ga_signature *signature);

enum {
    GA_KINDS_BITS = 1 << GA_KIND_BOOL | 1 << GA_KIND_UNSIGNED | 1 << GA_KIND_SIGNED,
    GA_KINDS_NOT_COMPLEX = GA_KINDS_BITS | 1 << GA_KIND_REAL,
    GA_KINDS_ANY = GA_KINDS_NOT_COMPLEX | 1 << GA_KIND_COMPLEX,
    GA_KINDS_NUMBERS = GA_KINDS_ANY & ~(1 << GA_KIND_BOOL),
};

ga_type_rule ga_rule_promoted;       /* operands and result have the promoted dtype */
ga_type_rule ga_rule_counting;       /* likewise, but bool becomes i8 */
ga_type_rule ga_rule_floating;       /* ... but integers become the least float that holds them */
ga_type_rule ga_rule_product;        /* ... but a real operand beside a complex one stays real */
ga_type_rule ga_rule_fraction;       /* integers become f64 */
ga_type_rule ga_rule_ratio;          /* likewise, and a real divisor stays real */
ga_type_rule ga_rule_real_result;    /* complex numbers give their part's dtype */
ga_type_rule ga_rule_real_count;     /* counting, with a real result */
ga_type_rule ga_rule_phase;          /* floating, with a real result; but bool becomes f64 */
ga_type_rule ga_rule_complex_result; /* floating in f32 or more, with a complex result */
ga_type_rule ga_rule_predicate;      /* the result is bool */
ga_type_rule ga_rule_comparison;     /* likewise, and signed integers meet u64 as i64, not f64 */
ga_type_rule ga_rule_logical;        /* all is bool */
ga_type_rule ga_rule_choice;         /* a bool, and the rest promoted without it */
