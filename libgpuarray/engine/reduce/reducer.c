#include "engine/reduce/reducer.h"

#include <math.h>

#include "base/integer.h"

/* As in the kernel. Means, variances and deviations are finished by the store. */
enum { SUM, PRODUCT, LEAST, GREATEST, WHERE_LEAST, WHERE_GREATEST, SPREAD };

static const struct {
    const char *name;
    int kernel;
} reducers[] = {
    [GA_REDUCER_SUM] = {"sum", SUM},
    [GA_REDUCER_PROD] = {"prod", PRODUCT},
    [GA_REDUCER_MEAN] = {"mean", SUM},
    [GA_REDUCER_VAR] = {"var", SPREAD},
    [GA_REDUCER_STD] = {"std", SPREAD},
    [GA_REDUCER_MIN] = {"min", LEAST},
    [GA_REDUCER_MAX] = {"max", GREATEST},
    [GA_REDUCER_ARGMIN] = {"argmin", WHERE_LEAST},
    [GA_REDUCER_ARGMAX] = {"argmax", WHERE_GREATEST},
};

const char *ga_reducer_name(ga_reducer reducer)
{
    return reducers[reducer].name;
}

static ga_value extreme(ga_dtype dtype, bool highest)
{
    const long double infinity = highest ? INFINITY : -INFINITY;
    if (dtype == GA_BOOL)
        return ga_value_bool(highest);
    if (ga_dtype_is_float(dtype))
        return ga_value_complex(infinity, infinity);
    return highest ? ga_value_unsigned(ga_dtype_highest(dtype))
                   : ga_value_signed(ga_dtype_lowest(dtype));
}

int ga_reducer_identity(ga_stage *stage)
{
    const ga_reduce_node *reduce = &stage->cores[0].node->reduce;
    const int kernel = reducers[reduce->reducer].kernel;
    ga_value identity = ga_value_signed(kernel == PRODUCT);
    if (kernel >= LEAST && kernel <= WHERE_GREATEST)
        identity = extreme(reduce->accumulator, kernel == LEAST || kernel == WHERE_LEAST);
    return ga_stage_constant(stage, reduce->accumulator, identity);
}

static bool has_long_positions(const ga_core *core)
{
    return core->position_stream != GA_NONE && core->reduced_count > INT32_MAX;
}

/* Each term and each product adds at most the exponents' bias, which is under 2^7 or 2^10. */
static bool has_long_exponents(const ga_core *core)
{
    const ga_reduce_node *reduce = &core->node->reduce;
    const int64_t most_terms = ga_dtype_part(reduce->accumulator) == GA_F64 ? 1 << 19 : 1 << 22;
    return reduce->reducer == GA_REDUCER_PROD && ga_dtype_is_float(reduce->accumulator) &&
           core->reduced_count > most_terms;
}

void ga_reducer_define(ga_blueprint *blueprint, int identity)
{
    const ga_core *core = &blueprint->stage->cores[0];
    const ga_reduce_node *reduce = &core->node->reduce;
    ga_blueprint_define(blueprint, "REDUCER", reducers[reduce->reducer].kernel);
    ga_blueprint_define(blueprint, "FLOATING", ga_dtype_is_float(reduce->accumulator));
    ga_blueprint_define(blueprint, "COMPLEX", ga_dtype_is_complex(reduce->accumulator));
    ga_blueprint_define(blueprint, "DOUBLE", ga_dtype_part(reduce->accumulator) == GA_F64);
    ga_blueprint_define(blueprint, "LONG_POSITIONS", has_long_positions(core));
    ga_blueprint_define(blueprint, "LONG_EXPONENTS", has_long_exponents(core));
    ga_blueprint_define(blueprint, "IDENTITY_WORD", ga_blueprint_number(blueprint, identity));
}

bool ga_reducer_sums_floats(const ga_reduce_node *reduce)
{
    return reducers[reduce->reducer].kernel == SUM && ga_dtype_is_float(reduce->accumulator);
}

int64_t ga_reducer_state_bytes(const ga_core *core)
{
    const ga_reduce_node *reduce = &core->node->reduce;
    const int64_t size = ga_dtype_bytes(reduce->accumulator), word = ga_larger(size, 8);
    switch (reducers[reduce->reducer].kernel) {
    case SUM:
        return ga_dtype_is_float(reduce->accumulator) ? 2 * size : size;
    case PRODUCT:
        if (has_long_exponents(core))
            return 2 * word;
        return ga_dtype_is_float(reduce->accumulator) ? 2 * size : size;
    case WHERE_LEAST:
    case WHERE_GREATEST:
        return 2 * word;
    case SPREAD:
        return 4 * size + word;
    default:
        return size;
    }
}
