/* The matmul emitter: a sum of products in which each factor is used many times.
 *
 * For example, abs2(sum(w[:, :, :, None] * x[:, None], axis 2)) has a batch axis that both factors
 * move along, rows that only w does, columns that only x does, and the summed axis, its depth. A
 * group computes a tile of rows by columns, from slices of both factors that it keeps at hand. The
 * names are those of kernels/matmul/. */
#include <inttypes.h>

#include "base/error.h"
#include "base/integer.h"
#include "engine/codegen/phase.h"
#include "engine/hardware.h"
#include "kernels/embedded.h"

/* The axes are sorted by these roles: the batch, the depth, one of rows, one of columns, and one
 * that counts the splits of the depth. */
static const ga_role side_roles[] = {GA_ROLE_LOADED, GA_ROLE_STORED};

enum { ROWS, COLUMNS, SIDES };

/* The real terms that are added plainly before their sum is compensated. Each may lose 2^-24 of an
 * f32 sum, so with more of them the error could pass 1e-6. Up to 8 blocks of 8 lose no more. */
enum { PLAIN_TERMS = 16, BLOCK_TERMS = 8 };

typedef struct product {
    const ga_core *core;
    ga_dtype dtype;
    int factors[SIDES]; /* values */
    int64_t extents[SIDES];
    int each[SIDES], lanes[SIDES]; /* a work-item's share of a tile, and the work-items across it */
    int depth;                     /* of a step */
    int64_t steps, split_steps;
} product;

static int side_axis(const ga_stage *stage, int side)
{
    return stage->rank - 3 + side;
}

static int64_t count_tiles(const product *p, int side)
{
    return ga_divide_up(p->extents[side], (int64_t)p->each[side] * p->lanes[side]);
}

static int64_t count_blocks(const ga_stage *stage, const product *p)
{
    return ga_stage_size(stage, GA_ROLE_KEPT) * count_tiles(p, ROWS) * count_tiles(p, COLUMNS);
}

static int count_parts(const product *p)
{
    return ga_dtype_is_complex(p->dtype) ? 2 : 1;
}

/* ---- Recognising a product ---- */

/* The axes along which only this factor moves. */
static ga_stage_axes own_axes(const ga_stage *stage, const product *p, int side)
{
    return ga_value_axes(stage, p->factors[side]) & ~ga_value_axes(stage, p->factors[1 - side]) &
           p->core->outer;
}

static bool find_factors(const ga_stage *stage, const ga_core *core, product *p)
{
    if (core->kind != GA_DO_REDUCE || core->length == 0 ||
        (core->node->reduce.reducer != GA_REDUCER_SUM &&
         core->node->reduce.reducer != GA_REDUCER_MEAN))
        return false;
    const ga_instruction *term = &stage->instructions[ga_core_operand(stage, core, 0)];
    *p = (product){core, (ga_dtype)term->dtype, .factors = {term->operands[0], term->operands[1]}};
    return term->op && term->op->id == GA_OP_MULTIPLY && ga_dtype_bytes(p->dtype) >= 4 &&
           ga_stage_dtype(stage, p->factors[0]) == p->dtype &&
           ga_stage_dtype(stage, p->factors[1]) == p->dtype;
}

static bool reuses_factors(const ga_stage *stage, const product *p)
{
    enum { LEAST_TILE = 32 };
    const ga_stage_axes rows = own_axes(stage, p, ROWS), columns = own_axes(stage, p, COLUMNS);
    return rows && columns && ga_stage_extent(stage, rows | columns) >= LEAST_TILE;
}

bool ga_has_deep_product(const ga_stage *stage)
{
    enum { LEAST_DEPTH = 9 };
    product p;
    for (const ga_core *core = stage->cores; core < stage->cores + stage->core_count; core++)
        if (core->length >= LEAST_DEPTH && find_factors(stage, core, &p) &&
            reuses_factors(stage, &p))
            return true;
    return false;
}

static const char *refuses(const ga_traits *traits, ga_stage *stage)
{
    (void)traits;
    product p;
    if (stage->core_count != 1 || !find_factors(stage, stage->cores, &p))
        return "it is no sum of products";
    const ga_stage_axes kept = ga_stage_long_axes(stage) & ~stage->cores->inputs;
    bool accepts = stage->cores->outer == kept;
    for (int k = 0; k < stage->store_count; k++)
        accepts &= ga_stream_axes(stage, stage->stores[k].stream) == kept;
    return accepts && reuses_factors(stage, &p) ? NULL : "its factors are not used many times";
}

/* The columns run along the output's fastest axis, if either side does. Of a side's axes that do
 * not merge, all but the longest join the batch. */
static void arrange_axes(ga_stage *stage, product *p)
{
    const int out = ga_stage_out(stage);
    if (own_axes(stage, p, ROWS) & GA_BIT(ga_stage_fastest_axis(stage, out, stage->rank)))
        *p = (product){p->core, p->dtype, .factors = {p->factors[COLUMNS], p->factors[ROWS]}};
    ga_stage_set_roles(stage, ~(ga_stage_axes)0, GA_ROLE_KEPT);
    ga_stage_set_roles(stage, stage->cores->inputs, GA_ROLE_REDUCED);
    for (int side = 0; side < SIDES; side++)
        ga_stage_set_roles(stage, own_axes(stage, p, side), side_roles[side]);
    ga_stage_canonicalise_axes(stage, out, 0);

    for (int side = 0; side < SIDES; side++) {
        const ga_stage_axes axes = ga_stage_axes_with(stage, side_roles[side]);
        const int longest = ga_stage_longest_axis(stage, axes);
        ga_stage_set_roles(stage, axes & ~GA_BIT(longest), GA_ROLE_KEPT);
        p->extents[side] = stage->shape[longest];
    }
    ga_stage_canonicalise_axes(stage, out,
                               GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_REDUCED) |
                                   GA_ROLE_BIT(GA_ROLE_CELL));
}

/* ---- Tiles ---- */

/* Fills a group with work-items that each have this square of results. The shorter side is served
 * first, and is cut into equal tiles, so that a skinny product wastes little. The group is small,
 * so that another can run while it waits at a barrier. A shallow product spends much of its time
 * loading and storing, so it takes fewer registers, for more groups. */
static void lay_out_tile(const ga_traits *traits, product *p, int each)
{
    enum { MOST_WIDTH = 256, LEAST_DEEP = 256 };
    const bool is_shallow = p->core->length < LEAST_DEEP;
    const int group = ga_group_size(traits, GA_GROUP_SIZE / 2);
    const int shorter = p->extents[ROWS] < p->extents[COLUMNS] ? ROWS : COLUMNS;
    int room = 1 << (__builtin_ctz((unsigned)group) + 1) / 2;
    for (int turn = 0, side = shorter; turn < SIDES; turn++, side = 1 - side) {
        p->each[side] = (int)ga_lesser(turn && is_shallow ? ga_lesser(each, 4) : each,
                                       ga_pow2_above(p->extents[side]));
        const int64_t needed = ga_divide_up(p->extents[side], p->each[side]);
        const int64_t tiles = ga_divide_up(needed, ga_lesser(room, MOST_WIDTH / p->each[side]));
        p->lanes[side] = (int)ga_divide_up(needed, tiles);
        room = group / p->lanes[side];
    }
}

/* Two slices of each factor, so that one is filled while the other is used. */
static int64_t local_bytes(const product *p)
{
    const int64_t size = ga_dtype_bytes(p->dtype);
    const int64_t widths = p->each[ROWS] * p->lanes[ROWS] + p->each[COLUMNS] * p->lanes[COLUMNS];
    return (widths * size + (int64_t)SIDES * GA_ACCESS_BYTES) * 2 * p->depth;
}

/* A work-item has as many sums as its registers hold, unless that leaves its group or the device
 * short of work-items. */
static void choose_gpu(const ga_traits *traits, const ga_stage *stage, product *p)
{
    enum { LEAST_GROUP = 64, SHALLOW = 8, WANTED_LOCAL_BYTES = 40 << 10 };
    const int64_t room = ga_lesser(ga_sure_local_bytes(traits), WANTED_LOCAL_BYTES);
    for (int each = 32 / (int)ga_dtype_bytes(p->dtype);; each /= 2) {
        lay_out_tile(traits, p, each);
        p->depth = PLAIN_TERMS / count_parts(p);
        if (local_bytes(p) > room || stage->cores->length <= SHALLOW)
            p->depth = SHALLOW;
        const bool is_busy =
            p->lanes[ROWS] * p->lanes[COLUMNS] >= ga_group_size(traits, LEAST_GROUP) &&
            (each <= 4 || count_blocks(stage, p) >= traits->compute_units);
        if (each == 1 || (is_busy && local_bytes(p) <= room))
            break;
    }
    while (p->depth > 1 && local_bytes(p) > room)
        p->depth /= 2;
}

static void choose_cpu(product *p)
{
    enum { TILE_ROWS = 96, ROW_BYTES = 512 };
    p->lanes[ROWS] = p->lanes[COLUMNS] = 1;
    p->each[ROWS] = TILE_ROWS;
    p->each[COLUMNS] = p->depth = ROW_BYTES / (int)ga_dtype_bytes(p->dtype);
}

/* A deep product with few results is split, so that the whole device has work. */
static void choose_splits(const ga_traits *traits, const ga_stage *stage, product *p)
{
    enum { GROUPS_PER_UNIT = 4, LEAST_SPLIT_DEPTH = 512 };
    const int64_t inner = stage->shape[side_axis(stage, ROWS) - 1], blocks = count_blocks(stage, p);
    p->steps = stage->cores->length / inner * ga_divide_up(inner, p->depth);
    const int64_t wanted = blocks < traits->compute_units
                               ? (int64_t)GROUPS_PER_UNIT * traits->compute_units / blocks
                               : 1;
    p->split_steps =
        ga_divide_up(p->steps, ga_clamped(stage->cores->length / LEAST_SPLIT_DEPTH, 1, wanted));
}

/* ---- The launch ---- */

/* The longest run that a GPU can move at once, and that the axis holds a whole number of. */
static int whole_run(const ga_stage *stage, int stream, int axis, int most)
{
    const int run = stream == GA_NONE ? 1 : ga_stage_aligned_run(stage, stream, axis, most);
    return stage->shape[axis] % run == 0 ? run : 1;
}

static void add_factor(ga_kernel_builder *builder, const product *p, int side)
{
    const ga_stage *stage = builder->stage;
    const int own = side_axis(stage, side), deep = side_axis(stage, ROWS) - 1;
    const int walked =
        ga_stage_main_stream(stage, ga_stage_streams_of(stage, GA_NONE, p->factors[side]));
    const bool along_depth = ga_stage_fastest_axis(stage, walked, stage->rank) == deep;
    const int axis = along_depth ? deep : own,
              width = along_depth ? p->depth : p->each[side] * p->lanes[side];
    const int widest = (int)ga_lesser(GA_ACCESS_BYTES / ga_dtype_bytes(p->dtype), width & -width);
    ga_phase load = ga_phase_of(
        p->factors[side],
        ga_builder_is_for_gpu(builder) ? whole_run(stage, walked, axis, widest) : width, axis);
    load.name = side == ROWS ? "load_0" : "load_1";
    load.prefix = "FACTOR";
    ga_builder_phase(builder, &load);
    ga_builder_define(builder, "SIDE", side);
    ga_builder_define(builder, "ALONG_DEPTH", along_depth);
    ga_builder_include_styled(builder, ga_cl_matmul_operand_gpu, ga_cl_matmul_operand_cpu);
}

static void define_product(ga_kernel_builder *builder, const product *p)
{
    const ga_stage *stage = builder->stage;
    const bool is_float = ga_dtype_is_float(p->dtype);
    const ga_dtype number = is_float ? p->dtype : ga_dtype_bytes(p->dtype) == 4 ? GA_U32 : GA_U64;
    ga_builder_define_dtype(builder, "VALUE_DTYPE", p->dtype);
    ga_builder_define_dtype(builder, "NUMBER_DTYPE", number);
    ga_builder_define_dtype(builder, "PART_DTYPE", ga_dtype_part(number));
    ga_builder_define(builder, "COMPLEX", ga_dtype_is_complex(p->dtype));
    const bool is_deep = is_float && count_parts(p) * stage->cores->length > PLAIN_TERMS;
    const bool adds_blocks =
        is_deep && ga_builder_is_for_gpu(builder) && count_parts(p) * p->depth >= BLOCK_TERMS &&
        count_parts(p) * p->steps * p->depth <= (int64_t)BLOCK_TERMS * BLOCK_TERMS;
    ga_builder_define(builder, "COMPENSATES", is_deep && !adds_blocks);
    ga_builder_define(builder, "ADDS_BLOCKS", adds_blocks);
    ga_builder_define(builder, "BLOCK_TERMS", BLOCK_TERMS / count_parts(p));
    ga_builder_define(builder, "PLAIN_TERMS", PLAIN_TERMS);
    ga_builder_define(builder, "KEPT", ga_stage_count_axes(stage, GA_ROLE_KEPT));
    ga_builder_define(builder, "DEPTH", p->depth);
    ga_builder_define(builder, "WHOLE_STEPS",
                      stage->shape[side_axis(stage, ROWS) - 1] % p->depth == 0);
    ga_builder_define(builder, "ITEM_ROWS", p->each[ROWS]);
    ga_builder_define(builder, "ITEM_COLUMNS", p->each[COLUMNS]);
    ga_builder_define(builder, "ROW_LANES", p->lanes[ROWS]);
    ga_builder_define(builder, "COLUMN_LANES", p->lanes[COLUMNS]);
    ga_builder_parameter(builder, "ROW_TILES", count_tiles(p, ROWS));
    ga_builder_parameter(builder, "COLUMN_TILES", count_tiles(p, COLUMNS));
    ga_builder_parameter(builder, "STEPS", p->steps);
    ga_builder_parameter(builder, "SPLIT_STEPS", p->split_steps);
    ga_builder_parameter(builder, "STEPS_PER_LINE",
                         ga_divide_up(stage->shape[side_axis(stage, ROWS) - 1], p->depth));
    ga_builder_specialise_strides(builder, side_axis(stage, ROWS) - 1, side_axis(stage, COLUMNS));
}

/* Left alone, NVIDIA's compiler gives 4 x 4 sums of c64 so many registers that only three groups
 * fit a multiprocessor, which costs a tenth of the speed. Larger shares would spill. */
static int register_cap(const ga_traits *traits, const product *p)
{
    return traits->is_nvidia && p->dtype == GA_C64 ? 128 : 0;
}

static ga_status add_launch(ga_planner *planner, const ga_stage *stage, const product *p)
{
    ga_kernel_builder builder;
    GA_TRY(ga_builder_begin(&builder, planner, stage, "matmul"));
    define_product(&builder, p);
    builder.max_registers = register_cap(planner->traits, p);
    ga_builder_include(&builder, ga_cl_matmul_matmul);
    for (int side = 0; side < SIDES; side++)
        add_factor(&builder, p, side);
    const int64_t widest =
        ga_builder_is_for_gpu(&builder) ? GA_ACCESS_BYTES / ga_dtype_bytes(p->dtype) : INT32_MAX;
    const int run = (int)ga_lesser(p->each[COLUMNS], widest);
    ga_builder_define(&builder, "RAGGED", p->extents[COLUMNS] % run != 0);
    ga_builder_store(&builder, &stage->cores->value, 1, run, side_axis(stage, COLUMNS));
    ga_builder_include_styled(&builder, ga_cl_matmul_matmul_gpu, ga_cl_matmul_matmul_cpu);

    const int64_t splits = stage->shape[stage->rank - 1],
                  batch = ga_stage_size(stage, GA_ROLE_KEPT);
    return ga_builder_finish(
        &builder, count_blocks(stage, p) * splits, p->lanes[ROWS] * p->lanes[COLUMNS],
        "%" PRId64 " matrix product%s of %" PRId64 " x %" PRId64 " by %" PRId64 " x %" PRId64 "%s",
        batch, batch == 1 ? "" : "s", p->extents[ROWS], stage->cores->length, stage->cores->length,
        p->extents[COLUMNS], splits > 1 ? ", in splits" : "");
}

/* The splits write their sums, and the reduce emitter adds those and does the work that follows. */
static ga_status plan_splits(ga_planner *planner, ga_stage *stage, const product *p)
{
    ga_core *core = stage->cores;
    const int split_axis = stage->rank - 1;
    const int64_t results =
        ga_stage_size(stage, GA_ROLE_KEPT) * p->extents[ROWS] * p->extents[COLUMNS];
    ga_memory memory;
    GA_TRY(ga_plan_add_temporary(planner->plan, results * stage->shape[split_axis],
                                 ga_dtype_bytes(p->dtype), "the partial results of a split product",
                                 &memory));
    const int partials = ga_stage_add_stream(stage, memory, p->dtype);
    ga_stage_pack(stage, partials,
                  GA_ROLE_BIT(GA_ROLE_KEPT) | GA_ROLE_BIT(GA_ROLE_LOADED) |
                      GA_ROLE_BIT(GA_ROLE_STORED),
                  GA_NONE, GA_NONE);
    stage->streams[partials].strides[split_axis] = results;

    const ga_store first = stage->stores[0];
    const int store_count = stage->store_count;
    stage->stores[0] = (ga_store){partials, .value = core->value};
    stage->store_count = 1;
    GA_TRY(add_launch(planner, stage, p));
    stage->stores[0] = first;
    stage->store_count = store_count;

    for (int axis = 0; axis < stage->rank; axis++)
        stage->shape[axis] = stage->roles[axis] == GA_ROLE_REDUCED ? 1 : stage->shape[axis];
    core->inputs = GA_BIT(split_axis);
    ga_core_read_from(stage, core, partials);
    ga_stage_keep_streams(stage, ga_stage_store_streams(stage) | GA_BIT(partials));
    return ga_reduce_emitter.plan(planner, stage);
}

static ga_status plan(ga_planner *planner, ga_stage *stage)
{
    product p = {.core = stage->cores};
    find_factors(stage, stage->cores, &p);
    arrange_axes(stage, &p);
    if (planner->traits->style == GA_STYLE_GPU)
        choose_gpu(planner->traits, stage, &p);
    else
        choose_cpu(&p);
    choose_splits(planner->traits, stage, &p);
    stage->shape[stage->rank - 1] = ga_divide_up(p.steps, p.split_steps);
    return (p.steps > p.split_steps ? plan_splits(planner, stage, &p)
                                    : add_launch(planner, stage, &p));
}

const ga_emitter ga_matmul_emitter = {refuses, plan};
