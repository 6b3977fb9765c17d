#include "harness.h"

enum { SIDE = 48 };

/* A real transform and its inverse, with the context held to four complex parts. The input and the
 * output count. The last rank starts with less, and gets more until it is enough: so it fails at
 * each allocation in turn, in the midst of the exchanges. */
static void check_within_four_parts(ga_mpi_team *on, ga_ints space_axes, ga_ints wave_axes)
{
    ga_mpi_split *space = ga_mpi_split_new(on, GA_SHAPE(SIDE, SIDE, SIDE), space_axes);
    ga_mpi_split *waves = ga_mpi_split_new(on, GA_SHAPE(SIDE, SIDE, SIDE / 2 + 1), wave_axes);
    ga_context *context = ga_queue_context(queue);
    ga_queue_trim(queue);
    const int64_t held = ga_counter(queue, GA_COUNT_BYTES_IN_USE);
    const int64_t part = SIDE * SIDE * (SIDE / 2 + 1) / ranks * (int64_t)ga_dtype_size(GA_C64);

    const ga_scope scope = ga_scope_begin();
    ga_array *signal = ga_full(queue, GA_F32, ga_mpi_part_shape(space), 3);
    ga_array *spectrum = ga_empty(queue, GA_C64, ga_mpi_part_shape(waves));
    int eighths = 16;
    for (; eighths <= 32; eighths++) {
        ga_context_set_budget(context, held + part * (rank == ranks - 1 ? eighths : 32) / 8);
        if (ga_mpi_rfft(spectrum, waves, signal, space, NULL) &&
            ga_mpi_irfft(signal, space, spectrum, waves, NULL))
            break;
        expect_failure(true, GA_ERR_MEMORY, ranks > 1 ? "on rank %d" : "memory");
        ga_copy(signal, 3);
    }
    ga_context_set_budget(context, 0);
    expect(eighths > 16 && eighths <= 32);
    expect(ga_compare(signal, ga_full_like(signal, 3), GA_CHECK_OPTS(.l2 = 1e-6)) == GA_OK);

    int64_t after_first = 0; /* a steady loop allocates nothing */
    for (int pass = 0; pass < 2; pass++) {
        after_first = ga_counter(queue, GA_COUNT_ALLOCATIONS);
        ga_mpi_irfft(signal, space, ga_mpi_rfft(spectrum, waves, signal, space, NULL), waves, NULL);
    }
    expect(ga_counter(queue, GA_COUNT_ALLOCATIONS) == after_first);
    expect(ga_scope_end(scope) == GA_OK);
    ga_mpi_split_free(space);
    ga_mpi_split_free(waves);
}

/* Pencils that come back to their own split take three exchanges. */
static void check_pencils_in_order(ga_mpi_team *on)
{
    enum { TABLE_BYTES = 4096 };
    ga_mpi_split *pencils = ga_mpi_split_new(on, GA_SHAPE(32, 32, 32), GA_AXES(0, 1));
    ga_queue_trim(queue);
    const int64_t held = ga_counter(queue, GA_COUNT_BYTES_IN_USE);
    const ga_scope scope = ga_scope_begin();
    ga_array *signal = ga_full(queue, GA_C64, ga_mpi_part_shape(pencils), 3);
    const int64_t part = ga_counter(queue, GA_COUNT_BYTES_IN_USE) - held;

    ga_context_set_budget(ga_queue_context(queue), held + 4 * part + TABLE_BYTES);
    ga_mpi_ifft(signal, pencils, ga_mpi_fft(GA_NEW, pencils, signal, pencils, NULL), pencils, NULL);
    ga_context_set_budget(ga_queue_context(queue), 0);
    expect(ga_compare(signal, ga_full_like(signal, 3), GA_CHECK_OPTS(.l2 = 1e-6)) == GA_OK);
    expect(ga_scope_end(scope) == GA_OK);
    ga_mpi_split_free(pencils);
}

void check_memory(void)
{
    ga_mpi_team *on = ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.queue = queue, .chunk_bytes = 8192));
    name_case("the memory of slabs");
    check_within_four_parts(on, GA_AXES(0), GA_AXES(0));
    name_case("the memory of pencils");
    check_within_four_parts(on, GA_AXES(0, 1), GA_AXES(1, 2));
    name_case("the memory of pencils in order");
    check_pencils_in_order(on);
    ga_mpi_team_free(on);
}
