#include "tune/key.h"

#include <inttypes.h>

#include "array/operand.h"
#include "base/integer.h"
#include "base/options.h"
#include "tune/decimal.h"
#include "tune/space.h"

uint64_t ga_fingerprint(uint64_t so_far, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        so_far = (so_far ^ (unsigned char)bytes[i]) * UINT64_C(0x100000001b3);
    return so_far;
}

/* Its terminator keeps a text from the next. */
static uint64_t with_text(uint64_t so_far, const char *text)
{
    return text ? ga_fingerprint(so_far, text, strlen(text) + 1) : ga_fingerprint(so_far, "", 1);
}

static uint64_t with_snippets(uint64_t so_far, ga_snippets snippets)
{
    for (int i = 0; i < snippets.n; i++)
        so_far = with_text(with_text(so_far, snippets.v[i].name), snippets.v[i].text);
    return with_text(so_far, NULL);
}

/* A file's path is left out, so that it may move. */
static uint64_t source_fingerprint(const ga_kernel_desc *desc, const ga_tune_opts *opts)
{
    const char *const texts[] = {desc->params,     desc->body,  desc->source,
                                 desc->signatures, opts->flags, desc->debug ? "debug" : NULL};
    uint64_t so_far = GA_FINGERPRINT_START;
    for (int i = 0; i < GA_LENGTH(texts); i++)
        so_far = with_text(so_far, texts[i]);
    so_far = with_snippets(so_far, desc->helpers);
    so_far = with_snippets(so_far, desc->defines);
    so_far = with_snippets(so_far, desc->holes);
    for (const ga_alias *alias = desc->types.v; alias && alias < desc->types.v + desc->types.n;
         alias++)
        so_far = with_text(with_text(so_far, alias->name), ga_dtype_name(alias->dtype));
    return so_far;
}

/* ---- The problem ---- */

static void add_integers(ga_text *text, const char *label, const int64_t *integers, int count)
{
    ga_text_format(text, "%s[", label);
    for (int i = 0; i < count; i++)
        ga_text_format(text, "%s%" PRId64, i ? "," : "", integers[i]);
    ga_text_add(text, "]");
}

/* An integer may be a size. A real is taken not to matter. */
static void add_argument(ga_text *text, const ga_operand *operand)
{
    const ga_array *array = ga_array_in(operand);
    if (array) {
        const ga_layout *layout = &array->view.layout;
        add_integers(text, ga_dtype_name(array->view.dtype), layout->shape, layout->rank);
        if (array->view.source == GA_SOURCE_BUFFER && !ga_layout_is_contiguous(layout))
            add_integers(text, " strides", layout->strides, layout->rank);
    } else if (operand->kind == GA_OPERAND_HOST) {
        ga_text_format(text, "%" PRId64 " bytes of %s", operand->i,
                       ga_dtype_name((ga_dtype)operand->dtype));
    } else if (operand->kind == GA_OPERAND_REAL || operand->kind == GA_OPERAND_COMPLEX) {
        ga_text_add(text, "a float");
    } else {
        ga_text_format(text, "%" PRId64, operand->i);
    }
}

static ga_status add_tolerances(ga_text *text, const ga_check_opts *given)
{
    ga_check_opts check;
    GA_TRY(ga_options_read(&check, sizeof check, given));
    const struct {
        const char *name;
        double value;
    } fields[] = {
        {"absolute", check.absolute},
        {"relative", check.relative},
        {"ulps", check.ulps},
        {"l2", check.l2},
        {"length", (double)check.length},
        {"exact", check.exact},
        {"nans", check.nans},
    };
    for (int i = 0; i < GA_LENGTH(fields); i++)
        if (fields[i].value != 0)
            ga_text_format(text, "; %s %s", fields[i].name, ga_decimal_exact(fields[i].value).text);
    return text->status;
}

static ga_status describe_problem(ga_text *text, const ga_tune_opts *opts,
                                  const ga_subject *subject)
{
    ga_text_add(text, "(");
    for (int i = 0; i < subject->entry->parameters.count; i++) {
        ga_text_add(text, i ? ", " : "");
        add_argument(text, &subject->operands[i]);
    }
    ga_text_add(text, ")");
    if (opts->global.n)
        add_integers(text, "; global ", opts->global.v, opts->global.n);
    if (opts->local)
        ga_text_format(text, "; local %s", opts->local);
    if (opts->tile)
        ga_text_format(text, "; tile %s", opts->tile);
    return add_tolerances(text, opts->check);
}

ga_status ga_study_key_of(ga_study_key *key, const ga_kernel_desc *desc, const ga_tune_opts *opts,
                          const ga_subject *subject, ga_arena *arena)
{
    char source[17];
    snprintf(source, sizeof source, "%016" PRIx64, source_fingerprint(desc, opts));
    ga_text problem = {0};
    ga_status status = describe_problem(&problem, opts, subject);

    const char *const texts[] = {desc->name, source, subject->device, subject->driver,
                                 problem.bytes};
    const char **const places[] = {&key->name, &key->source, &key->device, &key->driver,
                                   &key->problem};
    key->fingerprint = GA_FINGERPRINT_START;
    for (int i = 0; i < GA_LENGTH(texts) && status == GA_OK; i++) {
        key->fingerprint = with_text(key->fingerprint, texts[i]);
        if (!(*places[i] = ga_keep_string(arena, texts[i])))
            status = GA_ERR_MEMORY;
    }
    ga_text_free(&problem);
    return status;
}
