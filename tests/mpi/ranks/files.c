/* The files are in the working folder, where test_mpi.py makes and judges them. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness.h"

/* Loads "in-NAME" and saves it as "out-RANKS-NAME". Each part is checked against ga_load. */
static void copy_file(const char *path, int turn)
{
    name_case("%s", path);
    const ga_scope scope = ga_scope_begin();
    const ga_ints axes[] = {GA_AXES(0), GA_AXES(-1, 0), GA_AXES(GA_MPI_COPIES, -1)};
    ga_mpi_split *split = ga_mpi_split_for_file(team, path, axes[turn % LENGTH(axes)]);
    const ga_array *part = ga_mpi_load(GA_NEW, split, path);
    const field whole = field_of_rank_0(rank == 0 ? ga_load(queue, path) : NULL);
    if (expect(split != NULL))
        expect_field(part, own_part(&whole, split), 0);

    char copy[300];
    snprintf(copy, sizeof copy, "out-%d%s", ranks, path + sizeof "in" - 1);
    expect(ga_mpi_save(copy, part, split) == GA_OK);
    ga_mpi_split_free(split);
    expect(ga_scope_end(scope) == GA_OK);
}

/* The last rank's share of the file lies past the largest that it may write. */
static void check_failed_write(const ga_array *a, const ga_mpi_split *split)
{
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    if (rank == ranks - 1)
        setrlimit(RLIMIT_FSIZE,
                  &(struct rlimit){(rlim_t)ga_mpi_whole_shape(split).v[0], before.rlim_max});
    const ga_status status = ga_mpi_save("kept.npy", a, split);
    setrlimit(RLIMIT_FSIZE, &before);
    expect_failure(status == GA_ERR_IO, GA_ERR_IO, "kept.npy");
}

static void check_bad_files(void)
{
    name_case("bad files");
    const ga_mpi_split *split = split_of(GA_SHAPE(1 << 16), GA_AXES(0));
    const ga_array *a = ga_empty(queue, GA_U8, ga_mpi_part_shape(split));
    expect_failure(!ga_mpi_load(GA_NEW, split, "absent.npy"), GA_ERR_IO, "No such file");
    expect_failure(!ga_mpi_load(GA_NEW, split, "short.npy"), GA_ERR_FORMAT, "is cut short");
    expect_failure(!ga_mpi_load(GA_NEW, split, "kept.npy"), GA_ERR_SHAPE, "has shape (3,)");
    expect_failure(!ga_mpi_split_for_file(team, ".", GA_AXES(0)), GA_ERR_IO, "not a regular file");
    expect_failure(ga_mpi_save(rank == ranks - 1 ? NULL : "kept.npy", a, split), GA_ERR_ARGUMENT,
                   "the path is NULL");
    expect_failure(ga_mpi_save("absent/a.npy", a, split), GA_ERR_IO, "cannot make a file beside");
    expect_failure(ga_mpi_save("/dev/stdout", a, split), GA_ERR_IO, "descriptor of one process");
    check_failed_write(a, split);
    if (ranks == 1)
        return;
    expect_failure(ga_mpi_save(rank ? "a.npy" : "b.npy", a, split), GA_ERR_ARGUMENT, "disagree");

    /* As on a node that does not share the folder. */
    expect(rank < ranks - 1 || chdir("elsewhere") == 0);
    expect_failure(ga_mpi_save("new.npy", a, split), GA_ERR_IO, "on rank %d: cannot open");
    expect(rank < ranks - 1 || chdir("..") == 0);
}

void check_files(void)
{
    glob_t found;
    if (!expect(glob("in-*", 0, NULL, &found) == 0))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        copy_file(found.gl_pathv[i], (int)i + ranks);
    globfree(&found);
    check_bad_files();
}
