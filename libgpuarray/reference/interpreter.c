#include "reference/interpreter.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "reference/bound.h"

static ga_evaluator *const evaluators[] = {
    [GA_NODE_MAP] = ga_evaluate_map,       [GA_NODE_GATHER] = ga_evaluate_gather,
    [GA_NODE_CONCAT] = ga_evaluate_concat, [GA_NODE_REDUCE] = ga_evaluate_reduce,
    [GA_NODE_SCAN] = ga_evaluate_scan,     [GA_NODE_FFT] = ga_evaluate_fft,
};

/* The other kinds' evaluators fill their own bounds. */
static ga_bounder *const bounders[] = {
    [GA_NODE_REDUCE] = ga_bound_reduce,
    [GA_NODE_SCAN] = ga_bound_scan,
    [GA_NODE_FFT] = ga_bound_fft,
};

/* A node's state in one run. */
typedef struct task {
    const ga_node *node;
    struct task *caller; /* the task to go back to in the search */
    struct task *next;   /* in the order of evaluation */
    int inputs_seen;
    int readers; /* the views of it that are yet to be read */
    ga_dtype dtype;
    char *bytes;
    double *bounds;
} task;

/* The root may be a draft over a recipe of the greatest size. */
enum { MOST_TASKS = GA_MAX_RECIPE_NODES + 1, SLOTS = 2 * GA_MAX_RECIPE_NODES };

typedef struct run {
    ga_queue *queue;
    ga_role role;
    bool has_bounds;
    task *first;
    task tasks[SLOTS]; /* a hash table by node */
} run;

/* The node's task, or the empty slot for it. */
static task *task_of(run *r, const ga_node *node)
{
    uint64_t slot = ga_hash(0, (const void *)&node, sizeof node) % SLOTS;
    while (r->tasks[slot].node && r->tasks[slot].node != node)
        slot = (slot + 1) % SLOTS;
    return &r->tasks[slot];
}

/* Lists each node once, after its inputs. The search keeps its stack in the tasks. */
static ga_status order_tasks(run *r, const ga_node *root, ga_dtype root_dtype)
{
    task **tail = &r->first, *current = task_of(r, root);
    *current = (task){.node = root, .readers = 1, .dtype = root_dtype};
    for (int count = 1; current;) {
        if (current->inputs_seen == current->node->input_count) {
            *tail = current;
            tail = &current->next;
            current = current->caller;
            continue;
        }
        const ga_view *input = &current->node->inputs[current->inputs_seen++];
        if (input->source != GA_SOURCE_NODE)
            continue;
        task *t = task_of(r, input->node);
        if (t->readers++ > 0)
            continue;
        if (++count > MOST_TASKS)
            return ga_fail(GA_ERR_LIMIT, "the recipe has over %d nodes", GA_MAX_RECIPE_NODES);
        *t = (task){input->node, .caller = current, .readers = 1, .dtype = input->node->dtype};
        current = t;
    }
    return GA_OK;
}

/* ---- Views ---- */

static ga_status download(const run *r, ga_host_view *host)
{
    const int64_t size = ga_dtype_bytes(host->stored);
    int64_t last;
    ga_layout_span(&host->view->layout, &host->first, &last);
    const int64_t count = last - host->first + 1;
    char *bytes = ga_allocate((size_t)count, (size_t)size);
    if (!bytes)
        return GA_ERR_MEMORY;
    host->bytes = bytes;
    return (r->role == GA_BYSTANDER ? ga_buffer_peek : ga_buffer_read)(
        r->queue, host->view->buffer, host->first * size, bytes, count * size);
}

/* Close the view even if this fails. */
static ga_status open_view(run *r, const ga_view *view, ga_host_view *host)
{
    *host = (ga_host_view){.view = view, .stored = view->dtype};
    if (view->source == GA_SOURCE_BUFFER && ga_layout_size(&view->layout) > 0)
        return download(r, host);
    if (view->source == GA_SOURCE_NODE) {
        const task *t = task_of(r, view->node);
        host->bytes = t->bytes;
        host->bounds = t->bounds;
        if (view->dtype == view->node->dtype)
            host->stored = t->dtype;
    }
    return GA_OK;
}

static void drop_result(task *t)
{
    free(t->bytes);
    free(t->bounds);
    t->bytes = NULL;
    t->bounds = NULL;
}

static void close_view(run *r, const ga_host_view *host)
{
    if (host->view->source == GA_SOURCE_BUFFER)
        free((void *)host->bytes);
    if (host->view->source != GA_SOURCE_NODE)
        return;
    task *t = task_of(r, host->view->node);
    if (--t->readers == 0)
        drop_result(t);
}

/* ---- Running ---- */

static ga_status evaluate(run *r, task *t)
{
    const ga_node *node = t->node;
    ga_host_result result = {.dtype = t->dtype, .is_lenient = r->role == GA_BYSTANDER};
    ga_layout_contiguous(&result.layout, node->rank, node->shape);
    const int64_t size = ga_layout_size(&result.layout);
    result.bytes = t->bytes = ga_allocate((size_t)size, ga_dtype_size(t->dtype));
    if (t->bytes && r->has_bounds)
        result.bounds = t->bounds = ga_allocate((size_t)size, sizeof *t->bounds);
    if (!t->bytes || (r->has_bounds && !t->bounds))
        return GA_ERR_MEMORY;
    ga_host_view *inputs = ga_allocate((size_t)node->input_count, sizeof *inputs);
    if (!inputs)
        return GA_ERR_MEMORY;

    ga_status status = GA_OK;
    int opened = 0;
    for (; status == GA_OK && opened < node->input_count; opened++)
        status = open_view(r, &node->inputs[opened], &inputs[opened]);
    if (status == GA_OK && size > 0)
        status = evaluators[node->kind](node, inputs, &result);
    if (status == GA_OK && size > 0 && r->has_bounds && bounders[node->kind])
        bounders[node->kind](node, inputs, &result);
    for (int i = 0; i < opened; i++)
        close_view(r, &inputs[i]);
    free(inputs);
    return status;
}

static ga_status copy_out(run *r, const ga_view *view, const ga_host_result *result)
{
    ga_host_view host;
    const ga_status status = open_view(r, view, &host);
    const int64_t size = status == GA_OK ? ga_layout_size(&view->layout) : 0;
    ga_walk walk = ga_walk_over(&view->layout);
    for (int64_t at = 0; at < size; at++) {
        const ga_estimate x = ga_estimate_at(result->dtype, &host, ga_walk_next(&walk));
        ga_set_element(result, at, x.value);
        if (x.bound > 0 && result->bounds)
            result->bounds[at] = result->dtype == GA_BOOL ? INFINITY : (double)x.bound;
    }
    close_view(r, &host);
    return status;
}

static ga_status run_all(run *r, const ga_view *view, const ga_host_result *result)
{
    if (view->source == GA_SOURCE_NODE) {
        /* Integers must wrap, and bytes that are reinterpreted must be the node's own. */
        const ga_dtype own = view->node->dtype;
        const bool skips_rounding = !r->has_bounds && ga_dtype_is_float(own) && view->dtype == own;
        GA_TRY(order_tasks(r, view->node, skips_rounding ? result->dtype : own));
    }
    for (task *t = r->first; t; t = t->next)
        GA_TRY(evaluate(r, t));
    return copy_out(r, view, result);
}

static ga_status interpret(ga_queue *queue, const ga_view *view, ga_role role,
                           const ga_host_result *result)
{
    if (ga_layout_size(&view->layout) == 0)
        return GA_OK;
    run *r = ga_allocate(1, sizeof *r);
    if (!r)
        return GA_ERR_MEMORY;
    r->queue = queue;
    r->role = role;
    r->has_bounds = result->bounds != NULL;
    const ga_status status = run_all(r, view, result);
    for (task *t = r->first; t; t = t->next)
        drop_result(t);
    free(r);
    return status;
}

ga_status ga_interpret(ga_queue *queue, const ga_view *view, ga_dtype dtype, void *data)
{
    return interpret(queue, view, GA_CALLER, &(ga_host_result){.dtype = dtype, .bytes = data});
}

ga_status ga_foresee(ga_queue *queue, const ga_view *view, ga_dtype dtype, ga_role role,
                     ga_forecast *forecast)
{
    const size_t size = (size_t)ga_layout_size(&view->layout);
    forecast->bytes = ga_allocate(size, ga_dtype_size(dtype));
    forecast->bounds = forecast->bytes ? ga_allocate(size, sizeof *forecast->bounds) : NULL;
    if (!forecast->bounds)
        return GA_ERR_MEMORY;
    return interpret(queue, view, role,
                     &(ga_host_result){dtype, forecast->bytes, .bounds = forecast->bounds});
}

void ga_forecast_free(ga_forecast *forecast)
{
    free(forecast->bytes);
    free(forecast->bounds);
}
