#include <gpuarray/user_op.h>

#include "array/ops/elementwise.h"
#include "base/error.h"
#include "base/options.h"
#include "recipe/user_op.h"

ga_op *ga_op_new(const ga_op_desc *desc)
{
    GA_ENTER();
    if (!desc)
        return ga_fail_null(GA_ERR_ARGUMENT, "desc is NULL");
    ga_op_desc known;
    if (ga_options_read(&known, sizeof known, desc) != GA_OK)
        return NULL;
    ga_user_op *user = ga_user_op_new(&known);
    return user ? &user->op : NULL;
}

static ga_status check_call(const ga_op *op, ga_args args)
{
    if (!op)
        return ga_fail_null_argument("op");
    if (args.n != op->arity)
        return ga_fail(GA_ERR_ARGUMENT, "%s takes %d argument%s, and was given %d", op->name,
                       op->arity, op->arity == 1 ? "" : "s", args.n);
    return args.v ? GA_OK : ga_fail(GA_ERR_ARGUMENT, "args.v is NULL");
}

ga_array *ga_op_apply(ga_array *out, const ga_op *op, ga_args args)
{
    GA_ENTER();
    return check_call(op, args) == GA_OK ? ga_elementwise(out, op, args.v) : NULL;
}

void ga_op_free(ga_op *op)
{
    if (op)
        ga_op_release(op);
}
