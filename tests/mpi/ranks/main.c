/* Usage: mpiexec -n RANKS PROGRAM [--all-ranks] [GROUP...]
 *
 * Runs groups of checks on $GPUARRAY_DEVICE, by default all but those that need preparing. Each
 * runs on the last rank, then on the last two, and so on up to all of them, or with --all-ranks
 * only on those. Rank 0 prints a line for each group and team, and ends on "N passed, N failed". */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "harness.h"

MPI_Comm comm;
ga_mpi_team *team;
ga_queue *queue;
int rank, ranks;

static char case_name[256];
static int failures;
static ga_mpi_split *splits[512];
static int split_count;

void name_case(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(case_name, sizeof case_name, format, values);
    va_end(values);
}

bool expect_at(const char *file, int line, bool condition, const char *text)
{
    if (condition)
        return true;
    printf("%s:%d: rank %d of %d, %s: expected %s; the last error is \"%s\"\n", file, line, rank,
           ranks, case_name, text, ga_last_error());
    ga_clear_error();
    failures++;
    return false;
}

void expect_failure_at(const char *file, int line, bool failed, ga_status status,
                       const char *fragment)
{
    char wanted[256];
    snprintf(wanted, sizeof wanted, fragment, ranks - 1);
    expect_at(file, line, failed && ga_last_status() == status && strstr(ga_last_error(), wanted),
              wanted);
    ga_clear_error();
}

ga_mpi_split *split_of(ga_ints shape, ga_ints axes)
{
    ga_mpi_split *split = ga_mpi_split_new(team, shape, axes);
    if (!expect(split && split_count < LENGTH(splits)))
        MPI_Abort(MPI_COMM_WORLD, 1);
    return splits[split_count++] = split;
}

void await(MPI_Request *request)
{
    int ended = 0;
    for (long pause = 20000; MPI_Test(request, &ended, MPI_STATUS_IGNORE), !ended;
         pause += pause < 4000000 ? pause / 4 : 0)
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
}

/* One case of each call, which between them build few kernels. */
static void check_basics(void)
{
    check_basic_moves();
    check_basic_halo();
    check_basic_reduction();
    check_basic_transform();
}

static const struct group {
    const char *name;
    void (*check)(void);
    bool by_default;
} groups[] = {
    {"basics", check_basics, true},         {"moves", check_moves, true},
    {"halos", check_halos, true},           {"reductions", check_reductions, true},
    {"transforms", check_transforms, true}, {"failures", check_failures, true},
    {"memory", check_memory, true},         {"files", check_files, false},
    {"devices", check_devices, false},      {"large", check_large, false},
    {"staging", check_staging, false},
};

static void run_on_team(const struct group *group, ga_queue *shared)
{
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    name_case("%s", group->name);
    team = ga_mpi_team_new(comm, GA_MPI_TEAM_OPTS(.queue = shared, .chunk_bytes = CHUNK_BYTES));
    if (!expect(team != NULL))
        return;
    queue = ga_mpi_queue(team);
    const ga_scope scope = ga_scope_begin();
    group->check();
    expect(ga_scope_end(scope) == GA_OK);
    ga_mpi_team_free(team);
    while (split_count > 0)
        ga_mpi_split_free(splits[--split_count]);
}

/* Tells whether the group passed on every rank of a team of this size. */
static bool run(const struct group *group, int size, ga_queue *shared)
{
    int world_rank, world_size;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    MPI_Comm_split(MPI_COMM_WORLD, world_rank >= world_size - size ? 0 : MPI_UNDEFINED, 0, &comm);
    failures = 0;
    if (comm != MPI_COMM_NULL) {
        run_on_team(group, shared);
        MPI_Comm_free(&comm);
    }
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    await(&request);
    if (world_rank == 0)
        printf("%s on %d ranks: %s\n", group->name, size, failures ? "FAILED" : "ok");
    return failures == 0;
}

static bool is_among(const char *word, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0)
            return true;
    return false;
}

static bool run_groups(int argc, char **argv, ga_queue *shared)
{
    int world_rank, world_size, passed = 0, failed = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    printf("rank %d: %s\n", world_rank, ga_context_describe(ga_queue_context(shared)));
    const bool all_ranks = is_among("--all-ranks", argc, argv);
    for (const struct group *group = groups; group < groups + LENGTH(groups); group++) {
        if (argc == 1 + all_ranks ? !group->by_default : !is_among(group->name, argc, argv))
            continue;
        for (int size = all_ranks ? world_size : 1; size <= world_size; size++)
            ++*(run(group, size, shared) ? &passed : &failed);
    }
    if (world_rank == 0)
        printf("%d passed, %d failed\n", passed, failed);
    return passed > 0 && failed == 0;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    ga_set_error_handler(NULL, NULL);
    expect_failure(!ga_mpi_team_new(MPI_COMM_WORLD, NULL), GA_ERR_ARGUMENT, "before MPI_Init");
    MPI_Init(&argc, &argv);

    /* Its queue serves every team, so that they share their kernels. */
    ga_mpi_team *world = failures ? NULL : ga_mpi_team_new(MPI_COMM_WORLD, NULL);
    const bool passed = expect(world != NULL) && run_groups(argc, argv, ga_mpi_queue(world));
    MPI_Finalize();

    expect_failure(ga_mpi_agree(world, GA_OK), GA_ERR_ARGUMENT, "after MPI_Finalize");
    ga_mpi_team_free(world);
    return !passed || failures;
}
