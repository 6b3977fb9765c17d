#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { ROWS = 256, COLUMNS = 16, ELEMENTS = ROWS * COLUMNS, FEWEST_ROWS = 130 };

void give_up(const char *file, int line, const char *claim)
{
    fprintf(stderr, "%s:%d: not so: %s\n%s\n", file, line, claim, ga_last_error());
    _exit(1);
}

static int pick(worker *self, int count)
{
    self->random = self->random * 6364136223846793005u + 1442695040888963407u;
    return (int)(self->random >> 33) % count;
}

/* That element i of `a` is first + i * step. */
static void require_ramp(const ga_array *a, int first, int step)
{
    float got[ELEMENTS];
    const int64_t size = ga_size(a);
    require(ga_read(got, (size_t)size * sizeof *got, GA_AUTO, a) == GA_OK);
    for (int i = 0; i < size; i++)
        require(got[i] == (float)(first + i * step));
}

ga_kernel *describe_kernel(int description)
{
    char unused[64];
    snprintf(unused, sizeof unused, "int unused(void) { return %d; }", description);
    return ga_kernel_new(GA_KERNEL_DESC(.name = "shift",
                                        .params = "global float *y, global const float *x, float a",
                                        .body = "size_t i = get_global_id(0); y[i] = x[i] + a;",
                                        .helpers = GA_SNIPPETS({"unused", unused})));
}

/* ---- Steps: each takes the first rows of the ramp, on some queue ---- */

static void add(worker *self, const ga_array *x)
{
    const int number = pick(self, 1000);
    require_ramp(ga_add(GA_NEW, x, number), number, 1);
}

static void evaluate(worker *self, const ga_array *x)
{
    const int number = pick(self, 1000);
    require_ramp(ga_eval(GA_NEW, "x, a, b -> x * a + b", GA_ARGS(x, 3, number)), number, 3);
}

static void run_recipe(worker *self, const ga_array *x)
{
    ga_array *rows = ga_slice(self->world->recipe, ":%d", (int)ga_shape(x).v[0]);
    require_ramp(ga_copy(ga_empty_like(x), rows), 1, 2);
}

static void sum_rows(worker *self, const ga_array *x)
{
    (void)self;
    require_ramp(ga_sum(GA_NEW, x, GA_AXES(1)), COLUMNS * (COLUMNS - 1) / 2, COLUMNS * COLUMNS);
}

/* Bin 1 of any row is -n/2 + i(n/2)cot(pi/n). */
static void transform(worker *self, const ga_array *x)
{
    float bin[2];
    ga_array *one = ga_slice(ga_fft(GA_NEW, x, NULL), "%d, 1", pick(self, FEWEST_ROWS));
    require(ga_read(bin, sizeof bin, GA_AUTO, one) == GA_OK);
    require(hypot(bin[0] + COLUMNS / 2.0, bin[1] - COLUMNS / 2.0 / tan(M_PI / COLUMNS)) < 0.05);
}

static void launch(worker *self, const ga_array *x)
{
    world *shared = self->world;
    ga_kernel *own = pick(self, 2) ? describe_kernel(pick(self, shared->descriptions)) : NULL;
    ga_array *y = ga_empty_like(x);
    const int number = pick(self, 1000);
    ga_event *done;
    ga_launch(
        own ? own : shared->kernel,
        GA_LAUNCH_OPTS(.global = GA_INTS(ga_size(x)), .local = GA_INTS(COLUMNS), .done = &done),
        GA_ARGS(y, x, number));
    ga_kernel_free(own);
    ga_queue *other = shared->queues[pick(self, QUEUES)];
    ga_queue_after(other, GA_EVENTS(done));
    ga_event_free(done);
    require_ramp(ga_on_queue(y, other), number, 1);
}

static void transfer(worker *self, const ga_array *x)
{
    ga_queue *q = self->world->queues[pick(self, QUEUES)];
    const size_t bytes = (size_t)ga_size(x) * sizeof(float);
    void *pinned = ga_host_alloc(q, bytes);
    ga_event *read;
    ga_read_async(pinned, bytes, GA_AUTO, x, &read);
    require(ga_event_wait(read) == GA_OK);
    ga_event_free(read);
    ga_array *y = ga_from_host(q, GA_F32, ga_shape(x), pinned);
    ga_host_free(q, pinned);
    require_ramp(ga_on_queue(y, ga_queue_of(x)), 0, 1);
}

/* It does not wait, so the pool gets a buffer that is still in use. */
static void add_to_tally(worker *self, const ga_array *x)
{
    ga_array *tally = ga_on_queue(self->world->tally, ga_queue_of(x));
    ga_add(GA_NEW, x, -1);
    require(ga_add(tally, tally, 1));
    self->world->additions++;
}

static void fail(worker *self, const ga_array *x)
{
    (void)self;
    require(!ga_add(GA_NEW, x, ga_permute(x, GA_ALL_AXES)) && ga_last_status() == GA_ERR_SHAPE);
    ga_clear_error();
}

static void take_step_on(worker *self, ga_queue *q)
{
    static void (*const steps[])(worker *, const ga_array *) = {
        add, evaluate, run_recipe, sum_rows, transform, launch, transfer, add_to_tally, fail,
    };
    const ga_scope scope = ga_scope_begin();
    const int rows = FEWEST_ROWS + pick(self, ROWS - FEWEST_ROWS);
    const ga_array *x = ga_slice(ga_on_queue(self->world->ramp, q), ":%d", rows);
    steps[pick(self, sizeof steps / sizeof *steps)](self, x);
    require(ga_scope_end(scope) == GA_OK);
}

void take_step(worker *self)
{
    take_step_on(self, self->world->queues[pick(self, QUEUES)]);
}

/* ---- Chores ---- */

static void trim(worker *self, ga_queue *q)
{
    (void)self;
    ga_queue_trim(q);
}

static void change_budget(worker *self, ga_queue *q)
{
    require(ga_context_set_budget(ga_queue_context(q), pick(self, 2) << 20) == GA_OK);
}

static void profile(worker *self, ga_queue *q)
{
    if (ga_profile_start(q) == GA_ERR_QUEUE) { /* another worker is at it */
        ga_clear_error();
        return;
    }
    take_step_on(self, q);
    ga_array *x = ga_on_queue(self->world->ramp, q);
    require_ramp(x, 0, 1);
    ga_free(x);
    ga_profile *taken = ga_profile_stop(q);
    require(ga_profile_row_at(taken, 0));
    ga_profile_free(taken);
}

static void visit(worker *self, ga_queue *q)
{
    ga_queue *own = ga_queue_new(ga_queue_context(q), 0, 0);
    take_step_on(self, own);
    ga_queue_free(own);
}

void do_chore(worker *self)
{
    static void (*const chores[])(worker *, ga_queue *) = {trim, change_budget, profile, visit};
    ga_queue *q = self->world->queues[pick(self, QUEUES)];
    chores[pick(self, sizeof chores / sizeof *chores)](self, q);
}

/* ---- The world ---- */

void open_world(world *shared, int descriptions)
{
    ga_set_error_handler(NULL, NULL);
    *shared = (world){.kernel = describe_kernel(0), .descriptions = descriptions};
    ga_context *context = ga_context_open(NULL);
    for (int i = 0; i < QUEUES; i++)
        shared->queues[i] = ga_queue_new(context, 0, GA_QUEUE_TIMED);
    ga_context_free(context);

    float ramp[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        ramp[i] = (float)i;
    shared->ramp = ga_from_host(shared->queues[0], GA_F32, GA_SHAPE(ROWS, COLUMNS), ramp);
    shared->tally = ga_from_host(shared->queues[1], GA_F32, GA_SHAPE(ROWS, COLUMNS), ramp);
    shared->recipe = ga_eval(GA_LAZY, "x -> x * 2 + 1", GA_ARGS(shared->ramp));
    require(ga_last_status() == GA_OK);
}

void close_world(world *shared)
{
    require(shared->additions > 0);
    require_ramp(shared->tally, shared->additions, 1);
    require_ramp(shared->ramp, 0, 1);
    ga_free(shared->tally);
    ga_free(shared->recipe);
    ga_free(shared->ramp);
    ga_kernel_free(shared->kernel);

    ga_queue_trim(shared->queues[0]);
    require(ga_counter(shared->queues[0], GA_COUNT_BYTES_IN_USE) == 0);
    for (int i = 0; i < QUEUES; i++)
        ga_queue_free(shared->queues[i]);
}
