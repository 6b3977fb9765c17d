/* Usage: gpuarray-waiting-soak ROUNDS MIB
 *
 * Runs the kernels whose groups wait for one another on several queues at once. Each pipeline's
 * first result is checked against the host, and every later one must equal it in every element.
 * The input is scaled by another power of two in each round, so that a stale value shows. */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpuarray/gpuarray.h>

enum { QUEUES = 4 };

static ga_array *rows(const ga_array *x)
{
    return ga_fft(GA_LAZY, x, NULL);
}

static ga_array *planes(const ga_array *x)
{
    return ga_fft(GA_LAZY, x, GA_FFT_OPTS(.axes = GA_AXES(1, 2)));
}

static ga_array *real_rows(const ga_array *x)
{
    return ga_rfft(GA_LAZY, x, NULL);
}

static ga_array *filtered(const ga_array *x)
{
    const ga_array *gains = ga_arange(GA_LAZY, ga_queue_of(x), GA_F32, 0, ga_extent(x, 1), 1);
    return ga_ifft(GA_LAZY, ga_multiply(GA_LAZY, rows(x), gains), NULL);
}

static ga_array *running_sum(const ga_array *x)
{
    return ga_cumulative_sum(GA_LAZY, ga_reshape(x, GA_SHAPE(-1)), 0);
}

typedef struct pipeline {
    const char *name;
    ga_array *(*run)(const ga_array *x);
    ga_dtype dtype;
    int64_t height, width; /* of one item of the batch; a row has no height */
    bool is_single;        /* the batch is of one, which only a large device chains */
    const ga_array *x, *first;
} pipeline;

static pipeline pipelines[] = {
    {"long rows", rows, GA_C64, .width = 65536},
    {"one long row", rows, GA_C64, .width = 65536, .is_single = true},
    {"planes", planes, GA_C64, .height = 200, .width = 200},
    {"real rows", real_rows, GA_F32, .width = 65536},
    {"convolution", filtered, GA_C64, .width = 65536},
    {"running sum", running_sum, GA_F32, .width = 1001},
};
enum { PIPELINES = sizeof pipelines / sizeof *pipelines };

static long rounds;
static atomic_long wrong_results;

/* Every round has the same kernels as the first. */
static ga_array *run_scaled(const pipeline *p, ga_queue *q, double factor)
{
    return ga_copy(GA_NEW, p->run(ga_multiply(GA_LAZY, ga_on_queue(p->x, q), factor)));
}

static void prepare(pipeline *p, ga_queue *q, int64_t bytes)
{
    const int64_t size = (p->height ? p->height : 1) * p->width;
    const int64_t count = p->is_single ? 1 : bytes / (int64_t)ga_dtype_size(p->dtype) / size + 1;
    const ga_ints shape = p->height ? GA_SHAPE(count, p->height, p->width) : GA_SHAPE(count, size);
    ga_rng rng = {.seed = 1};
    ga_array *x = ga_random_normal(GA_NEW, q, GA_F32, shape, &rng);
    p->x = p->dtype == GA_F32 ? x : ga_complex(GA_NEW, x, ga_flip(x, GA_ALL_AXES));
    p->first = run_scaled(p, q, 0.5);
    const ga_array *recipe = p->run(ga_multiply(GA_LAZY, p->x, 0.5));
    ga_check(p->first, recipe, NULL);

    char plan[2048] = "";
    ga_explain(plan, sizeof plan, GA_NEW, recipe);
    if (!p->is_single && !strstr(plan, "in the same launch") &&
        !strstr(plan, "pass their totals on"))
        ga_set_error(GA_ERR_UNSUPPORTED, p->name, "no group waits in this plan: %s", plan);
}

static void *soak(void *queue)
{
    static atomic_long next_start;
    const long start = next_start++;
    for (long turn = start; turn < start + rounds * PIPELINES; turn++) {
        const pipeline *p = &pipelines[turn % PIPELINES];
        const double factor = (double[]){2, -4, 8, -16, 32}[turn % 5];
        const ga_scope scope = ga_scope_begin();
        const ga_array *got = run_scaled(p, queue, factor / 2);
        const ga_array *wanted = ga_multiply(GA_LAZY, ga_on_queue(p->first, queue), factor);
        const ga_array *total =
            ga_count_nonzero(GA_NEW, ga_not_equal(GA_LAZY, got, wanted), GA_ALL_AXES);
        int64_t count = -1;
        ga_read(&count, sizeof count, GA_I64, total);
        if (ga_scope_end(scope) != GA_OK || count) {
            printf("%s, turn %ld: %" PRId64 " elements differ\n", p->name, turn, count);
            wrong_results++;
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    rounds = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    const long mebibytes = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (rounds < 1 || mebibytes < 1 || mebibytes > 1024) {
        fputs("usage: gpuarray-waiting-soak ROUNDS MIB, with at most 1024 MiB\n", stderr);
        return 2;
    }
    ga_queue *queues[QUEUES] = {ga_queue_open(NULL)};
    if (!queues[0])
        return 1;
    const ga_scope scope = ga_scope_begin();
    for (int k = 0; k < PIPELINES; k++)
        prepare(&pipelines[k], queues[0], mebibytes << 20);
    if (ga_last_status() != GA_OK)
        return 1;

    pthread_t threads[QUEUES];
    for (int k = 0; k < QUEUES; k++) {
        queues[k] = k ? ga_queue_new(ga_queue_context(queues[0]), 0, 0) : queues[0];
        if (!queues[k] || pthread_create(&threads[k], NULL, soak, queues[k]))
            return 1;
    }
    for (int k = 0; k < QUEUES; k++)
        pthread_join(threads[k], NULL);
    printf("%s\n%ld passed, %ld failed\n", ga_device_name(ga_queue_device(queues[0])),
           rounds * PIPELINES * QUEUES - wrong_results, wrong_results);
    ga_scope_end(scope);
    for (int k = 0; k < QUEUES; k++)
        ga_queue_free(queues[k]);
    return wrong_results != 0;
}
