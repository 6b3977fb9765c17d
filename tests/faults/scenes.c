#include "scenes.h"

#include <gpuarray/opencl.h>

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "injector.h"
#include "runtime/queue/queue_private.h"

/* That element i of `a` is first + i * step. */
static void expect_ramp(const ga_array *a, float first, float step)
{
    float got[ELEMENTS] = {0};
    const int64_t size = ga_size(a);
    note(ga_read(got, (size_t)size * sizeof *got, GA_F32, a));
    for (int i = 0; i < size; i++)
        expect(got[i] == first + (float)i * step);
}

static void check(const ga_array *recipe)
{
    note(ga_check(GA_NEW, recipe, NULL));
}

static ga_kernel *new_axpy(void)
{
    return ga_kernel_new(
        GA_KERNEL_DESC(.name = "axpy", .params = "global float *y, float a, global const float *x",
                       .body = "size_t i = get_global_id(0); y[i] = scaled(a, x[i]) + ${offset};",
                       .helpers = GA_SNIPPETS(
                           {"scaled", "float scaled(float a, float x) { return a * x; }"}),
                       .holes = GA_SNIPPETS({"offset", "1"}), .defaults = GA_NAMED("a", 2.0)));
}

/* ---- The runtime ---- */

static void play_first_use(const stage *on)
{
    const ga_device *device = ga_device_find(NULL);
    ga_kernel_free(new_axpy());
    if (!on)
        return;
    ga_device again;
    note(ga_driver_status(ga_describe_device(device->platform, device->handle, &again), "ask"));
    for (ga_trait_id id = GA_TRAIT_TYPE; id <= GA_TRAIT_MAX_SUB_DEVICES; id++)
        expect(ga_device_trait(device, id) == ga_device_trait(&again, id));
    for (ga_text_id id = GA_TEXT_NAME; id <= GA_TEXT_PLATFORM_VERSION; id++)
        expect(id == GA_TEXT_FILTER ||
               strcmp(ga_device_text(device, id), ga_device_text(&again, id)) == 0);
}

static void play_first_listing(const stage *on)
{
    (void)on;
    const ga_devices all = ga_root_devices();
    if (is_sound() ? all.n < 1 : all.n != -1)
        complain("the list has %d devices", all.n);
}

static void play_contexts(const stage *on)
{
    ga_queue *q = ga_queue_open(NULL);
    expect(strstr(ga_context_describe(ga_queue_context(q)), "context of"));
    ga_array *there = ga_empty(q, GA_F32, GA_SHAPE(ROWS, COLUMNS));
    ga_queue_free(q);
    expect_ramp(ga_copy(there, on->x), 0, 1);
}

static void play_transfers(const stage *on)
{
    ga_queue *q = on->queue;
    float *pinned = ga_host_alloc(q, ELEMENTS * sizeof *pinned), columns[ELEMENTS] = {0};
    if (!pinned)
        return;
    ga_event *read;
    note(ga_read_async(pinned, sizeof columns, GA_AUTO, on->x, &read));
    note(ga_event_wait(read));
    ga_event_free(read);

    ga_array *y = ga_empty_like(on->x);
    note(ga_write_async(ga_flip(y, GA_ALL_AXES), pinned, sizeof columns, GA_AUTO, NULL));
    note(ga_read_strided(columns, sizeof columns, GA_AUTO, GA_INTS(1, ROWS), y));
    note(ga_write_strided(y, columns, sizeof columns, GA_AUTO, GA_INTS(1, ROWS)));
    expect_ramp(y, ELEMENTS - 1, -1);
    note(ga_queue_finish(q));
    ga_host_free(q, pinned);
}

static void round_trip(ga_queue *q, int64_t bytes)
{
    static uint8_t sent[GA_BOUNCE_BYTES], received[GA_BOUNCE_BYTES];
    for (int64_t i = 0; i < bytes; i += 4096)
        sent[i]++;
    note(ga_read(received, (size_t)bytes, GA_AUTO, ga_from_host(q, GA_U8, GA_SHAPE(bytes), sent)));
    expect(memcmp(sent, received, (size_t)bytes) == 0);
}

/* Small writes that fill a block of the staging area, and one large enough for huge pages. */
static void play_large_transfers(const stage *on)
{
    for (int i = 0; i < 9; i++)
        round_trip(on->queue, GA_MAX_STAGED_BYTES);
    round_trip(on->queue, 4 << 20);
}

/* The paths of a device with memory of its own, whatever the device is. */
static void play_bounced_transfers(const stage *on)
{
    on->queue->uses_bounce_buffer = true;
    ((ga_pool_traits *)ga_pool_traits_of(ga_context_pool(on->queue->context)))->is_host_memory =
        false;
    round_trip(on->queue, GA_BOUNCE_BYTES);
}

static void play_two_queues(const stage *on)
{
    ga_queue *other = ga_queue_new(ga_queue_context(on->queue), 0, GA_QUEUE_TIMED);
    ga_event *gate = ga_user_event(ga_queue_context(on->queue));
    note(ga_queue_after(on->queue, GA_EVENTS(gate)));
    ga_array *y = ga_add(GA_NEW, on->x, 1.0), *z = ga_on_queue(ga_empty_like(y), other);
    ga_event *before = ga_queue_mark(other);
    ga_add(z, y, 1.0);
    ga_add(y, on->x, 7.0);
    ga_event *after = ga_queue_mark(other);

    bool ended;
    note(ga_event_poll(after, &ended));
    expect(!ended);
    note(ga_event_signal(gate));
    ga_event_free(gate);
    double seconds = -1;
    note(ga_event_elapsed(before, after, &seconds));
    expect(seconds >= 0);
    expect_ramp(z, 2, 1);
    expect_ramp(y, 7, 1);
    ga_event_free(before);
    ga_event_free(after);
    ga_queue_free(other);
}

static void play_profile(const stage *on)
{
    ga_queue *q = ga_queue_new(ga_queue_context(on->queue), 0, GA_QUEUE_TIMED);
    note(ga_profile_start(q));
    if (is_sound()) {
        expect_ramp(ga_add(GA_NEW, ga_on_queue(on->x, q), 3.0), 3, 1);
        ga_profile *profile = ga_profile_stop(q);
        note(ga_profile_save_trace(profile, "trace.json"));
        expect(ga_profile_row_at(profile, 1) || profile->missing > 0);
        ga_profile_free(profile);
    }
    ga_queue_free(q);
}

static void play_opencl_objects(const stage *on)
{
    ga_queue *q = ga_queue_from_cl(ga_queue_cl(on->queue));
    cl_mem memory = ga_array_cl(on->x, NULL);
    ga_event *marker = ga_queue_mark(on->queue), *adopted = ga_event_from_cl(ga_event_cl(marker));
    note(ga_event_wait(adopted));
    expect_ramp(ga_array_from_cl(q, GA_F32, GA_SHAPE(8), memory, 4 * sizeof(float)), 4, 1);
    ga_event_free(adopted);
    ga_event_free(marker);
    ga_queue_free(q);
}

static void play_budget(const stage *on)
{
    note(ga_context_set_budget(ga_queue_context(on->queue), 1024));
    expect_ramp(ga_add(GA_NEW, on->x, 1.0), 1, 1);
    ga_empty_like(on->x);
}

/* ---- Operations ---- */

static void play_views(const stage *on)
{
    const ga_scope inner = ga_scope_begin();
    const ga_array *twice = ga_permute(ga_transpose(GA_NEW, on->x, GA_ALL_AXES), GA_ALL_AXES);
    expect_ramp(ga_scope_return(inner, ga_slice(twice, "::-1, %d", 2)), 82, -COLUMNS);

    char text[32];
    ga_format(text, sizeof text, ga_slice(on->x, "1, :3"));
    expect(strcmp(text, "[16. 17. 18.]") == 0);
}

static void play_formula(const stage *on)
{
    ga_array *recipe =
        ga_eval(GA_LAZY, "a, x -> a*x + sqrt(x) if x > 1/3 else -x", GA_ARGS(2, on->x));
    char plan[256];
    ga_explain(plan, sizeof plan, GA_NEW, recipe);
    expect(strstr(plan, "map"));
    check(recipe);
}

/* Past what the engine keeps on the stack, and in place with an overlap. */
static void play_long_recipe(const stage *on)
{
    ga_array *y = ga_add(GA_NEW, on->x, 0.0), *recipe = ga_flip(y, GA_ALL_AXES);
    for (int i = 0; i < 40; i++)
        recipe = ga_add(GA_LAZY, recipe, 1.0);
    expect_ramp(ga_copy(y, recipe), ELEMENTS - 1 + 40, -1);
}

static void play_reduction(const stage *on)
{
    const ga_array *centred = ga_subtract(GA_LAZY, on->x, ga_mean(GA_LAZY, on->x, GA_AXES(0)));
    check(ga_max(GA_LAZY, centred, GA_AXES(1)));
}

static void play_scan(const stage *on)
{
    check(ga_cumulative_sum(GA_LAZY, on->x, 1));
}

static void play_moves(const stage *on)
{
    const ga_array *rolled = ga_roll(GA_LAZY, on->x, GA_INTS(1), GA_AXES(1));
    const ga_array *joined = ga_concat(GA_LAZY, GA_ARGS(on->x, rolled), 0);
    check(ga_pad(GA_LAZY, joined, GA_INTS(1), GA_INTS(2), GA_PAD_REFLECT));
}

static void play_bad_index(const stage *on)
{
    const ga_array *indices = ga_from_host(on->queue, GA_I32, GA_SHAPE(2), (int32_t[]){1, ROWS});
    ga_take(GA_NEW, on->x, indices, 0);
    note(ga_queue_finish(on->queue));
}

/* A prime length takes Bluestein's tables. */
static void play_fft(const stage *on)
{
    check(ga_fft(GA_LAZY, on->x, GA_FFT_OPTS(.n = GA_INTS(67))));
}

/* The second output overlaps what the values read, so the job is planned twice. */
static void play_several_outputs(const stage *on)
{
    ga_array *copy = ga_copy(GA_NEW, on->x), *peaks = ga_empty(on->queue, GA_F32, GA_SHAPE(ROWS));
    const ga_copies copies =
        GA_COPIES({peaks, ga_max(GA_LAZY, copy, GA_AXES(1))}, {copy, ga_flip(copy, GA_ALL_AXES)});
    note(ga_copy_many(copies));
    expect_ramp(peaks, COLUMNS - 1, COLUMNS);
    expect_ramp(copy, ELEMENTS - 1, -1);
}

static void play_sorts(const stage *on)
{
    const ga_array *falling = ga_flip(ga_reshape(on->x, GA_SHAPE(-1)), GA_ALL_AXES);
    expect_ramp(ga_sort(GA_NEW, falling, NULL), 0, 1);
    check(ga_median(GA_LAZY, on->x, GA_AXES(1)));
    check(ga_searchsorted(GA_LAZY, ga_slice(on->x, "0, :3"), on->x, GA_SIDE_LEFT));
}

/* The top-k is only planned, which reaches its rewrite with nothing to build. */
static void play_long_sort(const stage *on)
{
    const ga_array *line = ga_broadcast_to(ga_slice(on->x, "0, 0"), GA_SHAPE(1 << 20));
    const int64_t length = ga_explain(NULL, 0, GA_NEW, ga_argtop_k(GA_LAZY, line, 5000, NULL));
    expect(length > 0);
    const ga_array *order = ga_argsort(GA_NEW, ga_slice(line, ":9000"), NULL);
    expect_ramp(ga_slice(order, "-9:"), 8991, 1);
}

static void play_selection(const stage *on)
{
    expect_ramp(ga_masked_select(GA_NEW, on->x, ga_greater(GA_LAZY, on->x, 9), NULL), 10, 1);
    expect_ramp(ga_unique(ga_empty(on->queue, GA_F32, GA_SHAPE(ELEMENTS)), on->x, NULL), 0, 1);
}

static void play_bins(const stage *on)
{
    const ga_histogram_opts *rows = GA_HISTOGRAM_OPTS(.bins = ROWS, .high = ELEMENTS);
    expect_ramp(ga_histogram(GA_NEW, on->x, rows), COLUMNS, 0);
    ga_array *sums = ga_copy(GA_NEW, on->x);
    expect_ramp(ga_add_at(sums, ga_astype(GA_LAZY, on->x, GA_I32), on->x), 0, 2);
}

/* A failed call must leave the generator's counter alone. */
static void play_random_product(const stage *on)
{
    ga_rng rng = {.seed = 1};
    const ga_array *weights =
        ga_random_normal(GA_NEW, on->queue, GA_F32, GA_SHAPE(COLUMNS, 8), &rng);
    if (rng.counter != (weights ? COLUMNS * 8 / 4 : 0))
        complain("the counter is at %d", (int)rng.counter);
    check(ga_matmul(GA_LAZY, on->x, weights));
}

/* A block that fails must leave its filter as it was, so the next one still begins the ramp. */
static void play_stream(const stage *on, ga_filter *filter)
{
    const ga_array *ramp = ga_reshape(on->x, GA_SHAPE(-1));
    int64_t done = 0;
    for (int block = 0; block < 3 && filter; block++) {
        const ga_array *delayed = ga_filter_run(
            GA_NEW, filter, ga_slice(ramp, "%d:%d", (int)done + 1, (int)done + COLUMNS + 1));
        expect_ramp(delayed, (float)done, 1);
        done += delayed ? COLUMNS : 0;
    }
    ga_filter_free(filter);
}

static void play_fir_stream(const stage *on)
{
    play_stream(on, ga_filter_fir(ga_slice(on->x, "0, :2"), NULL));
}

static void play_iir_stream(const stage *on)
{
    play_stream(on, ga_filter_sos((const double[]){0, 1, 0, 1, 0, 0}, 1, NULL));
}

static void play_cosine(const stage *on)
{
    check(ga_dct(GA_LAZY, on->x, 2, NULL));
}

static void play_welch(const stage *on)
{
    check(ga_welch(GA_LAZY, ga_reshape(on->x, GA_SHAPE(-1)), GA_SPECTRAL_OPTS(.length = 16)));
}

static void play_verified(const stage *on)
{
    setenv("GPUARRAY_VERIFY", "1", 1);
    ga_queue *q = ga_queue_new(ga_queue_context(on->queue), 0, 0);
    unsetenv("GPUARRAY_VERIFY");
    expect_ramp(ga_add(GA_NEW, ga_on_queue(on->x, q), 5.0), 5, 1);
    ga_queue_free(q);
}

static void play_mismatch(const stage *on)
{
    note(ga_compare(ga_add(GA_NEW, on->x, 1.0), on->x, NULL));
}

/* ---- Users' code ---- */

static void play_kernel(const stage *on)
{
    ga_kernel *axpy = new_axpy();
    float host[ELEMENTS] = {0};
    ga_array *y = ga_empty_like(on->x);
    ga_event *done;
    note(ga_launch(axpy,
                   GA_LAUNCH_OPTS(.global = GA_INTS(ELEMENTS), .local = GA_INTS(COLUMNS),
                                  .named = GA_NAMED("x", on->x), .done = &done),
                   GA_ARGS(y)));
    note(ga_launch(axpy,
                   GA_LAUNCH_OPTS(.global = GA_INTS(ELEMENTS), .local = GA_INTS(COLUMNS),
                                  .after = GA_EVENTS(done)),
                   GA_ARGS(ga_host_buffer(host, sizeof host, GA_AUTO), 3.0, y)));
    expect(host[0] == 4 && host[ELEMENTS - 1] == 6 * (ELEMENTS - 1) + 4);
    ga_event_free(done);
    ga_kernel_free(axpy);
}

static void play_kernel_default(const stage *on)
{
    ga_kernel_free(ga_kernel_new(GA_KERNEL_DESC(.name = "idle", .params = "global const float *x",
                                                .body = "", .defaults = GA_NAMED("x", on->x))));
}

static void play_bad_kernel(const stage *on)
{
    ga_kernel *k =
        ga_kernel_new(GA_KERNEL_DESC(.name = "bad", .source = "kernel void bad() { oops; }"));
    note(ga_kernel_build(k, on->queue));
    if (ga_last_status() == GA_ERR_BUILD && !strstr(ga_last_error(), "oops"))
        complain("the log is missing from: %s", ga_last_error());
    ga_kernel_free(k);
}

static void play_operation(const stage *on)
{
    ga_op *lerp = ga_op_new(
        GA_OP_DESC(.name = "lerp", .params = "a, b, f32 t", .body = "return a + (b - a) * t;"));
    const ga_array *recipe = ga_op_apply(GA_LAZY, lerp, GA_ARGS(on->x, 8.0, 0.25));
    ga_op_free(lerp);
    expect_ramp(recipe, 2, 0.75f);
}

/* ---- Files, in the sweep's own folder ---- */

static void play_disk_cache(const stage *on)
{
    setenv("GPUARRAY_CACHE_DIR", ".", 1);
    setenv("GPUARRAY_RECORD", "records", 1);
    note(ga_disk_cache_clear());
    for (int round = 0; round < 2; round++) {
        note(ga_kernel_cache_clear(on->queue));
        expect_ramp(ga_add(GA_NEW, on->x, 1.0), 1, 1);
    }
    expect(has_struck() || ga_counter(on->queue, GA_COUNT_DISK_HITS) > 0);
    ga_disk_cache_info info;
    note(ga_disk_cache_inspect(&info));
    expect(info.kernels == 1 || ga_counter(on->queue, GA_COUNT_DISK_HITS) == 0);

    glob_t records;
    if (glob("records/*" GA_RECORD_SUFFIX, 0, NULL, &records) == 0)
        note(ga_disk_cache_prebuild(on->queue, records.gl_pathv[0]));
    globfree(&records);
    unsetenv("GPUARRAY_RECORD");
    setenv("GPUARRAY_CACHE_DIR", "off", 1);
}

/* Once there is a file, a failed save must leave it whole. */
static void play_npy(const stage *on)
{
    note(ga_save("x.npy", ga_add(GA_LAZY, on->x, 1.0)));
    expect_ramp(ga_load(on->queue, "x.npy"), 1, 1);
    note(ga_save_npz("x.npz", NULL, GA_ARGS(ga_add(GA_LAZY, on->x, 1.0), 2), true));
    expect_ramp(ga_load_npz(on->queue, "x.npz", "arr_0"), 1, 1);
}

/* A fault in a trial may pass for the configuration's own, and is then no failure. */
static void play_tune(const stage *on)
{
    float y[ELEMENTS] = {0};
    remove("store");
    const ga_array *answer = ga_reshape(on->x, GA_SHAPE(ELEMENTS));
    ga_study *study = ga_tune(
        GA_KERNEL_DESC(.name = "fill", .params = "global float *y, global float *x",
                       .body = "x[get_global_id(0)] = y[get_global_id(0)] = get_global_id(0);"),
        GA_TUNE_OPTS(.params = GA_TUNE_PARAMS({"GROUP", GA_INTS(0, 4)}),
                     .global = GA_INTS(ELEMENTS), .local = "GROUP",
                     .answers = GA_NAMED("y", answer), .runs = 1,
                     .observers = GA_OBSERVERS(ga_builtin_observer(GA_OBSERVE_MEMORY)),
                     .store = "store", .quiet = true),
        GA_ARGS(ga_host_buffer(y, sizeof y, GA_F32), on->x));
    const ga_trial *trial = ga_study_trial_at(study, 1);
    expect(trial && (trial->status == GA_OK || has_struck()));
    if (trial && trial->status == GA_OK)
        ga_kernel_free(ga_study_kernel(study, trial));
    note(ga_study_save_json(study, "study.json"));
    ga_study_free(study);
}

/* ---- Mistakes ---- */

static void play_planted_leak(const stage *on)
{
    ga_event *marker = ga_queue_mark(on->queue);
    if (ga_empty_like(on->x))
        ga_event_free(marker);
}

static void play_planted_damage(const stage *on)
{
    if (!ga_empty_like(on->x))
        ga_write(ga_slice(on->x, "0, 0"), &(float){-1}, sizeof(float), GA_AUTO);
}

const scene scenes[] = {
    {"first-use", .play = play_first_use, .is_first_use = true},
    {"first-listing", .play = play_first_listing, .is_first_use = true},
    {"contexts", .play = play_contexts},
    {"transfers", .play = play_transfers},
    {"large-transfers", .play = play_large_transfers},
    {"bounced-transfers", .play = play_bounced_transfers},
    {"two-queues", .play = play_two_queues},
    {"profile", .play = play_profile},
    {"opencl-objects", .play = play_opencl_objects},
    {"budget", .play = play_budget, .ends_with = GA_ERR_MEMORY},
    {"views", .play = play_views},
    {"formula", .play = play_formula},
    {"long-recipe", .play = play_long_recipe},
    {"reduction", .play = play_reduction},
    {"scan", .play = play_scan},
    {"moves", .play = play_moves},
    {"bad-index", .play = play_bad_index, .ends_with = GA_ERR_BOUNDS},
    {"fft", .play = play_fft},
    {"several-outputs", .play = play_several_outputs},
    {"sorts", .play = play_sorts},
    {"long-sort", .play = play_long_sort},
    {"selection", .play = play_selection},
    {"bins", .play = play_bins},
    {"random-product", .play = play_random_product},
    {"fir-stream", .play = play_fir_stream},
    {"iir-stream", .play = play_iir_stream},
    {"cosine", .play = play_cosine},
    {"welch", .play = play_welch},
    {"verified", .play = play_verified},
    {"mismatch", .play = play_mismatch, .ends_with = GA_ERR_MISMATCH},
    {"kernel", .play = play_kernel},
    {"kernel-default", .play = play_kernel_default},
    {"bad-kernel", .play = play_bad_kernel, .ends_with = GA_ERR_BUILD},
    {"operation", .play = play_operation},
    {"disk-cache", .play = play_disk_cache},
    {"npy", .play = play_npy},
    {"tune", .play = play_tune},
    {"planted-leak", .play = play_planted_leak, .is_planted = true},
    {"planted-damage", .play = play_planted_damage, .is_planted = true},
    {.name = NULL},
};
