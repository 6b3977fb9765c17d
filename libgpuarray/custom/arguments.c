#include "custom/arguments.h"

#include <inttypes.h>

#include "array/operand.h"
#include "array/submit.h"
#include "base/error.h"
#include "base/integer.h"
#include "custom/match.h"
#include "runtime/queue/allocate.h"
#include "runtime/queue/transfer.h"

/* One parameter of one launch. */
typedef struct pairing {
    const ga_call *call;
    const ga_kernel_parameter *parameter;
    const ga_operand *operand;
    ga_dtype dtype; /* the parameter's; GA_AUTO if that is opaque */
} pairing;

#define REFUSE(pair, status, ...) \
    ga_fail_argument(status, (pair)->call->kernel->entry, (pair)->parameter, __VA_ARGS__)

static pairing pairing_at(const ga_call *call, int index)
{
    const ga_kernel_parameter *parameter = &call->kernel->entry->parameters.v[index];
    return (pairing){call, parameter, call->operands[index],
                     ga_parameter_dtype(parameter, &call->generics)};
}

/* Of the parameter's type; 1 if that is opaque. */
static int64_t type_bytes(const pairing *pair)
{
    return pair->dtype == GA_AUTO ? 1 : ga_dtype_bytes(pair->dtype) * pair->parameter->lanes;
}

static int64_t host_element_bytes(const pairing *pair)
{
    return ga_larger(type_bytes(pair), (int64_t)ga_dtype_size((ga_dtype)pair->operand->dtype));
}

/* ---- The queue ---- */

/* Leaves the call's queue NULL if there is no array among the defaults, or among the others. */
static ga_status find_shared_queue(ga_call *call, bool of_defaults)
{
    const ga_kernel *k = call->kernel;
    for (int i = 0; i < k->entry->parameters.count; i++) {
        const ga_array *array = ga_array_in(call->operands[i]);
        if (!array || (call->operands[i] == &k->defaults[i]) != of_defaults)
            continue;
        if (call->queue && call->queue != array->queue)
            return ga_fail(GA_ERR_QUEUE,
                           "the arrays of %s are on different queues: set `queue` in the options",
                           k->entry->name);
        call->queue = array->queue;
    }
    return GA_OK;
}

ga_status ga_call_settle_queue(ga_call *call)
{
    if (!call->queue)
        GA_TRY(find_shared_queue(call, false));
    if (!call->queue)
        GA_TRY(find_shared_queue(call, true));
    if (!call->queue)
        return ga_fail(GA_ERR_QUEUE, "no argument of %s is an array: set `queue` in the options",
                       call->kernel->entry->name);
    return GA_OK;
}

/* ---- Checks ---- */

static ga_status check_dtype(const pairing *pair, ga_dtype given)
{
    if (pair->dtype == GA_AUTO || given == GA_AUTO || given == pair->dtype ||
        (pair->parameter->lanes > 1 && ga_dtype_part(given) == pair->dtype))
        return GA_OK;
    return REFUSE(pair, GA_ERR_DTYPE, "must be of %s, not %s", ga_dtype_name(pair->dtype),
                  ga_dtype_name(given));
}

static ga_status check_rank(const pairing *pair, int rank)
{
    if (pair->parameter->rank && pair->parameter->rank != rank)
        return REFUSE(pair, GA_ERR_SHAPE, "must have rank %d, not %d", pair->parameter->rank, rank);
    return GA_OK;
}

static ga_status check_placement(const pairing *pair, const ga_view *view)
{
    const int64_t offset = ga_first_byte(view);
    if (!pair->parameter->rank && !ga_layout_is_contiguous(&view->layout))
        return REFUSE(pair, GA_ERR_ARGUMENT,
                      "is not contiguous: copy it, or declare the parameter strided(%d)",
                      view->layout.rank);
    if (offset % type_bytes(pair) != 0)
        return REFUSE(pair, GA_ERR_ARGUMENT,
                      "begins at byte %" PRId64 ", but its vectors need a multiple of %" PRId64,
                      offset, type_bytes(pair));
    if (offset != 0 && pair->call->kernel->module->is_spirv)
        return REFUSE(pair, GA_ERR_UNSUPPORTED,
                      "begins at byte %" PRId64 " of its buffer, but SPIR-V takes no offset",
                      offset);
    return GA_OK;
}

static ga_status check_array(const pairing *pair)
{
    const ga_array *array = pair->operand->array;
    const bool is_recipe = array->view.source != GA_SOURCE_BUFFER;
    GA_TRY(ga_handle_check_context(array, pair->call->queue));
    GA_TRY(check_dtype(pair, array->view.dtype));
    GA_TRY(check_rank(pair, array->view.layout.rank));
    if (pair->parameter->is_written && array->read_only)
        return REFUSE(pair, GA_ERR_ARGUMENT, "is %s, so the parameter must point to const",
                      is_recipe ? "a recipe" : "a read-only view");
    return is_recipe ? GA_OK : check_placement(pair, &array->view);
}

static ga_status check_host_buffer(const pairing *pair)
{
    const int64_t bytes = pair->operand->i, element = host_element_bytes(pair);
    GA_TRY(check_dtype(pair, (ga_dtype)pair->operand->dtype));
    GA_TRY(check_rank(pair, 1));
    if (bytes % element != 0)
        return REFUSE(pair, GA_ERR_ARGUMENT,
                      "has %" PRId64 " bytes, which is no multiple of %" PRId64, bytes, element);
    if (!ga_takes_array(pair->parameter) && (pair->dtype ? bytes != element : bytes == 0))
        return REFUSE(pair, GA_ERR_ARGUMENT, "has %" PRId64 " bytes, which is not one value",
                      bytes);
    return GA_OK;
}

static ga_dtype number_dtype(const pairing *pair)
{
    return pair->dtype != GA_AUTO ? pair->dtype : (ga_dtype)pair->operand->dtype;
}

/* A ga_scalar is cast to its own dtype first. */
static ga_value number_value(const pairing *pair)
{
    const ga_value value = ga_operand_value(pair->operand);
    return pair->operand->dtype ? ga_value_cast((ga_dtype)pair->operand->dtype, value) : value;
}

static ga_status check_number(const pairing *pair)
{
    const ga_dtype dtype = number_dtype(pair);
    const ga_type type = ga_operand_type(pair->operand);
    if (!ga_is_passable(type, dtype))
        return REFUSE(pair, GA_ERR_DTYPE, "must be of %s, not %s", ga_dtype_name(dtype),
                      ga_dtype_name(type.dtype));
    if (!type.weak)
        GA_TRY(ga_operand_view(&(ga_view){0}, pair->operand, GA_AUTO));
    const ga_value value = number_value(pair);
    const bool is_negative = value.re < 0;
    if (ga_dtype_is_integer(dtype) && !ga_value_fits(dtype, value))
        return REFUSE(pair, GA_ERR_DTYPE, "is %s%" PRIu64 ", which does not fit %s",
                      is_negative ? "-" : "", is_negative ? -value.bits : value.bits,
                      ga_dtype_name(dtype));
    return GA_OK;
}

static ga_status check_local(const pairing *pair, int64_t *local_bytes)
{
    const int64_t count = pair->operand->i;
    if (count < 1 || count > INT32_MAX)
        return REFUSE(pair, GA_ERR_ARGUMENT, "asks for %" PRId64 " local elements, not 1 to %d",
                      count, INT32_MAX);
    *local_bytes += count * type_bytes(pair);
    return GA_OK;
}

ga_status ga_call_check(const ga_call *call, int64_t *local_bytes)
{
    *local_bytes = 0;
    for (int i = 0; i < call->kernel->entry->parameters.count; i++) {
        const pairing pair = pairing_at(call, i);
        if (pair.operand->kind == GA_OPERAND_ARRAY)
            GA_TRY(check_array(&pair));
        else if (pair.operand->kind == GA_OPERAND_HOST)
            GA_TRY(check_host_buffer(&pair));
        else if (pair.parameter->space == GA_SPACE_LOCAL)
            GA_TRY(check_local(&pair, local_bytes));
        else
            GA_TRY(check_number(&pair));
    }
    return GA_OK;
}

/* ---- Passing ---- */

static void append_number(ga_passed *passed, ga_number number, size_t size)
{
    const int at = passed->count++;
    passed->values[at] = number;
    passed->arguments[at] = (ga_argument){.value = &passed->values[at], .size = size};
}

static void append_longs(ga_passed *passed, const int64_t *longs, int count)
{
    for (int i = 0; i < count; i++)
        append_number(passed, (ga_number){.i64 = longs[i]}, sizeof *longs);
}

static void pass_value(const pairing *pair, ga_passed *passed, int index)
{
    const ga_operand *operand = pair->operand;
    ga_argument *argument = &passed->arguments[index];
    if (pair->parameter->space == GA_SPACE_LOCAL) {
        *argument =
            (ga_argument){GA_ARGUMENT_LOCAL, .size = (size_t)(operand->i * type_bytes(pair))};
    } else if (operand->kind == GA_OPERAND_HOST) {
        *argument = (ga_argument){.value = operand->array, .size = (size_t)operand->i};
    } else {
        const ga_dtype dtype = number_dtype(pair);
        passed->values[index] = ga_number_of(dtype, number_value(pair));
        *argument = (ga_argument){.value = &passed->values[index], .size = ga_dtype_size(dtype)};
    }
}

/* What a profile counts: each element once, as there is no telling how the kernel uses it. */
static size_t bytes_of(const ga_operand *operand, const ga_view *view)
{
    if (operand->kind == GA_OPERAND_HOST)
        return (size_t)operand->i;
    return (size_t)ga_layout_size(&view->layout) * ga_dtype_size(view->dtype);
}

static void pass_view(const pairing *pair, const ga_view *view, ga_passed *passed, int index)
{
    passed->arguments[index] =
        (ga_argument){pair->parameter->is_written ? GA_ARGUMENT_WRITE : GA_ARGUMENT_READ,
                      .buffer = view->buffer, .size = bytes_of(pair->operand, view)};
    if (pair->call->kernel->module->is_spirv)
        return;
    append_longs(passed, &(int64_t){ga_first_byte(view)}, 1);
    append_longs(passed, view->layout.shape, pair->parameter->rank);
    append_longs(passed, view->layout.strides, pair->parameter->rank);
}

static ga_status stage_host_buffer(const pairing *pair, ga_view *view)
{
    const int64_t bytes = pair->operand->i;
    view->dtype = GA_U8; /* only the offset, which is 0, is counted in these */
    ga_layout_contiguous(&view->layout, 1, &(int64_t){bytes / host_element_bytes(pair)});
    view->buffer = ga_buffer_new(pair->call->queue, bytes);
    if (!view->buffer)
        return ga_last_status();
    return ga_buffer_write(pair->call->queue, view->buffer, 0, pair->operand->array, bytes);
}

static ga_status stage_recipe(const pairing *pair, ga_events after, ga_view *view)
{
    ga_queue *queue = pair->call->queue;
    const ga_view *recipe = &pair->operand->array->view;
    view->dtype = recipe->dtype;
    ga_layout_contiguous(&view->layout, recipe->layout.rank, recipe->layout.shape);
    view->buffer =
        ga_buffer_new(queue, ga_layout_size(&view->layout) * ga_dtype_bytes(view->dtype));
    if (!view->buffer)
        return ga_last_status();
    if (after.n)
        GA_TRY(ga_queue_after(queue, after));
    return ga_submit_run(queue, view, recipe);
}

static ga_status pass_staged(const pairing *pair, ga_events after, ga_passed *passed, int index)
{
    ga_view view = {.source = GA_SOURCE_BUFFER};
    const ga_status status = pair->operand->kind == GA_OPERAND_HOST
                                 ? stage_host_buffer(pair, &view)
                                 : stage_recipe(pair, after, &view);
    passed->staged[index] = view.buffer;
    pass_view(pair, &view, passed, index);
    return status;
}

ga_status ga_call_pass(const ga_call *call, ga_events after, ga_passed *passed)
{
    const int count = call->kernel->entry->parameters.count;
    passed->count = count;
    memset((void *)passed->staged, 0, sizeof passed->staged);
    for (int i = 0; i < count; i++) {
        const pairing pair = pairing_at(call, i);
        if (!ga_takes_array(pair.parameter))
            pass_value(&pair, passed, i);
        else if (pair.operand->kind != GA_OPERAND_HOST &&
                 pair.operand->array->view.source == GA_SOURCE_BUFFER)
            pass_view(&pair, &pair.operand->array->view, passed, i);
        else
            GA_TRY(pass_staged(&pair, after, passed, i));
    }
    return GA_OK;
}

ga_status ga_call_copy_back(const ga_call *call, const ga_passed *passed)
{
    const ga_kernel_parameters *parameters = &call->kernel->entry->parameters;
    for (int i = 0; i < parameters->count; i++)
        if (passed->staged[i] && parameters->v[i].is_written)
            GA_TRY(ga_buffer_read(call->queue, passed->staged[i], 0,
                                  (void *)call->operands[i]->array, call->operands[i]->i));
    return GA_OK;
}

void ga_passed_release(ga_passed *passed)
{
    for (int i = 0; i < GA_MAX_KERNEL_PARAMS; i++)
        if (passed->staged[i])
            ga_buffer_release(passed->staged[i]);
}
