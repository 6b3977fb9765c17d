#include "tune/space.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "custom/description.h"

int ga_find_name(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

static int find_value(ga_ints values, int64_t value)
{
    for (int i = 0; i < values.n; i++)
        if (values.v[i] == value)
            return i;
    return -1;
}

static ga_status check_param(const ga_search_space *space, const ga_tune_param *param)
{
    GA_TRY(ga_check_name(param->name, "params"));
    GA_TRY(ga_check_list(param->values.v, param->values.n, GA_MAX_TUNE_VALUES, param->name));
    if (ga_find_name(space->names, space->count, param->name) >= 0)
        return ga_fail(GA_ERR_ARGUMENT, "`params` has %s twice", param->name);
    if (param->values.n == 0)
        return ga_fail(GA_ERR_ARGUMENT, "the parameter %s has no values", param->name);
    for (int i = 0; i < param->values.n; i++)
        if (find_value(param->values, param->values.v[i]) != i)
            return ga_fail(GA_ERR_ARGUMENT, "the parameter %s has the value %" PRId64 " twice",
                           param->name, param->values.v[i]);

    /* Trials are looked up by their indices as addresses. */
    const int64_t most = ga_lesser(GA_MAX_SIZE, INTPTR_MAX);
    if (space->size > most / param->values.n)
        return ga_fail(GA_ERR_LIMIT, "with %s there are over %" PRId64 " configurations",
                       param->name, most);
    return GA_OK;
}

ga_status ga_search_space_read(ga_search_space *space, ga_tune_params params, ga_arena *arena)
{
    *space = (ga_search_space){.size = 1};
    GA_TRY(ga_check_list(params.v, params.n, GA_MAX_TUNE_PARAMS, "params"));
    for (int i = 0; i < params.n; i++, space->count++) {
        const ga_ints values = params.v[i].values;
        GA_TRY(check_param(space, &params.v[i]));
        const size_t bytes = (size_t)values.n * sizeof *values.v;
        if (!(space->names[i] = ga_keep_string(arena, params.v[i].name)) ||
            !(space->values[i].v = ga_arena_duplicate(arena, values.v, bytes)))
            return GA_ERR_MEMORY;
        space->values[i].n = values.n;
        space->size *= values.n;
    }
    return GA_OK;
}

ga_config ga_config_at(const ga_search_space *space, int64_t index,
                       int64_t values[GA_MAX_TUNE_PARAMS])
{
    for (int i = space->count - 1; i >= 0; i--) {
        values[i] = space->values[i].v[index % space->values[i].n];
        index /= space->values[i].n;
    }
    return (ga_config){space->names, values, space->count};
}

int64_t ga_config_index(const ga_search_space *space, ga_config config)
{
    if (config.n != space->count)
        return -1;
    int64_t index = 0;
    for (int i = 0; i < space->count; i++) {
        const int at = ga_find_name(config.names, config.n, space->names[i]);
        const int digit = at < 0 ? -1 : find_value(space->values[i], config.values[at]);
        if (digit < 0)
            return -1;
        index = index * space->values[i].n + digit;
    }
    return index;
}

ga_status ga_config_write_defines(ga_config config, ga_text *before, ga_text *after)
{
    ga_text_add(before, "\n");
    ga_text_add(after, "\n");
    for (int i = 0; i < config.n; i++) {
        const char *name = config.names[i];
        ga_text_format(before, "#define %s %" PRId64 "\n", name, config.values[i]);
        ga_text_format(after,
                       "#if defined(%s) && %s != %" PRId64 "\n"
                       "#error the source defines the parameter %s: put that under ifndef\n"
                       "#endif\n",
                       name, name, config.values[i], name);
    }
    return before->status != GA_OK ? before->status : after->status;
}

int64_t ga_config_value(ga_config config, const char *name)
{
    GA_ENTER();
    const int at = name ? ga_find_name(config.names, config.n, name) : -1;
    if (at >= 0)
        return config.values[at];
    ga_record_failure(GA_ERR_ARGUMENT, "there is no parameter %s", name ? name : "named NULL");
    return 0;
}
