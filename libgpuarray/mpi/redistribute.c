/* Scatter and gather are redistributions, from and to an array that is all on one rank. */
#include "mpi/operand.h"
#include "mpi/reshape_run.h"
#include "mpi/split.h"

static void move(ga_collective *call, ga_array *out, const ga_distribution *to, const ga_array *a,
                 const ga_distribution *from)
{
    ga_reshape_run run;
    ga_reshape_run_direct(&run, to, from, ga_dtype_of(out));
    ga_reshape_execute(call, &run, out, a);
}

static ga_status take_root(ga_collective *call, int root)
{
    if (root < 0 || root >= call->team->size)
        return ga_fail(GA_ERR_ARGUMENT, "the root is %d, but the ranks are 0 to %d", root,
                       call->team->size - 1);
    ga_state(call, ", root %d", root);
    return GA_OK;
}

static ga_status prepare_scatter(ga_collective *call, const ga_mpi_split *to,
                                 const ga_array **whole, int root)
{
    GA_TRY(ga_take_split(call, to, "to"));
    GA_TRY(take_root(call, root));
    if (call->team->rank == root)
        return ga_take_input(call, whole, &to->distribution.whole, "whole");
    *whole = NULL;
    return GA_OK;
}

ga_array *ga_mpi_scatter(ga_array *out, const ga_mpi_split *to, const ga_array *whole, int root)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, ga_team_of(to, NULL)) != GA_OK)
        return NULL;
    ga_array *result = out;
    if (ga_all_agree(&call, prepare_scatter(&call, to, &whole, root))) {
        ga_dtype dtype = whole ? ga_dtype_of(whole) : GA_AUTO;
        ga_broadcast(&call, &dtype, sizeof dtype, root);
        const ga_distribution from = ga_rooted(&to->distribution, root);
        if (ga_all_agree(&call, ga_take_output(&call, &result, dtype, ga_box_shape(&to->part))))
            move(&call, result, &to->distribution, whole, &from);
    }
    return ga_collective_return(&call, out, result);
}

static ga_status prepare_gather(ga_collective *call, ga_array **out, int root, const ga_array **a,
                                const ga_mpi_split *from)
{
    GA_TRY(ga_take_split(call, from, "from"));
    GA_TRY(take_root(call, root));
    GA_TRY(ga_take_part(call, a, &from->part));
    return ga_take_output(call, out, ga_dtype_of(*a),
                          call->team->rank == root ? ga_mpi_whole_shape(from) : GA_SHAPE(0));
}

ga_array *ga_mpi_gather(ga_array *out, int root, const ga_array *a, const ga_mpi_split *from)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, ga_team_of(from, NULL)) != GA_OK)
        return NULL;
    ga_array *result = out;
    if (ga_all_agree(&call, prepare_gather(&call, &result, root, &a, from))) {
        const ga_distribution to = ga_rooted(&from->distribution, root);
        move(&call, result, &to, a, &from->distribution);
    }
    return ga_collective_return(&call, out, result);
}

static ga_status prepare_redistribution(ga_collective *call, ga_array **out, const ga_mpi_split *to,
                                        const ga_array **a, const ga_mpi_split *from)
{
    GA_TRY(ga_take_split(call, from, "from"));
    GA_TRY(ga_take_split(call, to, "to"));
    if (!ga_box_has_shape(&from->distribution.whole, ga_mpi_whole_shape(to)))
        return ga_fail(GA_ERR_SHAPE, "the splits have different shapes, %s and %s",
                       ga_box_text(&from->distribution.whole).text,
                       ga_box_text(&to->distribution.whole).text);
    GA_TRY(ga_take_part(call, a, &from->part));
    return ga_take_output(call, out, ga_dtype_of(*a), ga_box_shape(&to->part));
}

ga_array *ga_mpi_redistribute(ga_array *out, const ga_mpi_split *to, const ga_array *a,
                              const ga_mpi_split *from)
{
    GA_ENTER();
    ga_collective call;
    if (ga_collective_begin(&call, __func__, ga_team_of(from, to)) != GA_OK)
        return NULL;
    ga_array *result = out;
    if (ga_all_agree(&call, prepare_redistribution(&call, &result, to, &a, from)))
        move(&call, result, &to->distribution, a, &from->distribution);
    return ga_collective_return(&call, out, result);
}
