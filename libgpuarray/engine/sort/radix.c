/* A radix sort of long lines, from the lowest byte of the keys to the highest. The names are those
 * of kernels/sort/.
 *
 * For example, f32 goes from the input to a temporary, to the output, to the temporary and to the
 * output again. A long line is cut into splits, and each pass then has two launches: one counts
 * every split's digits, and the other moves the items. So no group waits for another. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/sort/sort.h"
#include "kernels/embedded.h"

enum { DIGITS = 256, DIGIT_BITS = 8, HALF_KEY_PASSES = 4 };

typedef struct radix {
    ga_dtype item; /* as wide as an item */
    int passes, group, items;
    int64_t lines, splits, split_length;
    int buffers[2]; /* the streams that the even passes write, and the odd ones */
    int counts;     /* a stream, or GA_NONE if lines are not split */
} radix;

/* Items are odd in number, so that neighbouring work-items' runs start in different banks. */
static void choose_tile(const ga_traits *traits, radix *r)
{
    enum { MOST_ITEMS = 15, TABLE_BYTES = 8 * DIGITS + 128, COUNTER_BYTES = 40 };
    const int64_t room = ga_sure_local_bytes(traits) - TABLE_BYTES, size = ga_dtype_bytes(r->item);
    r->group = ga_group_size(traits, (int)ga_lesser(GA_GROUP_SIZE, room / (COUNTER_BYTES + size)));
    r->items = (int)(ga_clamped((room / r->group - COUNTER_BYTES) / size, 1, MOST_ITEMS) - 1) | 1;
}

/* Each split adds up the counts of all the others, so there must not be too many. */
static void choose_splits(const ga_traits *traits, int64_t length, radix *r)
{
    enum { GROUPS_PER_UNIT = 4, MOST_SPLITS = 1024, LEAST_SPLIT_BYTES = 64 << 10 };
    const int64_t wanted =
        ga_clamped((int64_t)GROUPS_PER_UNIT * traits->compute_units / r->lines, 1, MOST_SPLITS);
    const int64_t splits =
        ga_clamped(length * ga_dtype_bytes(r->item) / LEAST_SPLIT_BYTES, 1, wanted);
    r->split_length = ga_round_up(ga_divide_up(length, splits), (int64_t)r->group * r->items);
    r->splits = ga_divide_up(length, r->split_length);
}

/* The output holds the items between passes if it has room, and nothing else is read from there. */
static ga_status add_buffers(ga_plan *plan, ga_stage *stage, radix *r)
{
    static const char why[] = "a radix sort moves its items to and fro";
    const ga_core *core = stage->cores;
    GA_TRY(ga_plan_add_lines(plan, stage, r->item, core->length, why, &r->buffers[0]));
    r->buffers[1] = ga_stage_out(stage);
    const bool out_has_room = stage->stores[0].value == core->value && stage->store_count == 1 &&
                              stage->shape[stage->rank - 1] == core->length;
    if (r->passes > 2 && !out_has_room)
        GA_TRY(ga_plan_add_lines(plan, stage, r->item, core->length, why, &r->buffers[1]));
    if (r->splits == 1)
        return GA_OK;
    return ga_plan_add_lines(plan, stage, GA_U32, r->splits * DIGITS,
                             "the counts of a radix sort's digits", &r->counts);
}

/* An index leaves room for only half of a 64-bit key, so that is sorted by one half and then the
 * other. */
static ga_status add_launch(ga_planner *planner, ga_stage *stage, const radix *r, int pass,
                            bool counts)
{
    const ga_core *core = stage->cores;
    const bool has_halves = core->node->sort.gives_indices && r->passes > HALF_KEY_PASSES;
    const bool loads = pass == 0, stores = !counts && pass == r->passes - 1;
    const bool reloads = !counts && has_halves && pass == HALF_KEY_PASSES - 1;
    const int store_count = stage->store_count;
    stage->store_count = stores ? store_count : 0;

    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, counts ? "count_digits" : "radix_sort"));
    ga_builder_define(&builder, "COUNTING", counts);
    ga_builder_define(&builder, "RELOADS", reloads);
    ga_builder_define(&builder, "ITEMS", r->items);
    ga_builder_reads(&builder, "SOURCE_STREAM", loads ? GA_NONE : r->buffers[(pass + 1) % 2]);
    ga_builder_writes(&builder, "TARGET_STREAM", counts || stores ? GA_NONE : r->buffers[pass % 2]);
    (counts ? ga_builder_writes : ga_builder_reads)(&builder, "COUNTS_STREAM", r->counts);
    ga_builder_parameter(&builder, "SHIFT",
                         (int64_t)DIGIT_BITS * (has_halves ? pass % HALF_KEY_PASSES : pass));
    ga_builder_parameter(&builder, "SPLITS", r->splits);
    ga_builder_parameter(&builder, "SPLIT_LENGTH", r->split_length);
    ga_builder_parameter(&builder, "ITEM_COUNT",
                         r->lines * core->length); /* only for the index width */
    if (!counts && planner->traits->is_nvidia)
        builder.max_registers = GA_GROUP_REGISTERS / (2 * GA_GROUP_SIZE); /* two groups then fit */
    builder.repeats_load = loads || reloads;
    if (builder.repeats_load)
        ga_builder_load(&builder, ga_phase_of(ga_core_operand(stage, core, 0), 1, 0));
    if (stores)
        ga_builder_store(&builder, &core->value, 1, 1, 0);
    ga_builder_sort(&builder);
    ga_builder_include(&builder, ga_cl_sort_radix);
    ga_builder_include_styled(&builder, ga_cl_sort_radix_gpu, ga_cl_sort_radix_cpu);
    stage->store_count = store_count;
    return ga_builder_finish(&builder, r->lines * r->splits, r->group,
                             "radix %s of %" PRId64 " lines of %" PRId64 ", %s byte %d",
                             ga_sort_name(stage), r->lines, core->length,
                             counts ? "counting" : "by", pass);
}

/* There are at least two passes, so that all of a line is read before any of it is written. */
ga_status ga_plan_radix(ga_planner *planner, ga_stage *stage)
{
    const ga_node *node = stage->cores->node;
    const ga_dtype dtype = node->inputs->dtype;
    radix r = {
        .item = node->sort.gives_indices ? GA_I64 : dtype,
        .passes = (int)ga_larger(ga_dtype_bytes(dtype == GA_F16 ? GA_F32 : dtype), 2),
        .group = 1,
        .items = 1,
        .lines = ga_stage_size(stage, GA_ROLE_KEPT),
        .counts = GA_NONE,
    };
    if (planner->traits->style == GA_STYLE_GPU)
        choose_tile(planner->traits, &r);
    choose_splits(planner->traits, stage->cores->length, &r);
    GA_TRY(add_buffers(planner->plan, stage, &r));
    for (int pass = 0; pass < r.passes; pass++) {
        if (r.splits > 1)
            GA_TRY(add_launch(planner, stage, &r, pass, true));
        GA_TRY(add_launch(planner, stage, &r, pass, false));
    }
    return GA_OK;
}
