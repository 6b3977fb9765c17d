#include "tune/answers.h"

#include <gpuarray/transfer.h>

#include <inttypes.h>

#include "array/submit.h"
#include "base/hash.h"
#include "base/integer.h"
#include "base/memory.h"
#include "custom/match.h"
#include "layout/shape.h"
#include "tune/callback.h"
#include "tune/key.h"

/* ---- Arrays and host buffers alike ---- */

/* A host buffer of no dtype holds bytes. */
static ga_dtype dtype_in(const ga_operand *data)
{
    if (data->kind == GA_OPERAND_ARRAY)
        return data->array->view.dtype;
    return data->dtype ? (ga_dtype)data->dtype : GA_U8;
}

static int64_t count_in(const ga_operand *data)
{
    return data->kind == GA_OPERAND_ARRAY ? ga_layout_size(&data->array->view.layout)
                                          : data->i / ga_dtype_bytes(dtype_in(data));
}

static size_t bytes_in(const ga_operand *data)
{
    return (size_t)count_in(data) * ga_dtype_size(dtype_in(data));
}

static ga_status fetch(char *bytes, const ga_operand *data)
{
    if (bytes_in(data) == 0)
        return GA_OK;
    if (data->kind == GA_OPERAND_ARRAY)
        return ga_read(bytes, bytes_in(data), GA_AUTO, data->array);
    memcpy(bytes, (const void *)data->array, bytes_in(data));
    return GA_OK;
}

/* ---- Making them ---- */

static ga_status begin_answer(ga_answer *answer, const ga_operand *output, ga_dtype dtype,
                              const ga_check_opts *check)
{
    ga_layout line;
    ga_layout_contiguous(&line, 1, &(int64_t){count_in(output)});
    const ga_layout *shape = output->kind == GA_OPERAND_ARRAY ? &output->array->view.layout : &line;
    answer->output = output;
    return ga_comparison_begin(&answer->blank, check, shape, dtype_in(output), dtype);
}

static ga_status take_values(ga_answer *answer, const ga_operand *output, const ga_operand *given,
                             const ga_check_opts *check)
{
    GA_TRY(begin_answer(answer, output, dtype_in(given), check));
    answer->expected.bytes = ga_allocate(1, bytes_in(given));
    return answer->expected.bytes ? fetch(answer->expected.bytes, given) : GA_ERR_MEMORY;
}

static ga_status take_recipe(ga_answer *answer, const ga_operand *output, const ga_array *recipe,
                             const ga_check_opts *check)
{
    const ga_dtype dtype = dtype_in(output);
    GA_TRY(ga_casting_check(recipe->view.dtype, dtype, GA_CASTING_ASSIGNMENT));
    GA_TRY(begin_answer(answer, output, dtype, check));
    const ga_interpretation how =
        answer->blank.has_tolerance ? GA_INTERPRET_ROUNDED : GA_INTERPRET_ESTIMATES;
    return ga_interpret(recipe->queue, &recipe->view, dtype, how, &answer->expected);
}

static ga_status check_fit(const ga_entry *entry, int index, const ga_operand *output,
                           const ga_operand *given)
{
    const ga_kernel_parameter *parameter = &entry->parameters.v[index];
    if (!parameter->is_written)
        return ga_fail_argument(GA_ERR_ARGUMENT, entry, parameter, "has an answer, but %s",
                                "is no output");
    if (output->kind == GA_OPERAND_ARRAY && given->kind == GA_OPERAND_ARRAY) {
        const ga_layout *own = &output->array->view.layout, *other = &given->array->view.layout;
        if (!ga_layout_has_shape(own, other->rank, other->shape))
            return ga_fail_argument(GA_ERR_SHAPE, entry, parameter,
                                    "has shape %s, but its answer has %s", ga_layout_text(own).text,
                                    ga_layout_text(other).text);
    }
    if (count_in(output) != count_in(given))
        return ga_fail_argument(GA_ERR_SHAPE, entry, parameter,
                                "has %" PRId64 " elements, but its answer has %" PRId64,
                                count_in(output), count_in(given));
    return GA_OK;
}

static ga_status take_named(ga_answers *answers, ga_args args, const ga_tune_opts *opts)
{
    const ga_operand *matched[GA_MAX_KERNEL_PARAMS] = {0};
    GA_TRY(ga_match_named(matched, answers->entry, &opts->answers));
    for (int i = 0; i < args.n; i++) {
        if (!matched[i])
            continue;
        ga_operand given = *matched[i];
        if (given.kind == GA_OPERAND_HOST && given.dtype == GA_AUTO)
            given.dtype = (int32_t)dtype_in(&args.v[i]);
        GA_TRY(check_fit(answers->entry, i, &args.v[i], &given));
        if (given.kind == GA_OPERAND_ARRAY && given.array->view.source != GA_SOURCE_BUFFER)
            GA_TRY(take_recipe(&answers->v[i], &args.v[i], given.array, opts->check));
        else
            GA_TRY(take_values(&answers->v[i], &args.v[i], &given, opts->check));
    }
    return GA_OK;
}

static ga_status ask_reference(ga_answers *answers, ga_args args, const ga_operand *originals,
                               const ga_tune_opts *opts)
{
    ga_unhandled begun;
    ga_failures_begin(&begun);
    GA_TRY(ga_callback_end(&begun, opts->reference(args, opts->user), "the options", "reference"));
    for (int i = 0; i < args.n; i++) {
        ga_answer *answer = &answers->v[i];
        if (!answers->entry->parameters.v[i].is_written)
            continue;
        GA_TRY(take_values(answer, &args.v[i], &args.v[i], opts->check));
        GA_TRY(fetch(answers->room, &originals[i]));
        if (memcmp(answers->room, answer->expected.bytes, bytes_in(&args.v[i])) == 0)
            answer->output = NULL;
    }
    return GA_OK;
}

/* ---- Judging ---- */

/* Comparing is slow, so it is skipped for bytes that equal the answer or the last output that
 * passed. */
static bool passes(ga_answer *answer, const char *got, ga_comparison *comparison)
{
    *comparison = answer->blank;
    const size_t size = bytes_in(answer->output);
    if (comparison->got_dtype == comparison->expected_dtype &&
        comparison->opts.nans != GA_NANS_DIFFER && !comparison->opts.report &&
        memcmp(got, answer->expected.bytes, size) == 0)
        return true;
    const uint64_t hash = ga_hash(0, got, size) | 1;
    if (hash == answer->last_right && !comparison->opts.report)
        return true;
    ga_comparison_add_reference(comparison, got, &answer->expected, count_in(answer->output));
    if (!ga_comparison_end(comparison))
        return false;
    answer->last_right = hash;
    return true;
}

/* Gives the first of `outputs` that is wrong, with its comparison, or else -1. */
static ga_status find_wrong(ga_answers *answers, const ga_operand *outputs, int *wrong,
                            ga_comparison *comparison)
{
    *wrong = -1;
    for (int i = 0; i < answers->entry->parameters.count && *wrong < 0; i++) {
        if (!answers->v[i].output)
            continue;
        GA_TRY(fetch(answers->room, &outputs[i]));
        if (!passes(&answers->v[i], answers->room, comparison))
            *wrong = i;
    }
    return GA_OK;
}

ga_status ga_answers_judge(ga_answers *answers, bool is_first_run)
{
    int wrong;
    ga_comparison comparison;
    GA_TRY(find_wrong(answers, answers->outputs, &wrong, &comparison));
    if (wrong < 0)
        return GA_OK;
    char preface[GA_MAX_KERNEL_NAME + sizeof "on a later run, in , "];
    snprintf(preface, sizeof preface, "%sin %.*s, ", is_first_run ? "" : "on a later run, ",
             GA_SPELL(answers->entry->parameters.v[wrong].name));
    return ga_comparison_fail(&comparison, preface, "");
}

static bool is_memory(const ga_operand *operand)
{
    return operand->kind == GA_OPERAND_ARRAY || operand->kind == GA_OPERAND_HOST;
}

/* What an output holds beforehand is left out, as it may be undefined. */
static ga_status take_fingerprint(ga_answers *answers, ga_args args)
{
    uint64_t so_far = GA_FINGERPRINT_START;
    for (int i = 0; i < args.n; i++) {
        const ga_answer *answer = &answers->v[i];
        if (answer->output) {
            const size_t size = ga_dtype_size(answer->blank.expected_dtype);
            so_far = ga_fingerprint(so_far, answer->expected.bytes,
                                    (size_t)count_in(answer->output) * size);
        } else if (is_memory(&args.v[i]) && !answers->entry->parameters.v[i].is_written) {
            GA_TRY(fetch(answers->room, &args.v[i]));
            so_far = ga_fingerprint(so_far, answers->room, bytes_in(&args.v[i]));
        } else if (args.v[i].kind == GA_OPERAND_REAL || args.v[i].kind == GA_OPERAND_COMPLEX) {
            const double parts[] = {args.v[i].re, args.v[i].im};
            so_far = ga_fingerprint(so_far, (const char *)parts, sizeof parts);
        }
    }
    answers->fingerprint = so_far | 1;
    return GA_OK;
}

ga_status ga_answers_make(ga_answers *answers, const ga_subject *subject, ga_args args,
                          const ga_tune_opts *opts)
{
    answers->entry = subject->entry;
    answers->outputs = args.v;
    int64_t largest = 0;
    for (int i = 0; i < args.n; i++)
        if (is_memory(&args.v[i]))
            largest = ga_larger(largest, (int64_t)bytes_in(&args.v[i]));
    answers->room = ga_allocate(1, (size_t)largest);
    if (!answers->room)
        return GA_ERR_MEMORY;
    GA_TRY(opts->reference ? ask_reference(answers, args, subject->operands, opts)
                           : take_named(answers, args, opts));
    return opts->store ? take_fingerprint(answers, args) : GA_OK;
}

ga_status ga_answers_check_unmet(ga_answers *answers, const ga_subject *subject)
{
    int wrong;
    ga_comparison comparison;
    GA_TRY(find_wrong(answers, subject->operands, &wrong, &comparison));
    if (wrong < 0)
        return ga_fail(
            GA_ERR_ARGUMENT,
            "the outputs of %s are right before it has run, so a configuration that does "
            "nothing would pass: fill them with other values",
            subject->entry->name);
    return GA_OK;
}

void ga_answers_free(ga_answers *answers)
{
    for (int i = 0; i < GA_LENGTH(answers->v); i++)
        ga_host_array_free(&answers->v[i].expected);
    free(answers->room);
}
