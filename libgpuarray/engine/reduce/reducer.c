#include "engine/reduce/reducer.h"

#include <inttypes.h>

#include "base/integer.h"
#include "kernels/embedded.h"

/* As in the kernel. Lowering adds what turns a sum into a mean, and squares into a variance. */
enum { SUM, PRODUCT, MIN, MAX, ARGMIN, ARGMAX, WELFORD };

static const struct {
    const char *name;
    int kernel;
} reducers[] = {
    [GA_REDUCER_SUM] = {"sum", SUM},          [GA_REDUCER_PROD] = {"prod", PRODUCT},
    [GA_REDUCER_MEAN] = {"mean", SUM},        [GA_REDUCER_VAR] = {"var", WELFORD},
    [GA_REDUCER_STD] = {"std", WELFORD},      [GA_REDUCER_MIN] = {"min", MIN},
    [GA_REDUCER_MAX] = {"max", MAX},          [GA_REDUCER_ARGMIN] = {"argmin", ARGMIN},
    [GA_REDUCER_ARGMAX] = {"argmax", ARGMAX},
};

static int kernel_of(const ga_core *core)
{
    return reducers[core->node->reduce.reducer].kernel;
}

static ga_dtype dtype_of(const ga_core *core)
{
    return core->node->reduce.accumulator;
}

const char *ga_reducer_name(const ga_core *core)
{
    return reducers[core->node->reduce.reducer].name;
}

bool ga_reducer_sums_floats(const ga_core *core)
{
    return kernel_of(core) == SUM && ga_dtype_is_float(dtype_of(core));
}

bool ga_reducer_multiplies_floats(const ga_core *core)
{
    return kernel_of(core) == PRODUCT && ga_dtype_is_float(dtype_of(core));
}

bool ga_reducer_state_is_value(const ga_core *core)
{
    return kernel_of(core) <= MAX && !ga_reducer_multiplies_floats(core);
}

/* The result of no values. */
static void define_identity(ga_text *text, const ga_core *core)
{
    const int kernel = kernel_of(core);
    const ga_dtype dtype = dtype_of(core);
    const bool highest = kernel == MIN || kernel == ARGMIN;
    ga_text_add(text, "#undef IDENTITY\n#define IDENTITY ((value_t)");
    if (kernel == PRODUCT)
        ga_text_add(text, ga_dtype_is_complex(dtype) ? "(1, 0)" : "1");
    else if (kernel == SUM || kernel == WELFORD)
        ga_text_add(text, "0");
    else if (ga_dtype_is_float(dtype))
        ga_text_add(text, highest ? "INFINITY" : "-INFINITY");
    else if (dtype == GA_BOOL)
        ga_text_add(text, highest ? "1" : "0");
    else
        ga_text_format(text, "%#" PRIx64 "UL",
                       highest ? ga_dtype_highest(dtype) : (uint64_t)ga_dtype_lowest(dtype));
    ga_text_add(text, ")\n");
}

/* Each term and each product adds at most the exponents' bias, which is under 2^7 or 2^10. */
static bool has_long_exponents(const ga_core *core)
{
    const int64_t most_terms = ga_dtype_part(dtype_of(core)) == GA_F64 ? 1 << 19 : 1 << 22;
    return ga_reducer_multiplies_floats(core) && core->length > most_terms;
}

void ga_reducer_instantiate(ga_kernel_builder *builder, const ga_core *core, int id, bool plain)
{
    const ga_dtype dtype = dtype_of(core);
    const bool finds = kernel_of(core) == ARGMIN || kernel_of(core) == ARGMAX;
    ga_builder_define(builder, "REDUCER_ID", id);
    ga_builder_define(builder, "REDUCER", kernel_of(core));
    ga_builder_define_dtype(builder, "VALUE_DTYPE", dtype);
    ga_builder_define_dtype(builder, "RESULT_DTYPE", ga_stage_dtype(builder->stage, core->value));
    ga_builder_define(builder, "FLOATING", ga_dtype_is_float(dtype));
    ga_builder_define(builder, "COMPLEX", ga_dtype_is_complex(dtype));
    ga_builder_define(builder, "DOUBLE", ga_dtype_part(dtype) == GA_F64);
    ga_builder_define(builder, "COMPENSATES", ga_reducer_sums_floats(core) && !plain);
    ga_builder_define(builder, "LONG_POSITIONS", finds && core->length > INT32_MAX);
    ga_builder_define(builder, "LONG_EXPONENTS", has_long_exponents(core));
    define_identity(&builder->body.text, core);
    ga_builder_include(builder, ga_cl_reduce_names);
    if (ga_reducer_multiplies_floats(core))
        ga_builder_include(builder, ga_cl_reduce_scaled);
    ga_builder_include(builder, ga_cl_reduce_reducers);
}

int64_t ga_reducer_state_bytes(const ga_core *core)
{
    const int64_t size = ga_dtype_bytes(dtype_of(core)), word = ga_larger(size, 8);
    if (kernel_of(core) == WELFORD)
        return 4 * size + word;
    if (kernel_of(core) >= ARGMIN || has_long_exponents(core))
        return 2 * word;
    return kernel_of(core) <= PRODUCT && ga_dtype_is_float(dtype_of(core)) ? 2 * size : size;
}
