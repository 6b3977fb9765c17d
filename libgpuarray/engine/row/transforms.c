/* The choices that come before a row program's statements: the passes of its transforms, and on a
 * GPU the work-items of a row. */
#include "base/integer.h"
#include "engine/hardware.h"
#include "engine/row/program.h"

enum {
    MOST_FFTS = 8,   /* in one kernel, as each adds about half a second to its build */
    ITEM_BYTES = 64, /* of one array in a work-item, where no transform decides */
    PLANE_ITEM_POINTS = 16,
};

static const char too_long[] = "its rows do not fit a work-group";

int ga_find_transform(const ga_row_program *program, const ga_core *fft)
{
    int index = 0;
    while (index < program->transform_count &&
           (program->transforms[index].passes.length != fft->length ||
            program->transforms[index].passes.rows != 1 + fft->takes_twins))
        index++;
    return index;
}

int ga_rows_together(const ga_row_program *program)
{
    int rows = 1;
    for (int k = 0; k < program->transform_count; k++)
        rows = (int)ga_larger(rows, program->transforms[k].passes.rows);
    return rows;
}

static const char *list_transforms(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    if (ga_stage_count_cores(stage, GA_DO_FFT) > MOST_FFTS)
        return "a kernel has at most 8 transforms";
    for (const ga_core *fft = stage->cores; fft < stage->cores + stage->core_count; fft++) {
        if (fft->kind != GA_DO_FFT)
            continue;
        const ga_dtype dtype = ga_dtype_complex(fft->node->dtype);
        const int index = ga_find_transform(program, fft);
        if (program->transform_count > 0 && dtype != program->complex_dtype)
            return "a kernel's transforms have one precision";
        if (index == GA_MAX_TRANSFORMS)
            return "a kernel's transforms have at most 4 lengths";

        ga_row_transform *transform = &program->transforms[index];
        program->complex_dtype = dtype;
        if (index == program->transform_count) {
            *transform = (ga_row_transform){0};
            program->transform_count++;
            if (!ga_fft_choose_passes(program->traits, dtype, fft->length, fft->takes_twins,
                                      &transform->passes))
                return too_long;
        }
        transform->has_pairs |= ga_core_is_real(stage, fft) && !fft->takes_twins;
        const int64_t lines = ga_divide_up(ga_stage_extent(stage, fft->outer & ga_line_axes(stage)),
                                           transform->passes.rows);
        transform->lines = (int)ga_clamped(lines, transform->lines, 1 << 20);
    }
    return NULL;
}

/* Powers of two keep every work-item busy, so the fewest passes are best wherever a kernel has more
 * to do than a plain complex transform. */
static ga_fft_choice choose_alone(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    const bool has_more = program->sweep || program->set_group || program->transforms->has_pairs;
    if (program->dilution > 1 || (has_more && ga_is_pow2(program->transforms->passes.size)))
        return (ga_fft_choice){0};
    const ga_core *fft = stage->cores;
    while (fft->kind != GA_DO_FFT)
        fft++;
    const ga_fft_use use = {program->transforms->has_pairs, ga_has_strided_end(stage, fft),
                            program->set_group};
    return ga_fft_choose_alone(program->traits, program->complex_dtype, &use,
                               &program->transforms->passes);
}

/* The longest transform sets the work-items of a row, and the others make do with as many. */
static const char *share_items(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    ga_row_transform *longest = program->transforms, *end = longest + program->transform_count;
    for (ga_row_transform *transform = program->transforms; transform < end; transform++)
        if (transform->passes.size * longest->passes.rows >
            longest->passes.size * transform->passes.rows)
            longest = transform;

    /* Small butterflies build far sooner. That matters most for a single row, such as a filter, and
     * for several real transforms. */
    const bool is_alone = ga_has_one_core(stage), is_one_row = program->fold.rows == 1;
    const bool prefers_small =
        is_one_row || (longest->has_pairs && ga_stage_count_cores(stage, GA_DO_FFT) > 1);
    program->alone = is_alone && !is_one_row ? choose_alone(program) : (ga_fft_choice){0};
    if (!is_alone || is_one_row || (longest->has_pairs && !program->alone.rows && !program->sweep))
        ga_fft_spare_registers(program->traits, program->complex_dtype,
                               GA_GROUP_SIZE << prefers_small, &longest->passes);

    if (!ga_fft_divide_group(program->traits, program->complex_dtype, program->set_group,
                             &longest->passes))
        return too_long;

    program->items = longest->passes.items / longest->passes.rows * program->dilution;
    for (ga_row_transform *transform = program->transforms; transform < end; transform++)
        if (transform->passes.items != program->items * transform->passes.rows &&
            !ga_fft_choose_items(program->traits, program->complex_dtype, program->items,
                                 program->items, &transform->passes))
            return too_long;
    return NULL;
}

/* Each transform gets few work-items to a line, as the plane is loaded and stored in whole lines
 * anyway. The plane's work-items are a multiple of each transform's. */
static const char *choose_plane_items(ga_row_program *program)
{
    int64_t items = 1, multiple = 1;
    for (int k = 0; k < program->transform_count; k++) {
        ga_row_transform *transform = &program->transforms[k];
        const int64_t points = PLANE_ITEM_POINTS * 8 / ga_dtype_bytes(program->complex_dtype);
        const int64_t most =
            ga_lesser(ga_divide_up(transform->passes.size, points) * program->dilution,
                      program->traits->max_group_size / transform->lines) /
            transform->passes.rows;
        ga_fft_choose_items(program->traits, program->complex_dtype,
                            program->dilution > 1 ? (int)most : 1, (int)ga_larger(most, 1),
                            &transform->passes);
        items = ga_larger(items, (int64_t)transform->passes.items * transform->lines);
        for (const int64_t before = multiple; multiple % transform->passes.items;)
            multiple += before;
    }

    const ga_stage *stage = program->stage;
    for (int k = 0; k < stage->core_count && program->transform_count == 0; k++) {
        const int64_t size = ga_stage_extent(stage, ga_core_domain(stage, &stage->cores[k]));
        items = ga_larger(items, ga_group_size(program->traits,
                                               (int)ga_lesser(size / PLANE_ITEM_POINTS, 1 << 20)));
    }
    program->items = (int)ga_lesser(ga_round_up(items, multiple), INT32_MAX);
    return program->items <= program->traits->max_group_size ? NULL
                                                             : "its planes do not fit a work-group";
}

/* With no transform, a work-item holds 64 bytes of a row, in the widest runs that every array of
 * the row's length is aligned for. */
static void choose_plain_items(ga_row_program *program)
{
    const ga_stage *stage = program->stage;
    const int main = ga_stage_main_stream(stage, ~(ga_streams)0);
    const int64_t size = ga_dtype_bytes(stage->streams[main].dtype);
    int64_t longest = 1, run = GA_ACCESS_BYTES / size;
    for (int axis = 0; axis < stage->rank; axis++) {
        if (stage->roles[axis] != GA_ROLE_POINT)
            continue;
        longest = ga_larger(longest, stage->shape[axis]);
        run = ga_lesser(run, stage->shape[axis] & -stage->shape[axis]);
        for (int k = 0; k < stage->stream_count; k++) {
            if (stage->streams[k].memory.kind == GA_MEMORY_NONE ||
                !stage->streams[k].strides[axis] ||
                4 * ga_stage_stream_bytes(stage, k) < ga_stage_stream_bytes(stage, main))
                continue;
            run = ga_stage_aligned_run(stage, k, axis, (int)run);
            program->is_strided |= ga_stream_is_strided(stage, k, axis, GA_NONE);
        }
    }

    /* A strided row shares its group with enough others to fill a sector. A short row has up to 8
     * work-items, but none with less than a sector. */
    const int64_t capacity = ga_pow2_above(longest);
    const int64_t sharing = program->is_strided ? ga_larger(GA_SECTOR_BYTES / size, 1) : 1;
    const int64_t least = program->is_strided ? 1
                                              : ga_clamped(capacity * size / GA_SECTOR_BYTES, 1,
                                                           ga_lesser(capacity / run, 8));
    const int64_t items =
        ga_larger(capacity * ga_larger(size, 4) / ITEM_BYTES, least) * program->dilution;
    program->plain_run = (int)run;
    program->items =
        (int)ga_lesser(items, ga_pow2_below(program->traits->max_group_size / sharing));
}

const char *ga_choose_transforms(ga_row_program *program)
{
    const char *why = list_transforms(program);
    if (why)
        return why;
    program->items = program->plain_run = 1;
    if (program->is_plane)
        return program->traits->style == GA_STYLE_GPU ? choose_plane_items(program)
                                                      : "a CPU works on one axis at a time";
    if (program->transform_count == 0)
        choose_plain_items(program);
    else if (program->traits->style == GA_STYLE_GPU)
        return share_items(program);
    return NULL;
}
