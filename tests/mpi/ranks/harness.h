/* Checks that run on every rank of a team. A failed check is printed and counted, and the rank goes
 * on, so that the others are not left waiting. */
#pragma once

#include <gpuarray/gpuarray.h>
#include <gpuarray/mpi.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

/* The team in hand. Its chunks are so small that most blocks take several. */
enum { CHUNK_BYTES = 256 };
extern MPI_Comm comm;
extern ga_mpi_team *team;
extern ga_queue *queue;
extern int rank, ranks;

/* Names the case in hand, for messages. */
void name_case(const char *format, ...) GA_PRINTF_(1, 2);

#define expect(condition) expect_at(__FILE__, __LINE__, condition, #condition)
bool expect_at(const char *file, int line, bool condition, const char *text);

/* Expects that the thread's failure has this status, and a message that holds `fragment`, formatted
 * with the number of the last rank. Clears it. */
#define expect_failure(failed, status, fragment) \
    expect_failure_at(__FILE__, __LINE__, failed, status, fragment)
void expect_failure_at(const char *file, int line, bool failed, ga_status status,
                       const char *fragment);

/* Frees itself when the group of checks ends. */
ga_mpi_split *split_of(ga_ints shape, ga_ints axes);

/* Never spins. */
void await(MPI_Request *request);

/* ---- Whole arrays on the host, which every rank has ---- */

enum { MAX_AXES = 4, MAX_FIELD_BYTES = 1 << 14 };
typedef struct field {
    ga_dtype dtype;
    int rank;
    int64_t shape[MAX_AXES];
    _Alignas(16) unsigned char bytes[MAX_FIELD_BYTES];
} field;

/* The same on every rank. Floats lie in [-1, 1), and integers' bytes take any value. */
field random_field(ga_dtype dtype, ga_ints shape);

/* Rank 0's array, which the others ignore. */
field field_of_rank_0(const ga_array *a);

ga_ints shape_of(const field *f);
int64_t size_of(const field *f);
field part_of(const field *whole, const int64_t *start, ga_ints shape);
field own_part(const field *whole, const ga_mpi_split *split);
ga_array *upload(const field *f);
ga_array *upload_part(const field *whole, const ga_mpi_split *split);

/* Expects the field's dtype and size, and its values within a relative L2 error, or exactly. */
#define expect_field(got, expected, l2) expect_field_at(__FILE__, __LINE__, got, expected, l2)
void expect_field_at(const char *file, int line, const ga_array *got, field expected, double l2);

/* ---- The groups of checks ---- */

void check_moves(void), check_halos(void), check_reductions(void);
void check_transforms(void), check_failures(void), check_memory(void), check_large(void);
void check_basic_moves(void), check_basic_halo(void), check_basic_reduction(void);
void check_basic_transform(void), check_files(void), check_devices(void), check_staging(void);
