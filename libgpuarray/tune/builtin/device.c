/* Turns one knob at a time, from the defaults, and keeps a setting only on good evidence. */
#include <math.h>
#include <unistd.h>

#include <gpuarray/gpuarray.h>

#include "base/cache_folder.h"
#include "base/error.h"
#include "base/files.h"
#include "base/integer.h"
#include "base/options.h"
#include "runtime/device/tuned.h"
#include "runtime/queue/queue.h"
#include "tune/builtin/ab_test.h"

static const char *const family_names[GA_FAMILIES] = {
    [GA_FAMILY_MAP] = "map",
    [GA_FAMILY_TILE] = "tile",
    [GA_FAMILY_REDUCE] = "reduce",
    [GA_FAMILY_FFT] = "fft",
};

/* A setting must pass a short screening and then a long one, so that chance seldom lets it through.
 */
static const struct screening {
    int rounds;
    double best, worst; /* limits on the best and the worst of the probes' time ratios */
} screenings[] = {{5, 0.97, 1.04}, {GA_MAX_ROUNDS, 0.97, 1.005}};

typedef struct session {
    ga_tune_device_opts options;
    ga_tuned_path path;
    int folder;
    ga_kernel_style style;
    ga_array *input;
    ga_tuning tuning;
} session;

typedef struct outcome {
    const ga_probe *probe; /* that decided it */
    double ratio;
    ga_status failure;
    bool wins;
} outcome;

static outcome run_screening(const session *s, ga_knob_family family, ga_tuning candidate,
                             const struct screening *screening)
{
    const ga_ab_test test = {s->input, s->tuning, candidate, screening->rounds};
    outcome best = {.ratio = INFINITY};
    for (const ga_probe *probe = ga_probes; probe < ga_probes + GA_PROBES; probe++) {
        if (probe->family != family || !ga_probe_applies(probe, s->input))
            continue;
        outcome this = {.probe = probe};
        this.failure = ga_ab_test_run(&test, probe, &this.ratio);
        if (this.failure != GA_OK || this.ratio > screening->worst)
            return this;
        best = this.ratio < best.ratio ? this : best;
    }
    best.wins = best.ratio <= screening->best;
    return best;
}

static void log_trial(FILE *log, const ga_knob *knob, int setting, const outcome *result)
{
    const int percent = (int)ceil(100 * fabs(result->ratio - 1));
    fprintf(log, "%-18s %5d  ", knob->name, knob->values[setting]);
    if (result->failure != GA_OK)
        fprintf(log, "no: %s %s\n", result->probe->name,
                result->failure == GA_ERR_MISMATCH ? "is wrong" : "cannot run");
    else if (result->wins)
        fprintf(log, "kept: %s takes %d%% less\n", result->probe->name, percent);
    else if (result->ratio > 1)
        fprintf(log, "no: %s takes %d%% more\n", result->probe->name, percent);
    else
        fputs("no gain\n", log);
    fflush(log);
}

/* A device may refuse a setting's kernel, which only rules the setting out. */
static ga_status try_setting(session *s, ga_knob_id id, int setting)
{
    const ga_tuning candidate = ga_knob_turned(s->tuning, id, setting);
    outcome result = {.wins = true};
    const bool was_muted = ga_mute_failures(true);
    for (int k = 0; k < GA_LENGTH(screenings) && result.wins; k++)
        result = run_screening(s, ga_knobs[id].family, candidate, &screenings[k]);
    ga_mute_failures(was_muted);

    if (result.failure == GA_ERR_MEMORY || result.failure == GA_ERR_DEVICE)
        return ga_fail(result.failure, "%s while timing the %s under %s %d",
                       result.failure == GA_ERR_MEMORY ? "out of memory" : "the driver failed",
                       result.probe->name, ga_knobs[id].name, ga_knobs[id].values[setting]);
    if (s->options.log)
        log_trial(s->options.log, &ga_knobs[id], setting, &result);
    s->tuning = result.wins ? candidate : s->tuning;
    return GA_OK;
}

static ga_status store(const session *s)
{
    ga_text text = {0};
    ga_tuned_write(&text, s->tuning);
    ga_status status = text.status;
    if (status == GA_OK &&
        !ga_publish_file(s->folder, s->path.name, &(ga_bytes){text.bytes, text.length}, 1))
        status = ga_fail_on_file("cannot store the tuned values in", s->path.folder);
    ga_text_free(&text);
    return status;
}

static ga_status tune_family(session *s, ga_knob_family family)
{
    ga_knob_id ids[GA_KNOBS];
    int count = 0;
    for (ga_knob_id id = 0; id < GA_KNOBS; id++) {
        if (ga_knobs[id].family == family && ga_knobs[id].style == s->style) {
            ids[count++] = id;
            s->tuning = ga_knob_turned(s->tuning, id, 0);
        }
    }
    for (int k = 0; k < count; k++)
        for (int setting = 1; setting < ga_knob_settings(ids[k]); setting++)
            GA_TRY(try_setting(s, ids[k], setting));
    return store(s);
}

static bool is_wanted(const ga_tune_device_opts *options, ga_knob_family family)
{
    return !options->family || strcmp(options->family, family_names[family]) == 0;
}

static ga_status tune_on(session *s, ga_queue *queue)
{
    s->style = ga_queue_traits(queue)->style;
    s->tuning = ga_queue_traits(queue)->tuning;
    GA_TRY(store(s)); /* so that a folder that cannot be written fails now, not in minutes */
    s->input = ga_keep(ga_probe_input(queue, s->options.bytes));
    ga_status status = s->input ? GA_OK : ga_last_status();
    for (ga_knob_family family = 0; family < GA_FAMILIES && status == GA_OK; family++)
        if (is_wanted(&s->options, family))
            status = tune_family(s, family);
    if (status == GA_OK && s->options.log)
        fprintf(s->options.log, "stored in %s/%s\n", s->path.folder, s->path.name);
    ga_free(s->input);
    return status;
}

static ga_status read_options(ga_tune_device_opts *options, const ga_device *device,
                              const ga_tune_device_opts *given)
{
    GA_TRY(ga_options_read(options, sizeof *options, given));
    bool wants_any = false;
    for (ga_knob_family family = 0; family < GA_FAMILIES; family++)
        wants_any |= is_wanted(options, family);
    if (!wants_any)
        return ga_fail(GA_ERR_ARGUMENT,
                       "there is no family \"%.100s\": use map, tile, reduce or fft",
                       options->family);

    const int64_t usual = device->type == GA_DEVICE_CPU ? 64 << 20 : 1 << 30;
    if (options->bytes == 0)
        options->bytes = ga_lesser(usual, device->memory_bytes / 16);
    const int64_t most = ga_lesser(device->traits.max_buffer_bytes, GA_MAX_TUNE_DEVICE_BYTES);
    if (options->bytes < GA_MIN_TUNE_DEVICE_BYTES || options->bytes > most)
        return ga_fail(GA_ERR_LIMIT, "cannot time arrays of %lld bytes: use %d to %lld",
                       (long long)options->bytes, GA_MIN_TUNE_DEVICE_BYTES, (long long)most);
    return GA_OK;
}

ga_status ga_tune_device(const ga_device *device, const ga_tune_device_opts *opts)
{
    GA_ENTER();
    if (!device)
        return ga_fail_null_argument("the device");
    session s = {0};
    GA_TRY(read_options(&s.options, device, opts));
    GA_TRY(ga_check_cache_folder());
    if (!ga_find_tuned_path(device, &s.path))
        return ga_fail(GA_ERR_IO, "the disk cache is off, so there is nowhere to store the values");
    s.folder = ga_open_folder(s.path.folder);
    if (s.folder < 0)
        return ga_fail_on_file("cannot make the folder", s.path.folder);

    /* The tuning has its own context, so the rejected settings' kernels are freed with it. */
    ga_context *context = ga_context_new((ga_devices){&device, 1});
    ga_queue *queue = ga_queue_new(context, 0, 0);
    const ga_status status = queue ? tune_on(&s, queue) : ga_last_status();
    ga_queue_free(queue);
    ga_context_free(context);
    close(s.folder);
    return status;
}
