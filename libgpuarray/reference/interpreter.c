/* Each node and each buffer is a task, which holds a stretch of its bytes. For a piece of the root,
 * one pass goes down the graph and finds the stretch that each task must hold. A second comes back
 * up, computes those, and frees each after its last use.
 *
 * For example, with ifft(fft(x) * h) on many rows, a piece is a few rows. Those of x are downloaded
 * and then overwritten by each of the three nodes in turn, while h stays for the next piece. */
#include "reference/interpreter.h"

#include "base/address_map.h"
#include "base/error.h"
#include "base/integer.h"
#include "base/memory.h"
#include "layout/rearrange.h"
#include "layout/shape.h"
#include "reference/evaluator.h"
#include "runtime/queue/transfer.h"

typedef struct stretch {
    int64_t begin, end; /* in bytes, as a view may see them as another dtype */
} stretch;

typedef struct task {
    const ga_node *node; /* or else */
    ga_buffer *buffer;
    ga_dtype dtype; /* of the result; u8 for a buffer */
    stretch whole;  /* all that any piece can need */
    ga_host_array held;
    int64_t bytes_made; /* over all the pieces so far */

    /* For the current piece. */
    stretch needed;
    int readers;           /* the views of it that are yet to be read */
    bool has_later_reader; /* one that will run again for another piece */
    bool is_due;           /* `held` is empty, and says what to make */
} task;

struct ga_interpreter {
    ga_queue *queue;
    ga_interpretation how;
    ga_node cast; /* the root, if the view is not just a node's result */
    ga_address_map numbers;
    task *tasks; /* each after its inputs, so the root is last */
};

/* ---- Stretches ---- */

static int64_t length_of(stretch s)
{
    return s.end - s.begin;
}

static stretch joined(stretch a, stretch b)
{
    if (length_of(a) == 0)
        return b;
    return (stretch){ga_lesser(a.begin, b.begin), ga_larger(a.end, b.end)};
}

/* A buffer may be seen as several dtypes, so its stretches begin where any of them is aligned. */
static stretch reach_in(const task *source, const ga_layout *layout, int64_t element_bytes)
{
    int64_t low, high;
    ga_layout_span(layout, &low, &high);
    const int64_t begin = low * element_bytes;
    return (stretch){source->buffer ? begin - begin % (int64_t)sizeof(double) : begin,
                     (high + 1) * element_bytes};
}

static stretch held_by(const task *t)
{
    const int64_t bytes = ga_dtype_bytes(t->dtype);
    return (stretch){t->held.first * bytes, (t->held.first + t->held.count) * bytes};
}

static bool holds_all(const task *t)
{
    return length_of(held_by(t)) == length_of(t->whole);
}

/* ---- Listing the tasks ---- */

static const void *source_of(const ga_view *view)
{
    if (view->source == GA_SOURCE_NODE)
        return view->node;
    return view->source == GA_SOURCE_BUFFER ? view->buffer : NULL;
}

/* NULL for a view that has no elements to fetch, and for a source that is not listed yet. */
static task *task_of(const ga_interpreter *it, const ga_view *view)
{
    const void *source = ga_layout_size(&view->layout) > 0 ? source_of(view) : NULL;
    const int number = source ? ga_address_find(&it->numbers, source) : -1;
    return number < 0 ? NULL : &it->tasks[number];
}

static ga_status add_task(ga_interpreter *it, const void *source, task added)
{
    task *tasks = ga_grow(it->tasks, it->numbers.count, sizeof *tasks);
    if (!tasks)
        return GA_ERR_MEMORY;
    it->tasks = tasks;
    tasks[it->numbers.count] = added;
    return ga_address_add(&it->numbers, source);
}

static int64_t size_of(const ga_node *node)
{
    const ga_box all = ga_box_of(node->rank, node->shape);
    return ga_box_size(&all);
}

static ga_status add_node(ga_interpreter *it, const ga_node *node, ga_dtype dtype)
{
    return add_task(
        it, node, (task){node, .dtype = dtype, .whole.end = size_of(node) * ga_dtype_bytes(dtype)});
}

static ga_status add_buffer(ga_interpreter *it, const ga_view *view)
{
    if (!task_of(it, view))
        GA_TRY(add_task(it, view->buffer, (task){.buffer = view->buffer, .dtype = GA_U8}));
    task *t = task_of(it, view);
    t->whole = joined(t->whole, reach_in(t, &view->layout, ga_dtype_bytes(view->dtype)));
    return GA_OK;
}

/* A node that the search has entered. */
typedef struct visit {
    const ga_node *node;
    int inputs_seen;
} visit;

/* `unrounded`, if it is among them, gets its result in `dtype`. */
static ga_status list_tasks(ga_interpreter *it, visit *path, const ga_node *unrounded,
                            ga_dtype dtype)
{
    for (int depth = 0; depth >= 0;) {
        const ga_node *node = path[depth].node;
        if (path[depth].inputs_seen == node->input_count) {
            GA_TRY(add_node(it, node, node == unrounded ? dtype : node->dtype));
            depth--;
            continue;
        }
        const ga_view *input = &node->inputs[path[depth].inputs_seen++];
        if (ga_layout_size(&input->layout) == 0)
            continue;
        if (input->source == GA_SOURCE_BUFFER)
            GA_TRY(add_buffer(it, input));
        else if (input->source == GA_SOURCE_NODE && ga_address_find(&it->numbers, input->node) < 0)
            path[++depth] = (visit){.node = input->node};
    }
    return GA_OK;
}

static const ga_node *make_root(ga_interpreter *it, const ga_view *view, ga_dtype dtype)
{
    if (ga_view_is_whole_node(view) && view->layout.offset == 0 && view->dtype == dtype)
        return view->node;
    it->cast = (ga_node){.kind = GA_NODE_MAP,
                         .dtype = dtype,
                         .rank = view->layout.rank,
                         .input_count = 1,
                         .inputs = view,
                         .map = {ga_op_of(GA_OP_CAST), {{dtype}, dtype}}};
    memcpy(it->cast.shape, view->layout.shape, (size_t)view->layout.rank * sizeof(int64_t));
    return &it->cast;
}

ga_interpreter *ga_interpreter_new(ga_queue *queue, const ga_view *view, ga_dtype dtype,
                                   ga_interpretation how)
{
    /* The root may be a cast of a chain of drafts, one an axis, over a recipe of the greatest size.
     */
    enum { DEEPEST = 1 + GA_MAX_RANK + GA_MAX_RECIPE_NODES };
    ga_interpreter *it = ga_allocate(1, sizeof *it);
    visit *path = it ? ga_reallocate(NULL, DEEPEST, sizeof *path) : NULL;
    ga_status status = path ? GA_OK : GA_ERR_MEMORY;
    if (status == GA_OK) {
        it->queue = queue;
        it->how = how;
        path[0] = (visit){.node = make_root(it, view, dtype)};

        /* Integers must wrap, and bytes that are reinterpreted must be the node's own. */
        const bool skips_rounding = how == GA_INTERPRET_VALUES && view->source == GA_SOURCE_NODE &&
                                    view->dtype == view->node->dtype &&
                                    ga_dtype_is_float(view->dtype);
        status = list_tasks(it, path, skips_rounding ? view->node : NULL, dtype);
    }
    free(path);
    if (status == GA_OK)
        return it;
    ga_interpreter_free(it);
    return NULL;
}

void ga_interpreter_free(ga_interpreter *it)
{
    if (!it)
        return;
    for (int i = 0; i < it->numbers.count; i++)
        ga_host_array_free(&it->tasks[i].held);
    ga_address_map_free(&it->numbers);
    free(it->tasks);
    free(it);
}

static task *root_of(const ga_interpreter *it)
{
    return &it->tasks[it->numbers.count - 1];
}

int64_t ga_interpreter_piece_limit(const ga_interpreter *it, int64_t elements)
{
    const task *root = root_of(it);
    int64_t largest = 1;
    for (const task *t = it->tasks; t <= root; t++) {
        for (int i = 0; t->node && i < t->node->input_count; i++)
            largest = ga_larger(largest, ga_layout_size(&t->node->inputs[i].layout));
    }
    const int64_t size = length_of(root->whole) / ga_dtype_bytes(root->dtype);
    const double share = (double)size / (double)largest;
    return ga_larger((int64_t)(fmin(share, 1) * (double)elements), 1);
}

/* ---- Pieces of a node ---- */

/* The least box that has the elements from `first` to `last`, whole lines, and no gap in C order.
 */
static ga_box box_around(const ga_node *node, int64_t first, int64_t last)
{
    ga_box box = ga_box_of(node->rank, node->shape);
    int64_t stride = size_of(node);
    for (int axis = 0; axis < node->rank; axis++) {
        if (ga_core_axes(node) & GA_AXIS_BIT(axis) && node->shape[axis] > 1)
            break;
        stride /= node->shape[axis];
        box.start[axis] = first / stride % node->shape[axis];
        box.shape[axis] = last / stride - first / stride + 1;
        if (box.shape[axis] > 1)
            break;
    }
    return box;
}

static ga_box box_held_by(const task *t)
{
    return box_around(t->node, t->held.first, t->held.first + t->held.count - 1);
}

/* A root that skips its rounding is read in the dtype that it has instead. */
static ga_dtype dtype_read(const ga_view *view, const task *source)
{
    return source && source->node && view->dtype == source->node->dtype ? source->dtype
                                                                        : view->dtype;
}

/* ---- Down the graph ---- */

/* Where pieces need much of a task, or the same parts again and again, it is made once, whole. */
static void choose_stretch(task *t)
{
    const bool is_dear =
        2 * length_of(t->needed) > length_of(t->whole) || t->bytes_made > 3 * length_of(t->whole);
    const stretch wanted = is_dear ? t->whole : t->needed;
    const int64_t bytes = ga_dtype_bytes(t->dtype);
    ga_host_array_free(&t->held);
    t->held = (ga_host_array){t->dtype, wanted.begin / bytes, .count = length_of(wanted) / bytes};
    if (t->node) {
        const ga_box box = box_around(t->node, wanted.begin / bytes, (wanted.end - 1) / bytes);
        ga_layout layout;
        ga_layout_contiguous(&layout, t->node->rank, t->node->shape);
        ga_layout_narrow_to(&layout, &box);
        t->held.first = layout.offset;
        t->held.count = ga_box_size(&box);
    }
    t->bytes_made += t->held.count * bytes;
}

static void ask_inputs(const ga_interpreter *it, const task *t)
{
    const ga_box box = box_held_by(t);
    int64_t before = 0;
    for (int i = 0; i < t->node->input_count; i++) {
        const ga_view *view = &t->node->inputs[i];
        const ga_layout layout = ga_input_for_box(t->node, i, &box, &before);
        task *source = task_of(it, view);
        if (!source || ga_layout_size(&layout) == 0)
            continue;
        const int64_t bytes = ga_dtype_bytes(dtype_read(view, source));
        source->needed = joined(source->needed, reach_in(source, &layout, bytes));
        source->readers++;
        source->has_later_reader |= !holds_all(t);
    }
}

static void ask(ga_interpreter *it, stretch of_root)
{
    for (task *t = it->tasks; t <= root_of(it); t++) {
        t->needed = (stretch){0, 0};
        t->has_later_reader = false;
    }
    root_of(it)->needed = of_root;
    for (int i = it->numbers.count - 1; i >= 0; i--) {
        task *t = &it->tasks[i];
        const stretch held = held_by(t);
        t->is_due =
            length_of(t->needed) > 0 && (t->needed.begin < held.begin || t->needed.end > held.end);
        if (t->is_due)
            choose_stretch(t);
        if (t->is_due && t->node)
            ask_inputs(it, t);
    }
}

/* ---- Up the graph ---- */

static ga_status download(const ga_interpreter *it, task *t)
{
    GA_TRY(ga_host_array_reserve(&t->held, false));
    return (it->how == GA_INTERPRET_ASIDE ? ga_buffer_peek : ga_buffer_read)(
        it->queue, t->buffer, t->held.first, t->held.bytes, t->held.count);
}

static void open_view(const ga_interpreter *it, const ga_view *view, ga_host_view *host)
{
    const task *source = task_of(it, view);
    host->dtype = dtype_read(view, source);
    host->element_bytes = ga_dtype_bytes(host->dtype);
    if (source) {
        host->array = source->held;
        host->first_byte = held_by(source).begin;
    } else if (view->source == GA_SOURCE_NUMBER) {
        host->array.bytes = (char *)view->number.bytes;
    }
}

/* Another piece is likely to need a task that has more than this piece did, or has all. */
static bool is_worth_keeping(const task *t)
{
    return t->has_later_reader && (holds_all(t) || length_of(held_by(t)) > length_of(t->needed));
}

/* A map or a transform overwrites an input that nothing else needs, if the two lie alike. */
static bool takes_over(task *t, const ga_layout *shape, task *source, const ga_host_view *view)
{
    const bool lie_alike = (t->node->kind == GA_NODE_MAP || t->node->kind == GA_NODE_FFT) &&
                           ga_layout_has_shape(&view->layout, shape->rank, shape->shape) &&
                           ga_layout_is_contiguous(&view->layout) &&
                           view->element_bytes == ga_dtype_bytes(t->dtype) &&
                           (source->buffer || source->dtype == view->dtype) &&
                           length_of(held_by(source)) == t->held.count * view->element_bytes;
    if (!lie_alike || source->readers > 1 || is_worth_keeping(source))
        return false;
    const ga_host_array wanted = t->held;
    t->held = source->held;
    t->held.dtype = wanted.dtype;
    t->held.first = wanted.first;
    t->held.count = wanted.count;
    source->held = (ga_host_array){0};
    return true;
}

static ga_evaluator *evaluator_of(const ga_node *node)
{
    static ga_evaluator *const evaluators[] = {
        [GA_NODE_MAP] = ga_evaluate_map,         [GA_NODE_GATHER] = ga_evaluate_gather,
        [GA_NODE_CONCAT] = ga_evaluate_concat,   [GA_NODE_REDUCE] = ga_evaluate_reduce,
        [GA_NODE_SCAN] = ga_evaluate_scan,       [GA_NODE_FFT] = ga_evaluate_fft_in_long_double,
        [GA_NODE_SORT] = ga_evaluate_sort,       [GA_NODE_TOTALS] = ga_evaluate_totals,
        [GA_NODE_WINNERS] = ga_evaluate_winners, [GA_NODE_FIR] = ga_evaluate_fir,
        [GA_NODE_IIR] = ga_evaluate_iir,
    };
    return node->kind == GA_NODE_FFT && ga_dtype_is_single(node->dtype) ? ga_evaluate_fft_in_double
                                                                        : evaluators[node->kind];
}

static ga_status evaluate(const ga_interpreter *it, task *t, ga_host_view *inputs)
{
    const ga_node *node = t->node;
    const ga_box box = box_held_by(t);
    ga_evaluation job = {node, inputs, &t->held, .is_lenient = it->how == GA_INTERPRET_ASIDE};
    ga_layout_contiguous(&job.layout, box.rank, box.shape);
    int64_t before = 0;
    for (int i = 0; i < node->input_count; i++) {
        inputs[i].layout = ga_input_for_box(node, i, &box, &before);
        open_view(it, &node->inputs[i], &inputs[i]);
    }
    for (int i = 0; i < node->input_count; i++) {
        task *source = task_of(it, &node->inputs[i]);
        if (source && takes_over(t, &job.layout, source, &inputs[i]))
            break;
    }
    t->held.sharing = ga_sharing_inherited(node, inputs);
    GA_TRY(ga_host_array_reserve(&t->held, it->how >= GA_INTERPRET_ESTIMATES));
    GA_TRY(evaluator_of(node)(&job));

    for (int i = 0; i < node->input_count; i++) {
        task *source = ga_layout_size(&inputs[i].layout) > 0 ? task_of(it, &node->inputs[i]) : NULL;
        if (source && --source->readers == 0 && !is_worth_keeping(source))
            ga_host_array_free(&source->held);
    }
    return GA_OK;
}

static ga_status make(const ga_interpreter *it, task *t)
{
    if (t->buffer)
        return download(it, t);
    ga_host_view *inputs = ga_allocate((size_t)t->node->input_count, sizeof *inputs);
    const ga_status status = inputs ? evaluate(it, t, inputs) : GA_ERR_MEMORY;
    free(inputs);
    return status;
}

ga_status ga_interpreter_compute(ga_interpreter *it, int64_t first, int64_t count,
                                 const ga_host_array **piece)
{
    const int64_t bytes = ga_dtype_bytes(root_of(it)->dtype);
    ask(it, (stretch){first * bytes, (first + count) * bytes});
    for (task *t = it->tasks; t <= root_of(it); t++)
        if (t->is_due)
            GA_TRY(make(it, t));
    *piece = &root_of(it)->held;
    return GA_OK;
}

ga_status ga_interpret(ga_queue *queue, const ga_view *view, ga_dtype dtype, ga_interpretation how,
                       ga_host_array *result)
{
    *result = (ga_host_array){.dtype = dtype};
    ga_interpreter *it = ga_interpreter_new(queue, view, dtype, how);
    if (!it)
        return GA_ERR_MEMORY;
    const ga_host_array *all;
    const ga_status status = ga_interpreter_compute(it, 0, ga_layout_size(&view->layout), &all);
    if (status == GA_OK && all->count > 0) {
        *result = *all;
        root_of(it)->held = (ga_host_array){0};
    }
    ga_interpreter_free(it);
    return status;
}
