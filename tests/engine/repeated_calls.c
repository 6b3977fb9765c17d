#include <malloc.h>

#include "support/support.h"

/* The linker's --wrap sends here the calls of this program, and not those of the driver. */
static _Thread_local int allocations;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size)
{
    allocations++;
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    allocations++;
    return __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    allocations++;
    return __real_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

Test(repeated_calls, allocate_nothing_but_their_handle_and_build_nothing)
{
    ga_queue *q = open_queue();
    const ga_scope scope = ga_scope_begin();
    ga_array *x = ga_zeros(q, GA_F32, GA_SHAPE(1 << 20)), *total = ga_empty(q, GA_F32, GA_SHAPE_0D);
    const ga_array *recipe = ga_add(GA_LAZY, x, 1);

    for (int pass = 0; pass < 4; pass++) {
        const int64_t buffers = ga_counter(q, GA_COUNT_ALLOCATIONS);
        const int64_t kernels = ga_counter(q, GA_COUNT_CACHED_KERNELS);
        allocations = 0;
        ga_add(x, x, pass);
        ga_copy(x, recipe);
        ga_sum(total, x, GA_ALL_AXES);
        const int without_handle = allocations;
        ga_free(ga_add(GA_NEW, x, pass));
        const int with_handle = allocations;
        assert_ok(ga_queue_finish(q));

        if (pass == 0) {
            cr_assert_gt(without_handle, 0);
            continue;
        }
        cr_expect_eq(without_handle, 0, "%d", without_handle);
        cr_expect_leq(with_handle, 1, "%d", with_handle);
        cr_expect_eq(ga_counter(q, GA_COUNT_ALLOCATIONS), buffers);
        cr_expect_eq(ga_counter(q, GA_COUNT_CACHED_KERNELS), kernels);
    }
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

/* Walking the graph to count its nodes would allocate, and take quadratic time in all. */
Test(repeated_calls, grow_a_recipe_of_shared_nodes_at_a_constant_cost_each)
{
    ga_queue *q = open_queue();
    const ga_scope scope = ga_scope_begin();
    ga_array *before = ga_empty(q, GA_F32, GA_SHAPE(2)), *last = before;
    allocations = 0;
    for (int count = 0; count < GA_MAX_RECIPE_NODES; count++) {
        ga_array *next = ga_add(GA_LAZY, before, last);
        before = last;
        last = next;
    }
    cr_expect_leq(allocations, 2 * GA_MAX_RECIPE_NODES, "%d", allocations);
    assert_ok(ga_scope_end(scope));
    ga_queue_free(q);
}

static size_t heap_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

Test(repeated_calls, with_a_large_new_plan_each_hold_bounded_memory)
{
    enum { ROWS = 4096, PASSES = 16 }; /* each plan takes about 10 MiB */
    static ga_operand rows[ROWS];
    ga_queue *q = open_queue();
    ga_array *table = ga_empty(q, GA_F32, GA_SHAPE(ROWS, 16));
    size_t after_first = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        const ga_scope scope = ga_scope_begin();
        for (int k = 0; k < ROWS; k++)
            rows[k] = GA_OPERAND(ga_slice(table, "%d", (int)random_below(ROWS)));
        ga_stack(GA_NEW, (ga_args){rows, ROWS}, 0);
        assert_ok(ga_scope_end(scope));
        assert_ok(ga_queue_finish(q));
        after_first = pass ? after_first : heap_in_use();
    }
    cr_assert_lt(heap_in_use(), after_first + (80 << 20));
    ga_free(table);
    ga_queue_free(q);
}
