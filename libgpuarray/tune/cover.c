#include "tune/cover.h"

#include "base/error.h"

typedef struct reader {
    const char *field, *text, *at;
    ga_config config;
} reader;

static ga_status fail_expected(const reader *in, const char *what)
{
    return ga_fail(GA_ERR_ARGUMENT, "`%s` is \"%s\": expected %s at byte %d", in->field, in->text,
                   what, (int)(in->at - in->text));
}

static ga_status read_factor(reader *in, int64_t *factor)
{
    in->at = ga_past_spaces(in->at);
    const ga_word name = ga_identifier_at(in->at);
    for (int i = 0; i < in->config.n; i++) {
        if (ga_word_is(name, in->config.names[i])) {
            *factor = in->config.values ? in->config.values[i] : 1;
            in->at = ga_past_spaces(ga_end_of(name));
            return GA_OK;
        }
    }
    const char *end = in->at;
    for (*factor = 0; ga_is_digit(*end) && *factor <= INT32_MAX; end++)
        *factor = 10 * *factor + (*end - '0');
    if (*factor < 1 || *factor > INT32_MAX)
        return fail_expected(in, "a parameter, or a number from 1 to 2^31 - 1");
    in->at = ga_past_spaces(end);
    return GA_OK;
}

/* Gives 0 unless every factor and every step's result is a positive whole number. */
static ga_status read_size(reader *in, int64_t *size)
{
    *size = 1;
    for (char sign = '*';; sign = *in->at++) {
        int64_t factor;
        GA_TRY(read_factor(in, &factor));
        if (factor < 1 || (sign == '*' ? *size > GA_MAX_SIZE / factor : *size % factor != 0))
            *size = 0;
        else
            *size = sign == '*' ? *size * factor : *size / factor;
        if (*in->at != '*' && *in->at != '/')
            return GA_OK;
    }
}

static ga_status read_sizes(int64_t sizes[3], int rank, reader in)
{
    for (int axis = 0; axis < rank; axis++) {
        GA_TRY(read_size(&in, &sizes[axis]));
        if (*in.at != (axis + 1 < rank ? ',' : '\0'))
            return fail_expected(&in, axis + 1 < rank ? "a comma, as `global` has more sizes"
                                                      : "the end, as `global` has no more sizes");
        if (sizes[axis] == 0 && in.config.values)
            return ga_fail(GA_ERR_LAUNCH,
                           "`%s` is \"%s\", which gives no positive whole number on axis %d",
                           in.field, in.text, axis);
        in.at++;
    }
    return GA_OK;
}

ga_status ga_cover_of(ga_cover *cover, const ga_cover_rule *rule, ga_config config)
{
    *cover = (ga_cover){rule->rank, .tile = {1, 1, 1}};
    const char *local = rule->local, *tile = rule->tile ? rule->tile : local;
    if (local)
        GA_TRY(read_sizes(cover->local, rule->rank, (reader){"local", local, local, config}));
    return tile ? read_sizes(cover->tile, rule->rank, (reader){"tile", tile, tile, config}) : GA_OK;
}
