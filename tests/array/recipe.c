#include "array/fixture.h"

ARRAY_SUITE(fusion);

static int64_t counter(ga_counter_id id)
{
    return ga_counter(queue, id);
}

/* (x[:, 1:] - x[:, :-1])[::-1] * weights + 1, which is weights + 1 in each row of a count. */
static ga_array *chain(const ga_array *x, const ga_array *weights)
{
    const ga_array *slope = ga_subtract(GA_LAZY, ga_slice(x, ":, 1:"), ga_slice(x, ":, :-1"));
    return ga_add(GA_LAZY, ga_multiply(GA_LAZY, ga_flip(slope, GA_AXES(0)), weights), 1);
}

Test(fusion, makes_a_chain_one_launch_and_adds_none_to_a_reduction)
{
    FOR_EACH_STYLE (q) {
        const ga_array *x = counted(q, GA_F32, GA_SHAPE(2, 4));
        ga_array *out = ga_empty(q, GA_F32, GA_SHAPE(2, 3));
        ga_array *sums = ga_empty(q, GA_F32, GA_SHAPE(2));
        const ga_array *recipe = chain(x, vector_of(q, GA_F32, 1, 2, 3));
        ga_queue_trim(q); /* so that a temporary would count as an allocation */
        const int64_t allocations = counter(GA_COUNT_ALLOCATIONS);
        new_launches();

        ga_copy(out, recipe);
        cr_assert_eq(new_launches(), 1);
        ga_sum(sums, recipe, GA_AXES(1));
        cr_assert_eq(new_launches(), 1);
        cr_assert_eq(counter(GA_COUNT_ALLOCATIONS), allocations);
        assert_array(out, "f32 (2, 3)", 2, 3, 4, 2, 3, 4);
        assert_array(sums, "f32 (2,)", 9, 9);
    }
}

Test(fusion, does_not_expand_a_node_that_is_used_twice)
{
    const ga_array *y = vector_of(queue, GA_F32, 1, -3);
    for (int i = 0; i < 50; i++)
        y = ga_add(GA_LAZY, y, y);
    assert_array(y, "f32 (2,)", 0x1p50, -3 * 0x1p50);
    cr_assert_eq(new_launches(), 1);
}

Test(fusion, refuses_a_recipe_past_its_limit_when_it_is_made)
{
    const ga_array *y = vector_of(queue, GA_F32, 1);
    const ga_array *shared = y;
    for (int i = 0; i < GA_MAX_RECIPE_NODES; i++) {
        y = ga_add(GA_LAZY, y, 1);
        shared = ga_add(GA_LAZY, shared, i % 512 ? ga_operand_int(1) : ga_operand_array(shared));
    }
    cr_assert(y && shared, "%s", ga_last_error());
    assert_refused(ga_add(GA_LAZY, y, 1), GA_ERR_LIMIT, "4096");
    assert_refused(ga_add(GA_LAZY, shared, shared), GA_ERR_LIMIT, "4096");
}

Test(fusion, reruns_a_recipe_on_its_inputs_as_they_are_now_at_no_new_cost)
{
    ga_array *x = counted(queue, GA_F32, GA_SHAPE(3));
    const ga_array *centred = ga_subtract(GA_LAZY, x, ga_mean(GA_LAZY, x, GA_ALL_AXES));
    ga_array *out = ga_copy(GA_NEW, centred);
    assert_array(out, "f32 (3,)", -1, 0, 1);

    const int64_t builds = counter(GA_COUNT_BUILDS) + counter(GA_COUNT_DISK_HITS);
    const int64_t allocations = counter(GA_COUNT_ALLOCATIONS);
    assert_ok(ga_write(x, (float[]){3, 3, 9}, 3 * sizeof(float), GA_F32));
    assert_array(ga_copy(out, centred), "f32 (3,)", -2, -2, 4);
    cr_assert_eq(counter(GA_COUNT_BUILDS) + counter(GA_COUNT_DISK_HITS), builds);
    cr_assert_eq(counter(GA_COUNT_ALLOCATIONS), allocations);
}

Test(fusion, can_be_explained_and_prepared_without_running)
{
    const ga_array *recipe =
        chain(counted(queue, GA_F32, GA_SHAPE(2, 4)), vector_of(queue, GA_F32, 1, 2, 3));
    char plan[1024], head[4];
    const int64_t length = ga_explain(plan, sizeof plan, GA_NEW, recipe);
    cr_assert(length > 4 && strchr(plan, '\n') == plan + length - 1, "%s", plan);
    cr_assert_eq(ga_explain(NULL, 0, GA_NEW, recipe), length);
    cr_assert_eq(ga_explain(head, sizeof head, GA_NEW, recipe), length);
    cr_assert(strlen(head) == 3 && strncmp(head, plan, 3) == 0);
    cr_assert_eq(counter(GA_COUNT_CACHED_KERNELS), 0);

    assert_ok(ga_prepare(GA_NEW, recipe));
    cr_assert_eq(counter(GA_COUNT_CACHED_KERNELS), 1);
    cr_assert_eq(new_launches(), 0);
    assert_array(ga_copy(GA_NEW, recipe), "f32 (2, 3)", 2, 3, 4, 2, 3, 4);
    cr_assert_eq(counter(GA_COUNT_CACHED_KERNELS), 1);

    ga_prepare(GA_LAZY, recipe);
    assert_failed(GA_ERR_ARGUMENT, "an array or GA_NEW, not GA_LAZY");
    cr_assert_eq(ga_explain(plan, sizeof plan, ga_empty(queue, GA_F32, GA_SHAPE(3)), recipe), -1);
    assert_failed(GA_ERR_SHAPE, "ga_explain");
}
