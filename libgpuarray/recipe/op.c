#include "recipe/op.h"

#include <stdlib.h>
#include <string.h>

#include "recipe/host.h"
#include "recipe/typing.h"
#include "recipe/user_op.h"

#define TABLE_ROW(ID, name, arity, KINDS, rule) \
    [GA_OP_##ID] = {GA_OP_##ID, #name, arity, GA_KINDS_##KINDS, ga_rule_##rule, ga_host_##name},

static const ga_op table[GA_OP_END] = {
    [GA_OP_CAST] = {GA_OP_CAST, "cast", 1, .host = ga_host_cast},
    [GA_OP_CHECK_INDEX] = {GA_OP_CHECK_INDEX, "check_index", 2, .host = ga_host_check_index},
    [GA_OP_QUOTIENT] = {GA_OP_QUOTIENT, "quotient", 2, .host = ga_host_quotient},
    [GA_OP_UNIT_ROOT] = {GA_OP_UNIT_ROOT, "unit_root", 2, .host = ga_host_unit_root},
    [GA_OP_REQUIRE] = {GA_OP_REQUIRE, "require", 3, .host = ga_host_cast},
    [GA_OP_STORED] = {GA_OP_STORED, "positive", 1, .host = ga_host_cast},
    [GA_OP_PRECEDES] = {GA_OP_PRECEDES, "precedes", 2, .host = ga_host_precedes},
    [GA_OP_SORT_KEY] = {GA_OP_SORT_KEY, "sort_key", .arity = 2},
    [GA_OP_POPCOUNT] = {GA_OP_POPCOUNT, "popcount", 1, .host = ga_host_popcount},
    [GA_OP_RANK] = {GA_OP_RANK, "rank", 4, .host = ga_host_rank},
    [GA_OP_UNIFORM] = {GA_OP_UNIFORM, "uniform", 3, .host = ga_host_uniform},
    [GA_OP_NORMAL] = {GA_OP_NORMAL, "normal", 3, .host = ga_host_normal},
    [GA_OP_BELOW] = {GA_OP_BELOW, "below", 4, .host = ga_host_below},
    GA_EACH_OP(TABLE_ROW)};

const ga_op *ga_op_of(ga_op_id id)
{
    return &table[id];
}

const char *ga_op_name(const ga_op *op)
{
    return op->name;
}

const ga_op *ga_op_named(const char *name, size_t length)
{
    for (int id = GA_OP_USER + 1; id < GA_OP_END; id++)
        if (strncmp(table[id].name, name, length) == 0 && table[id].name[length] == '\0')
            return &table[id];
    return NULL;
}

uint64_t ga_op_serial(const ga_op *op)
{
    return op->id == GA_OP_USER ? ga_user_op_of(op)->serial : (uint64_t)op->id;
}

void ga_op_retain(const ga_op *op)
{
    if (op->id == GA_OP_USER)
        atomic_fetch_add(&ga_user_op_of(op)->references, 1);
}

void ga_op_release(const ga_op *op)
{
    if (op->id == GA_OP_USER && atomic_fetch_sub(&ga_user_op_of(op)->references, 1) == 1)
        free(ga_user_op_of(op));
}
