/* Times a distributed FFT, in turns with FFTW's where it is built in, and checks both results. */
#include <mpi.h>

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "contender.h"

enum { MAX_REPEATS = 1000 };
static const double error_limit = 1e-6;
static const char usage[] = "usage: mpiexec -n RANKS gpuarray-bench-mpi [--side 256] [--repeats 9] "
                            "[--chunk BYTES] [--wisdom FILE]\n";

static int rank, ranks;

typedef struct entry {
    const contender *who;
    double seconds[MAX_REPEATS], error;
} entry;

static bool read_number(const char *text, int64_t least, int64_t most, int64_t *number)
{
    char *end;
    *number = strtoll(text, &end, 10);
    return end != text && !*end && *number >= least && *number <= most;
}

static bool read_options(int argc, char **argv, problem *p, int64_t *repeats)
{
    static const struct option known[] = {
        {"side", required_argument, NULL, 's'},
        {"repeats", required_argument, NULL, 'r'},
        {"chunk", required_argument, NULL, 'c'},
        {"wisdom", required_argument, NULL, 'w'},
        {0},
    };
    opterr = rank == 0;
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        if (letter == '?' || (letter == 's' && !read_number(optarg, 2, MAX_SIDE, &p->side)) ||
            (letter == 'r' && !read_number(optarg, 1, MAX_REPEATS, repeats)) ||
            (letter == 'c' && !read_number(optarg, 0, INT64_MAX, &p->chunk_bytes)))
            return false;
        if (letter == 'w')
            p->wisdom = optarg;
    }
    return optind == argc;
}

/* The time is the slowest rank's. */
static bool time_run(const contender *who, double *seconds)
{
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    const bool ran = who->run();
    *seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return ran;
}

static bool check(entry *e)
{
    double squared = 0;
    if (!e->who->measure_error(&squared))
        return false;
    MPI_Allreduce(MPI_IN_PLACE, &squared, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    e->error = sqrt(squared);
    if (rank == 0 && !(e->error <= error_limit))
        fprintf(stderr, "%s is wrong: its relative error is %.1e\n", e->who->name, e->error);
    return e->error <= error_limit;
}

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void report(const problem *p, entry *entries, int count, int64_t repeats)
{
    printf("%" PRId64 "^3 c64 on %d ranks, %s:", p->side, ranks,
           p->transposed ? "transposed" : "in order");
    for (entry *e = entries; e < entries + count; e++) {
        qsort(e->seconds, (size_t)repeats, sizeof *e->seconds, by_value);
        printf(" %s %.2f ms (%.2f to %.2f, error %.1e)", e->who->name,
               1e3 * e->seconds[repeats / 2], 1e3 * e->seconds[0], 1e3 * e->seconds[repeats - 1],
               e->error);
    }
    if (count == 2)
        printf(" ratio %.2f", entries[1].seconds[repeats / 2] / entries[0].seconds[repeats / 2]);
    printf("\n");
}

static bool compete(const problem *p, int64_t repeats)
{
    entry entries[] = {{.who = &gpuarray_contender}, {.who = peer_contender}};
    const int count = peer_contender ? 2 : 1;
    bool sound = true;
    for (int i = 0; i < count; i++)
        sound = sound && entries[i].who->open(p) && entries[i].who->run();
    for (int64_t repeat = 0; repeat < repeats; repeat++)
        for (int i = 0; i < count; i++)
            sound = sound && time_run(entries[i].who, &entries[i].seconds[repeat]);
    for (int i = 0; i < count; i++) {
        sound = sound && check(&entries[i]);
        entries[i].who->close();
    }
    if (sound && rank == 0)
        report(p, entries, count, repeats);
    return sound;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    problem p = {.side = 256};
    int64_t repeats = 9;
    const bool understood = read_options(argc, argv, &p, &repeats);

    bool sound = understood;
    if (understood)
        make_lines(p.side);
    else if (rank == 0)
        fputs(usage, stderr);
    for (int transposed = 0; transposed < 2 && sound; transposed++) {
        p.transposed = transposed;
        sound = compete(&p, repeats);
    }
    MPI_Finalize();
    return !understood ? 2 : !sound;
}
