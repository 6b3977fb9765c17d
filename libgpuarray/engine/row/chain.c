/* Finds the consecutive sweeps that can share a launch.
 *
 * For example, 2048 planes of 256 x 256 take a sweep along the rows and one down the columns. Both
 * have the planes as their slowest axis, and each plane of the output lies apart from the others.
 * So a block is a plane, and the second sweep follows the first by 16 of them, which the cache
 * still holds. A small job is a single block, and saves a launch. */
#include "engine/row/chain.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/hardware.h"
#include "runtime/queue/allocate.h"

/* Measured on an H200. The lag must exceed what the running groups hold, or they only wait. */
enum {
    LAG_BYTES_PER_UNIT = 64 << 10,
    LEAST_BLOCK_BYTES = 128 << 10,
    MOST_BLOCK_BYTES = 9 << 18,
    MOST_CHAINED_FFTS = 4, /* which bounds the build's time */
    MOST_BLOCKS = GA_SIGNALS - GA_GPU_LINE_BYTES / 4,
};

typedef struct ga_deferred_sweep {
    ga_row_program program;
    ga_sweep sweep;
    ga_stage stage;
} ga_deferred_sweep;

ga_status ga_add_rows(ga_planner *planner, ga_row_program *program)
{
    if (!planner->traits->groups_wait || program->transform_count == 0 || program->stacks_rows ||
        program->fold.cores)
        return ga_emit_rows(planner, &(ga_chain){1, .programs = {program}});

    ga_step *step = ga_plan_add_step(planner->plan);
    ga_deferred_sweep *kept = step ? step->sweep = ga_reallocate(NULL, 1, sizeof *kept) : NULL;
    if (!kept)
        return GA_ERR_MEMORY;
    kept->program = *program;
    kept->program.stage = &kept->stage;
    ga_stage_copy(&kept->stage, program->stage);
    if (program->sweep) {
        kept->sweep = *program->sweep;
        kept->program.sweep = &kept->sweep;
    }
    return GA_OK;
}

int64_t ga_count_groups(const ga_chain *chain)
{
    if (chain->count == 1)
        return chain->programs[0]->groups;
    int64_t tiles = 0;
    for (int k = 0; k < chain->count; k++)
        tiles += ga_count_tiles(chain, k);
    return tiles * (chain->blocks + (chain->count - 1) * chain->lag);
}

/* ---- What the parts share ---- */

/* The bytes that a stream touches in the first block, and how far on it is in the next. */
typedef struct footprint {
    ga_memory memory;
    bool is_written, is_gathered;
    int part;
    int64_t low, high, step;
} footprint;

typedef struct footprints {
    int count;
    footprint of[GA_MAX_STREAMS];
} footprints;

/* A stream of the user's moves along both the elements and their digits, of which only one counts.
 */
static footprint footprint_of(const ga_row_program *program, int index, int64_t blocks)
{
    const ga_stage *stage = program->stage;
    const ga_stream *stream = &stage->streams[index];
    const bool has_elements =
        ga_stream_axes(stage, index) & ga_stage_axes_with(stage, GA_ROLE_ELEMENT);
    const ga_stage_axes digits = has_elements
                                     ? ga_stream_axes(stage, program->sweep->element_stream) &
                                           ~ga_stage_axes_with(stage, GA_ROLE_ELEMENT)
                                     : 0;

    const int64_t size = ga_dtype_bytes(stream->dtype), slowest = stage->shape[0] / blocks;
    footprint found = {stream->memory,
                       stream->is_written,
                       stream->gathered || (blocks > 1 && digits & 1),
                       .low = stream->offset * size,
                       .high = (stream->offset + 1) * size,
                       .step = stream->strides[0] * slowest * size};
    for (int axis = 0; axis < stage->rank; axis++) {
        const int64_t reach = stream->strides[axis] * ((axis ? stage->shape[axis] : slowest) - 1);
        if (!(digits & GA_BIT(axis)))
            *(reach < 0 ? &found.low : &found.high) += reach * size;
    }
    return found;
}

static void list_footprints(const ga_chain *chain, int64_t blocks, footprints *all)
{
    all->count = 0;
    for (int part = 0; part < chain->count; part++) {
        const ga_row_program *program = chain->programs[part];
        for (int k = 0; k < program->stage->stream_count; k++) {
            if (!(ga_used_streams(program) & GA_BIT(k)) ||
                program->stage->streams[k].memory.kind == GA_MEMORY_NONE)
                continue;
            all->of[all->count] = footprint_of(program, k, blocks);
            all->of[all->count++].part = part;
        }
    }
}

/* The bytes of a block that a part takes from the one before it, or 0 if some part takes none. */
static int64_t passed_bytes(const footprints *all, int parts)
{
    int64_t most = 0;
    uint64_t following = GA_BIT(0);
    for (const footprint *read = all->of; read < all->of + all->count; read++) {
        for (const footprint *written = all->of; written < read; written++) {
            if (written->is_written && written->part + 1 == read->part &&
                ga_memory_equal(written->memory, read->memory)) {
                most = ga_larger(most, written->high - written->low);
                following |= GA_BIT(read->part);
            }
        }
    }
    return following == GA_BIT(parts) - 1 ? most : 0;
}

static int64_t largest_bytes(const footprints *all)
{
    int64_t most = 0;
    for (const footprint *each = all->of; each < all->of + all->count; each++)
        most = ga_larger(most, each->high - each->low);
    return most;
}

/* Whether neither touches in one block what the other does in another. */
static bool keep_to_blocks(const footprint *a, const footprint *b, int64_t blocks)
{
    if (a->is_gathered || b->is_gathered)
        return false;
    const int64_t further[] = {a->step * (blocks - 1), b->step * (blocks - 1)};
    const bool are_apart =
        a->high + ga_larger(further[0], 0) <= b->low + ga_lesser(further[1], 0) ||
        b->high + ga_larger(further[1], 0) <= a->low + ga_lesser(further[0], 0);
    return are_apart ||
           (a->step == b->step &&
            ga_larger(a->high, b->high) - ga_lesser(a->low, b->low) <= ga_magnitude(a->step));
}

static bool are_blocks_apart(const footprints *all, int64_t blocks)
{
    for (const footprint *a = all->of; a < all->of + all->count && blocks > 1; a++)
        for (const footprint *b = all->of; b < a; b++)
            if (a->part != b->part && (a->is_written || b->is_written) &&
                ga_memory_equal(a->memory, b->memory) && !keep_to_blocks(a, b, blocks))
                return false;
    return true;
}

/* ---- Blocks ---- */

/* Each part's slowest axis is cut into the most blocks that are large enough. */
static bool choose_blocks(ga_chain *chain, int64_t lag_bytes, footprints *all)
{
    list_footprints(chain, 1, all);
    const int64_t bytes = passed_bytes(all, chain->count);
    if (bytes == 0)
        return false;
    int64_t units = 0;
    for (int k = 0; k < chain->count; k++)
        units = ga_greatest_common_divisor(units, chain->programs[k]->stage->shape[0]);

    int64_t blocks = 1;
    if (largest_bytes(all) > lag_bytes) {
        blocks = ga_lesser(bytes / LEAST_BLOCK_BYTES, ga_lesser(units, MOST_BLOCKS));
        while (blocks > 1 && units % blocks)
            blocks--;
        if (blocks <= 1 || bytes / blocks > MOST_BLOCK_BYTES)
            return false;
        chain->lag =
            ga_divide_up(lag_bytes / ga_larger(chain->count - 1, 1), ga_larger(bytes / blocks, 1));
        list_footprints(chain, blocks, all);
    }
    chain->blocks = blocks;
    for (int k = 0; k < chain->count; k++)
        chain->block_rows[k] =
            ga_stage_size(chain->programs[k]->stage, GA_ROLE_KEPT) / chain->blocks;
    return are_blocks_apart(all, chain->blocks);
}

static bool uses_memory(const ga_step *step, ga_memory memory)
{
    const ga_stage *stage = step->sweep ? &step->sweep->stage : NULL;
    for (int k = 0; k < (stage ? stage->stream_count : step->stream_count); k++)
        if (ga_memory_equal(stage ? stage->streams[k].memory : step->memories[k], memory) &&
            (!stage || ga_used_streams(&step->sweep->program) & GA_BIT(k)))
            return true;
    return false;
}

/* A temporary that the first part writes, and that no other step uses, need only hold the blocks
 * that are under way. Those are written over while they are still in the cache. */
static void choose_ring(ga_chain *chain, const footprints *all, const ga_plan *plan, int first_step)
{
    const footprint *written = all->of;
    while (
        written < all->of + all->count &&
        !(written->is_written && written->memory.kind == GA_MEMORY_TEMPORARY && written->part == 0))
        written++;
    const int64_t blocks = (chain->count - 1) * chain->lag + chain->lag / 2 + 1;
    bool fits = written < all->of + all->count && blocks < chain->blocks;
    for (const footprint *other = all->of; other < all->of + all->count && fits; other++)
        fits = !ga_memory_equal(other->memory, written->memory) ||
               (other->step == written->step && other->low >= 0 && other->high <= other->step);
    for (int k = 0; k < plan->step_count && fits; k++)
        fits = (k >= first_step && k < first_step + chain->count) ||
               !uses_memory(&plan->steps[k], written->memory);

    chain->has_ring = fits;
    chain->ring = fits ? written->memory : (ga_memory){GA_MEMORY_TEMPORARY, GA_NONE};
    chain->ring_blocks = fits ? blocks : chain->blocks;
    chain->ring_block_bytes = fits ? written->step : 0;
}

/* ---- One kernel ---- */

/* Whether the parts' arguments fit, by generous estimates, and their transforms do. */
static bool fit_one_kernel(const ga_traits *traits, const ga_chain *chain)
{
    int64_t streams = 2, scalars = 0, rank = 0, parameters = 5, ffts = 0;
    bool agree = true;
    for (int k = 0; k < chain->count; k++) {
        const ga_row_program *program = chain->programs[k];
        streams += program->stage->stream_count + program->transform_count;
        scalars += program->stage->scalar_count;
        rank = ga_larger(rank, program->stage->rank);
        parameters += 4 + ga_stage_count_cores(program->stage, GA_DO_SHUFFLE);
        const int own = ga_stage_count_cores(program->stage, GA_DO_FFT);
        ffts += own + (program->transforms->has_pairs || ga_rows_together(program) > 1);
        agree &= program->complex_dtype == chain->programs[0]->complex_dtype;
        const bool is_light_meeting =
            k == 1 && chain->count == 3 && ga_is_pow2(program->transforms->passes.size);
        agree &= own == 1 || program->is_plane || is_light_meeting;
    }
    parameters += chain->count * rank;
    const int64_t bytes = 8 * (streams * (2 + rank) + 2 * (scalars + rank + parameters + 1));
    return agree && ffts <= MOST_CHAINED_FFTS && streams <= GA_MAX_STREAMS &&
           scalars <= GA_MAX_SCALARS && parameters <= GA_MAX_PARAMETERS &&
           bytes <= ga_lesser(traits->max_parameter_bytes, GA_MAX_ARGUMENT_BYTES);
}

static bool set_group(const ga_chain *chain, int group)
{
    bool fits = true;
    for (int k = 0; k < chain->count && fits; k++) {
        chain->programs[k]->set_group = group;
        fits = !ga_choose_geometry(chain->programs[k]);
    }
    return fits;
}

/* What a part would be by itself. */
typedef struct own_choice {
    int group, items;
    double time;
} own_choice;

/* By how much the parts are estimated to be slower in one size of group than in their own. A part
 * that has no estimate must keep its passes. */
static double loss_in_group(const ga_chain *chain, const own_choice *own, int group)
{
    double loss = set_group(chain, group) ? 0 : INFINITY;
    for (int k = 0; k < chain->count; k++) {
        const ga_row_program *program = chain->programs[k];
        if (program->alone.rows && own[k].time > 0)
            loss += program->alone.time - own[k].time;
        else if (!ga_is_pow2(program->transforms->passes.size) && program->items != own[k].items)
            loss = INFINITY;
    }
    return loss;
}

/* All the parts take one of their groups, the largest of those that lose least, or else go back to
 * their own. A job with too few groups for the device ends sooner in smaller ones. */
static bool share_group(const ga_chain *chain)
{
    const double most_loss = 0.12; /* a chain saves about a tenth of two sweeps' time */
    own_choice own[GA_MAX_PARTS];
    int64_t items = 0;
    for (int k = 0; k < chain->count; k++) {
        const ga_row_program *program = chain->programs[k];
        own[k] = (own_choice){program->group, program->items, program->alone.time};
        items += program->group * program->groups;
    }

    int group = 0;
    double least = INFINITY;
    for (int k = 0; k < chain->count; k++) {
        const double loss = loss_in_group(chain, own, own[k].group);
        if (loss < least || (loss == least && own[k].group > group)) {
            least = loss;
            group = own[k].group;
        }
    }
    const bool is_small = items < (int64_t)group * chain->programs[0]->traits->compute_units;
    if (is_small && group % (4 * GA_WARP) == 0 && set_group(chain, group / 2))
        return true;
    if ((is_small || least <= most_loss) && set_group(chain, group))
        return true;
    set_group(chain, 0);
    return false;
}

static void share_rank(const ga_chain *chain)
{
    for (int k = 0; k < chain->count; k++)
        for (int other = 0; other < chain->count; other++)
            while (chain->programs[k]->stage->rank < chain->programs[other]->stage->rank)
                ga_stage_add_axis(chain->programs[k]->stage, 1, GA_ROLE_CELL);
}

static bool try_chain(const ga_planner *planner, int first_step, ga_chain *chain)
{
    const ga_plan *plan = planner->plan;
    for (int k = 0; k < chain->count; k++) {
        if (first_step + k == plan->step_count || !plan->steps[first_step + k].sweep)
            return false;
        chain->programs[k] = &plan->steps[first_step + k].sweep->program;
    }
    if (chain->count == 1)
        return true;

    footprints all;
    const int64_t lag_bytes = (int64_t)LAG_BYTES_PER_UNIT * planner->traits->compute_units;
    if (!fit_one_kernel(planner->traits, chain) || !choose_blocks(chain, lag_bytes, &all) ||
        !share_group(chain))
        return false;
    share_rank(chain);
    choose_ring(chain, &all, plan, first_step);
    return true;
}

/* The new step is the plan's last, until it takes the place of the chain's. */
static ga_status replace_steps(const ga_planner *planner, int first_step, const ga_chain *chain)
{
    ga_plan *plan = planner->plan;
    if (chain->has_ring)
        plan->temporaries[chain->ring.index].bytes = chain->ring_blocks * chain->ring_block_bytes;
    GA_TRY(ga_emit_rows(planner, chain));

    ga_step *steps = plan->steps + first_step;
    for (int k = 0; k < chain->count; k++)
        free(steps[k].sweep);
    steps[0] = plan->steps[plan->step_count - 1];
    plan->step_count -= chain->count;
    memmove(steps + 1, steps + chain->count,
            (size_t)(plan->step_count - first_step - 1) * sizeof *steps);
    return GA_OK;
}

ga_status ga_chain_sweeps(const ga_planner *planner)
{
    for (int step = 0; step < planner->plan->step_count; step++) {
        for (int count = GA_MAX_PARTS; count > 0; count--) {
            ga_chain chain = {.count = count};
            if (try_chain(planner, step, &chain))
                GA_TRY(replace_steps(planner, step, &chain));
        }
    }
    return GA_OK;
}
