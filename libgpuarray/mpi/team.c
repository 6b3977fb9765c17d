#include "mpi/team.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/options.h"
#include "layout/shape.h"
#include "mpi/collective.h"
#include "mpi/device.h"
#include "mpi/operand.h"
#include "mpi/request.h"

enum { WIDEST_ELEMENT_BYTES = 16 };

static const int64_t usual_chunk_bytes[] = {
    [GA_DEVICE_GPU] = 4 << 20, /* long enough to hide the cost of starting a transfer */
    [GA_DEVICE_ACCELERATOR] = 4 << 20,
    [GA_DEVICE_CPU] = 1 << 20,   /* stays in the cache */
    [GA_DEVICE_OTHER] = 1 << 10, /* the emulator goes through all its memory at each launch */
};

static ga_status join(ga_mpi_team *team, MPI_Comm comm)
{
    GA_TRY(ga_require_mpi());
    int joins_two_groups = 0;
    if (comm != MPI_COMM_NULL)
        GA_TRY(ga_mpi_status(MPI_Comm_test_inter(comm, &joins_two_groups), "use the communicator"));
    if (comm == MPI_COMM_NULL || joins_two_groups)
        return ga_fail(GA_ERR_ARGUMENT, "the communicator is %s",
                       joins_two_groups ? "an intercommunicator" : "MPI_COMM_NULL");

    MPI_Request request;
    GA_TRY(ga_request_await(MPI_Comm_idup(comm, &team->comm, &request), &request));
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN);
    MPI_Comm_rank(team->comm, &team->rank);
    MPI_Comm_size(team->comm, &team->size);
    return GA_OK;
}

static ga_status find_rank_on_node(const ga_mpi_team *team, int *node_rank)
{
    MPI_Comm node;
    GA_TRY(ga_mpi_status(
        MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &node),
        "find the ranks of this node"));
    MPI_Comm_rank(node, node_rank);
    MPI_Comm_free(&node);
    return GA_OK;
}

static ga_status choose_grid(ga_mpi_team *team, ga_ints grid)
{
    GA_TRY(ga_ints_check(grid, "the grid"));
    if (grid.n == 0)
        return ga_mpi_status(MPI_Dims_create(team->size, GA_GRID_SIDES, team->grid), "make a grid");
    if (grid.n != GA_GRID_SIDES || grid.v[0] < 1 || team->size % grid.v[0] != 0 ||
        grid.v[1] != team->size / grid.v[0])
        return ga_fail(GA_ERR_SHAPE, "the grid %s is not rows and columns of %d ranks",
                       ga_shape_text(grid.n, grid.v).text, team->size);
    team->grid[0] = (int)grid.v[0];
    team->grid[1] = (int)grid.v[1];
    return GA_OK;
}

/* `*opened` gets a queue that the caller frees, if the options have none. */
static ga_status configure(ga_collective *call, const ga_mpi_team_opts *opts, ga_queue **opened)
{
    ga_mpi_team *team = call->team;
    int node_rank;
    ga_mpi_team_opts options;
    GA_TRY(find_rank_on_node(team, &node_rank));
    GA_TRY(ga_options_read(&options, sizeof options, opts));
    GA_TRY(choose_grid(team, options.grid));
    const size_t chunk = options.chunk_bytes;
    if (chunk > GA_MPI_MAX_CHUNK_BYTES)
        return ga_fail(GA_ERR_LIMIT, "chunk_bytes is %zu, and the limit is %d", chunk,
                       GA_MPI_MAX_CHUNK_BYTES);
    if (chunk % WIDEST_ELEMENT_BYTES != 0)
        return ga_fail(GA_ERR_ARGUMENT, "chunk_bytes is %zu, not a multiple of %d", chunk,
                       WIDEST_ELEMENT_BYTES);
    ga_state(call, " with a grid of %d x %d and chunk_bytes %zu", team->grid[0], team->grid[1],
             chunk);

    team->queue = options.queue ? options.queue : (*opened = ga_open_queue_of_rank(node_rank));
    GA_TRY(ga_status_of(team->queue));
    const int64_t usual = usual_chunk_bytes[ga_type_of_queue(team->queue)];
    team->chunk_bytes = chunk ? (int64_t)chunk : usual;
    return GA_OK;
}

static ga_status open_channels(ga_collective *call)
{
    ga_mpi_team *team = call->team;
    ga_allreduce_min(call, &team->chunk_bytes, 1);
    GA_TRY(ga_channel_open(&team->outgoing, team->queue, team->chunk_bytes));
    return ga_channel_open(&team->incoming, team->queue, team->chunk_bytes);
}

static void disband(ga_mpi_team *team)
{
    ga_channel_close(&team->outgoing);
    ga_channel_close(&team->incoming);
    int finalised;
    MPI_Finalized(&finalised);
    if (!finalised)
        MPI_Comm_free(&team->comm);
}

ga_mpi_team *ga_mpi_team_new(MPI_Comm comm, const ga_mpi_team_opts *opts)
{
    GA_ENTER();
    ga_mpi_team draft = {.references = 1}, *team = NULL; /* on the stack, where it cannot fail */
    ga_collective call;
    if (join(&draft, comm) != GA_OK || ga_collective_begin(&call, __func__, &draft) != GA_OK)
        return NULL;

    ga_queue *opened = NULL;
    if (ga_all_agree(&call, configure(&call, opts, &opened)))
        ga_note(&call, open_channels(&call));
    if (ga_is_sound(&call))
        ga_note(&call, ga_status_of(team = ga_duplicate(&draft, sizeof draft)));
    if (ga_collective_end(&call) != GA_OK) {
        disband(&draft);
        free(team);
        team = NULL;
    }
    ga_queue_free(opened);
    return team;
}

void ga_mpi_team_free(ga_mpi_team *team)
{
    if (!team || --team->references > 0)
        return;
    disband(team);
    free(team);
}

ga_queue *ga_mpi_queue(const ga_mpi_team *team)
{
    GA_ENTER();
    if (!team)
        ga_fail_null_argument("the team");
    return team ? team->queue : NULL;
}
