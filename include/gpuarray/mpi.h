/* Arrays that are distributed over MPI ranks. Link with libgpuarray-mpi-1.
 *
 * A distributed array is an ordinary ga_array on each rank, its *part*, together with a *split*
 * that says how the parts make up the whole. Any number of arrays may share a split.
 *
 * Calls are collective unless marked local: each rank of the team makes them in the same order,
 * with the same arguments but for its own arrays. If they differ, or anything fails on one rank,
 * the call fails on all, with one status and a message that gives the cause and the rank. A bad
 * argument changes no array; a failure after the data has begun to move leaves `out` undefined.
 * A failure of MPI itself is GA_ERR_IO, and only then may another rank be left waiting.
 *
 * A team or a split is made on all ranks or on none, so a NULL one is NULL everywhere. A call that
 * is given nothing else to reach the other ranks by fails at once, without them.
 *
 * An input is any view or recipe in the team's context; a recipe is computed first. `out` is GA_NEW
 * or an array there of exactly the result's shape and dtype, and may overlap the input. Calls work
 * on the team's queue. They wait for their messages, but not for the kernels that follow. One
 * thread at a time may use a team and its splits, and it must be one that may call MPI. */
#pragma once

#include <mpi.h>

#include <gpuarray/fft.h>
#include <gpuarray/queue.h>
#include <gpuarray/reduce.h>

/* ---- Teams: the ranks of a communicator, each with a queue ---- */

typedef struct ga_mpi_team ga_mpi_team;

#define GA_MPI_MAX_CHUNK_BYTES (1 << 30)

typedef struct ga_mpi_team_opts {
    size_t struct_size;

    /* This rank's queue; you may free it at once. By default the ranks of a node take turns among
     * the default device and those like it, unless $GPUARRAY_DEVICE gives a device's number. */
    ga_queue *queue;

    /* Rows and columns of ranks, for pencils, filled row by row. The default is near to square. */
    ga_ints grid;

    /* The most in one message, or one access to a file: a multiple of 16. The team holds 8 chunks
     * of pinned memory and 8 on the device. The default is the least of the ranks' own: 4 MiB for a
     * GPU, 1 MiB for a CPU, and 1 KiB for the emulator. */
    size_t chunk_bytes;
} ga_mpi_team_opts;
#define GA_MPI_TEAM_OPTS(...) GA_OPTS_(ga_mpi_team_opts, __VA_ARGS__)

/* Works on a duplicate of `comm`, which is an intracommunicator. NULL options are the defaults. */
GA_API ga_mpi_team *ga_mpi_team_new(MPI_Comm comm, const ga_mpi_team_opts *opts);

/* Gives up the handle; NULL is fine. The team lives on while it has splits. */
GA_API void ga_mpi_team_free(ga_mpi_team *team);

/* Local. Lent for as long as the team lives. */
GA_API ga_queue *ga_mpi_queue(const ga_mpi_team *team);

/* Makes the outcome of local work collective: GA_OK if `status` is that on every rank, and else
 * the failure of the lowest rank that has one. */
GA_API ga_status ga_mpi_agree(ga_mpi_team *team, ga_status status);

/* ---- Splits: which rank holds what ---- */

typedef struct ga_mpi_split ga_mpi_split;

/* In place of an axis: the ranks along that side of the grid all hold the same elements. */
#define GA_MPI_COPIES INT64_MIN

/* An array of this shape, which has one axis or more. One of `axes` gives slabs: it is divided
 * among all the ranks. Two give pencils: the first is divided among the grid's rows, and the second
 * among its columns. The default is axis 0. Extents are divided as by NumPy's array_split, so the
 * first parts may be longer by one, and the last may be empty. */
GA_API ga_mpi_split *ga_mpi_split_new(ga_mpi_team *team, ga_ints shape, ga_ints axes);

/* The same for the shape of the array in a .npy file. */
GA_API ga_mpi_split *ga_mpi_split_for_file(ga_mpi_team *team, const char *npy_path, ga_ints axes);

/* NULL is fine. The arrays are not affected. */
GA_API void ga_mpi_split_free(ga_mpi_split *split);

/* Local: the shape of the whole, that of this rank's part, and the index in the whole of the part's
 * first element. They are lent until the split is freed, and fail as ga_shape does. */
GA_API ga_ints ga_mpi_whole_shape(const ga_mpi_split *split);
GA_API ga_ints ga_mpi_part_shape(const ga_mpi_split *split);
GA_API ga_ints ga_mpi_part_start(const ga_mpi_split *split);

/* Local: a read-only view of this rank's part of `whole`, which is first broadcast to the whole
 * shape. It is for recipes and short arrays that every rank has, such as coordinates. */
GA_API ga_array *ga_mpi_part_of(const ga_array *whole, const ga_mpi_split *split);

/* ---- Moving elements. `a` is a part under `from`, and the result is one under `to` ---- */

/* `whole` is read on rank `root`, and ignored on the others. */
GA_API ga_array *ga_mpi_scatter(ga_array *out, const ga_mpi_split *to, const ga_array *whole,
                                int root);

/* The whole array on rank `root`. On the others the result has the shape (0,). */
GA_API ga_array *ga_mpi_gather(ga_array *out, int root, const ga_array *a,
                               const ga_mpi_split *from);

/* The same array under another split of its team and shape: the global transpose. The axes keep
 * their order. */
GA_API ga_array *ga_mpi_redistribute(ga_array *out, const ga_mpi_split *to, const ga_array *a,
                                     const ga_mpi_split *from);

typedef struct ga_mpi_halo_opts {
    size_t struct_size;
    ga_ints periodic; /* the axes that wrap around, or GA_ALL_AXES; by default none */
} ga_mpi_halo_opts;
#define GA_MPI_HALO_OPTS(...) GA_OPTS_(ga_mpi_halo_opts, __VA_ARGS__)

/* The part, extended at both ends of each axis by the elements that surround it, corners included.
 * `widths` has one width for each axis or for all of them. A width may exceed the neighbours'
 * parts, but not a periodic axis. If `a` is the interior of `out`, only the halo is written.
 *
 * Past an edge that is not periodic, a new array has zeros. In an `out` of yours, such an element
 * takes the value that it has on the rank whose part is nearest: boundary values stay. */
GA_API ga_array *ga_mpi_halo(ga_array *out, const ga_array *a, const ga_mpi_split *split,
                             ga_ints widths, const ga_mpi_halo_opts *opts);

/* ---- Computing ---- */

/* ga_reduce of the whole array. Each rank gets the result for its own ranges of the axes that stay,
 * so with `keepdims` it broadcasts against the part, and over all axes every rank has all of it. */
GA_API ga_array *ga_mpi_reduce(ga_array *out, ga_reduction op, const ga_array *a,
                               const ga_mpi_split *split, const ga_reduce_opts *opts);

typedef struct ga_mpi_fft_opts {
    size_t struct_size;
    ga_ints axes; /* by default all of them; in a real transform, the last is the one halved */
    ga_fft_norm norm;
    ga_fft_engine engine;
} ga_mpi_fft_opts;
#define GA_MPI_FFT_OPTS(...) GA_OPTS_(ga_mpi_fft_opts, __VA_ARGS__)

/* The transforms of fft.h, of the whole array. `to` has the result's shape, which gives the length
 * of ga_mpi_irfft. Any two splits work, but an array of one axis cannot be transformed while split.
 *
 * To leave the spectrum transposed, which saves an exchange each way, split it on other axes than
 * the signal: (1) for slabs on (0), and (1, 2) for pencils on (0, 1). */
GA_API ga_array *ga_mpi_fft(ga_array *out, const ga_mpi_split *to, const ga_array *a,
                            const ga_mpi_split *from, const ga_mpi_fft_opts *opts);
GA_API ga_array *ga_mpi_ifft(ga_array *out, const ga_mpi_split *to, const ga_array *a,
                             const ga_mpi_split *from, const ga_mpi_fft_opts *opts);
GA_API ga_array *ga_mpi_rfft(ga_array *out, const ga_mpi_split *to, const ga_array *a,
                             const ga_mpi_split *from, const ga_mpi_fft_opts *opts);
GA_API ga_array *ga_mpi_irfft(ga_array *out, const ga_mpi_split *to, const ga_array *a,
                              const ga_mpi_split *from, const ga_mpi_fft_opts *opts);

/* ---- Files: ga_load and ga_save through MPI-IO, on a regular file that all the ranks see ---- */

/* The file has the shape of `to`, and gives the dtype. */
GA_API ga_array *ga_mpi_load(ga_array *out, const ga_mpi_split *to, const char *npy_path);

/* In C order. A failure leaves the old file whole. */
GA_API ga_status ga_mpi_save(const char *npy_path, const ga_array *a, const ga_mpi_split *from);
