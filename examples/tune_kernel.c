/* Tunes a tiled matrix product, in which one configuration is fast and wrong.
 *
 *     tune_kernel [SIZE [STORE [JSON]]]
 *
 * With a STORE, a second run measures nothing that the first did. */
#include <stdio.h>
#include <stdlib.h>

#include <gpuarray/gpuarray.h>

/* A work-group makes a TILE x TILE block of c, and each of its work-items ROWS elements of that.
 * HASTY is the planted fault: it leaves out every other step of the sum. */
static const char source[] =
    "kernel void product(global float *c, global const float *a, global const float *b, int n)\n"
    "{\n"
    "    local float a_tile[TILE][TILE], b_tile[TILE][TILE];\n"
    "    const int x = get_local_id(0), y = get_local_id(1) * ROWS;\n"
    "    const int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;\n"
    "    float sums[ROWS] = {0};\n"
    "    for (int k = 0; k < n; k += HASTY ? 2 * TILE : TILE) {\n"
    "        for (int r = 0; r < ROWS; r++) {\n"
    "            a_tile[y + r][x] = row + r < n && k + x < n ? a[(row + r) * n + k + x] : 0;\n"
    "            b_tile[y + r][x] = k + y + r < n && column < n ? b[(k + y + r) * n + column] : "
    "0;\n"
    "        }\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        for (int i = 0; i < TILE; i++)\n"
    "            for (int r = 0; r < ROWS; r++)\n"
    "                sums[r] += a_tile[y + r][i] * b_tile[i][x];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    for (int r = 0; r < ROWS; r++)\n"
    "        if (row + r < n && column < n)\n"
    "            c[(row + r) * n + column] = sums[r];\n"
    "}\n";

static bool admits(ga_config config, void *user)
{
    (void)user;
    const int64_t tile = ga_config_value(config, "TILE"), rows = ga_config_value(config, "ROWS");
    const int64_t items = tile * tile / rows;
    if (ga_config_value(config, "HASTY"))
        return tile == 16 && rows == 4;
    return items >= 32 && items <= 256;
}

/* An observer of our own. */
typedef struct speedometer {
    double operations; /* of one launch */
    double least_seconds;
} speedometer;

static ga_status reset(ga_observation *seen)
{
    ((speedometer *)seen->state)->least_seconds = 1e9;
    return GA_OK;
}

static ga_status note_run(ga_observation *seen)
{
    speedometer *meter = seen->state;
    if (!seen->is_sustained && seen->seconds < meter->least_seconds)
        meter->least_seconds = seen->seconds;
    return GA_OK;
}

static ga_status report_speed(ga_observation *seen)
{
    const speedometer *meter = seen->state;
    return ga_report_number(seen, "peak_gflops", 1e-9 * meter->operations / meter->least_seconds);
}

/* Small whole numbers, whose sums are exact in any order. */
static ga_array *make_matrix(ga_queue *q, int64_t n, uint32_t seed)
{
    float *elements = malloc((size_t)(n * n) * sizeof *elements);
    for (int64_t i = 0; elements && i < n * n; i++) {
        seed = seed * 1664525 + 1013904223;
        elements[i] = (float)(seed >> 29) - 3;
    }
    ga_array *matrix = ga_from_host(q, GA_F32, GA_SHAPE(n, n), elements);
    free(elements);
    return matrix;
}

static ga_study *tune(ga_args args, const ga_array *answer, int64_t n, const char *store)
{
    speedometer meter = {.operations = 2.0 * (double)(n * n * n)};
    const ga_observer *observers[4] = {GA_OBSERVER(.name = "speed", .user = &meter,
                                                   .configure = reset, .after_finish = note_run,
                                                   .results = report_speed)};
    int count = 1;
    for (ga_observer_id id = GA_OBSERVE_MEMORY; id <= GA_OBSERVE_NVML; id++)
        if (ga_can_observe(ga_queue_device(ga_queue_of(answer)), id))
            observers[count++] = ga_builtin_observer(id);

    return ga_tune(GA_KERNEL_DESC(.name = "product", .source = source),
                   GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"TILE", GA_INTS(8, 16, 32, 64)},
                                                         {"ROWS", GA_INTS(1, 2, 4, 8, 16, 32)},
                                                         {"HASTY", GA_INTS(0, 1)}),
                                .admits = admits, .global = GA_INTS(n, n),
                                .local = "TILE, TILE / ROWS", .tile = "TILE, TILE",
                                .answers = GA_NAMED("c", answer), .observers = {observers, count},
                                .store = store),
                   args);
}

static void run(ga_queue *q, int64_t n, const char *store, const char *json)
{
    ga_array *a = make_matrix(q, n, 1), *b = make_matrix(q, n, 2), *c = ga_zeros_like(a);
    ga_array *answer =
        ga_sum(GA_NEW, ga_multiply(GA_LAZY, ga_slice(a, ":, :, None"), b), GA_AXES(1));

    ga_study *study = tune(GA_ARGS(c, a, b, n), answer, n, store);
    ga_study_print(study, stdout);
    if (json)
        ga_study_save_json(study, json);

    /* The tuned kernel knows its work-groups, and takes the problem's own size. */
    const ga_trial *best = ga_study_best(study, NULL);
    ga_kernel *product = ga_study_kernel(study, best);
    if (ga_launch(product, GA_LAUNCH_OPTS(.global = GA_INTS(n, n)), GA_ARGS(c, a, b, n)) == GA_OK &&
        ga_compare(c, answer, NULL) == GA_OK)
        printf("launched with TILE=%d and ROWS=%d, the product is right\n",
               (int)ga_config_value(best->config, "TILE"),
               (int)ga_config_value(best->config, "ROWS"));
    ga_kernel_free(product);
    ga_study_free(study);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    int64_t n = argc > 1 ? strtol(argv[1], &end, 10) : 0;
    if (argc > 4 || (end && (*end || n < 17 || n > 16384))) {
        fputs("usage: tune_kernel [SIZE [STORE [JSON]]], with a SIZE of 17 to 16384\n", stderr);
        return 2;
    }
    ga_queue *q = ga_queue_open(NULL);
    if (!q)
        return 1;
    const ga_device *device = ga_queue_device(q);
    if (n == 0)
        n = ga_device_trait(device, GA_TRAIT_TYPE) == GA_DEVICE_GPU ? 2000 : 200;
    printf("a product of %d x %d matrices on %s\n", (int)n, (int)n, ga_device_name(device));

    const ga_scope scope = ga_scope_begin();
    run(q, n, argc > 2 ? argv[2] : NULL, argc > 3 ? argv[3] : NULL);
    const ga_status status = ga_scope_end(scope);
    ga_queue_free(q);
    return status != GA_OK;
}
