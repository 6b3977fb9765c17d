#include "mpi/distribution.h"

#include "support/support.h"

static const int64_t huge = ((int64_t)1 << 33) + 5;

static ga_distribution divided(ga_ints shape, int rows, int columns, int by_rows, int by_columns)
{
    const ga_distribution d = {.whole = ga_box_of(shape.n, shape.v), .grid = {rows, columns}};
    return ga_divided(&d, by_rows, by_columns);
}

Test(distribution, divides_an_extent_as_array_split_does)
{
    const int64_t starts[] = {0, 3, 6, 8}, counts[] = {3, 3, 2, 2};
    const ga_distribution slabs = divided(GA_SHAPE(10, 2), 2, 2, 0, 0);
    for (int rank = 0; rank < 4; rank++) {
        const ga_box part = ga_part_box(&slabs, rank);
        cr_assert(part.start[0] == starts[rank] && part.shape[0] == counts[rank]);
        cr_assert(part.start[1] == 0 && part.shape[1] == 2);
    }
    const ga_distribution pencils = divided(GA_SHAPE(10, 2), 2, 3, 0, 1);
    const ga_box last = ga_part_box(&pencils, 5);
    cr_assert(last.start[0] == 5 && last.shape[0] == 5 && last.start[1] == 2 && last.shape[1] == 0);
}

/* The elements that a rank is sent, in chunks, when `from` turns into `to`. */
static int64_t received_by(int rank, const ga_distribution *from, const ga_distribution *to)
{
    const int64_t limit = 1 << 30;
    const ga_box wanted = ga_part_box(to, rank);
    const ga_waves waves = ga_waves_of(from, GA_AXIS_BIT(1), huge);
    int64_t received = 0;
    for (int sender = 0; sender < from->grid[0] * from->grid[1]; sender++) {
        for (int64_t wave = 0; wave < waves.count && ga_supplies(from, sender, rank); wave++) {
            const ga_box held = ga_wave_of(ga_part_box(from, sender), &waves, wave);
            ga_block block;
            if (!ga_block_between(&block, &held, &wanted))
                continue;
            for (int axis = 0; axis < held.rank; axis++)
                cr_assert_eq(held.start[axis] + block.source.start[axis],
                             wanted.start[axis] + block.target.start[axis]);
            for (int64_t i = 0; i < ga_box_count_pieces(&block.target, limit); i++) {
                const ga_box piece = ga_box_piece(&block.target, limit, i);
                cr_assert_leq(ga_box_size(&piece), limit);
                received += ga_box_size(&piece);
            }
        }
    }
    return received;
}

Test(distribution, sends_each_rank_its_part_once_past_2_to_the_32)
{
    const ga_ints shape = GA_SHAPE(huge, 2, 5);
    for (int pair = 0; pair < 16 * 16; pair++) {
        const ga_distribution from = divided(shape, 2, 3, pair % 4 - 1, pair / 4 % 4 - 1);
        const ga_distribution to = divided(shape, 2, 3, pair / 16 % 4 - 1, pair / 64 - 1);
        const ga_distribution rooted = ga_rooted(&from, pair % 6);
        for (int rank = 0; rank < 6; rank++) {
            const ga_box part = ga_part_box(&to, rank);
            cr_assert_eq(received_by(rank, &from, &to), ga_box_size(&part));
            cr_assert_eq(received_by(rank, &rooted, &to), ga_box_size(&part));
        }
    }
}

Test(distribution, has_subgroups_along_rows_columns_or_both)
{
    const ga_distribution d = divided(GA_SHAPE(9, 9, 9), 3, 4, 0, 2);
    const ga_subgroup expected[] = {{6, 4, 1}, {2, 4, 3},  {6, 4, 1}, {2, 4, 3},
                                    {4, 1, 4}, {0, 1, 12}, {4, 1, 4}, {0, 1, 12}};
    for (ga_axes axes = 0; axes < 8; axes++) {
        const ga_subgroup subgroup = ga_subgroup_along(&d, 6, axes);
        cr_assert(memcmp(&subgroup, &expected[axes], sizeof subgroup) == 0, "axes %u", axes);
    }
}
