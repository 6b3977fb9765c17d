/* An event is kept only until its work is seen to have ended, at a later command or wait. So the
 * process's profile is complete after the last wait, and can be written at exit with no OpenCL
 * call. */
#include "runtime/profile/profiler.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/setting.h"
#include "runtime/profile/table.h"
#include "runtime/profile/trace.h"

typedef struct ga_pending_work {
    struct ga_pending_work *next;
    cl_event event;
    cl_event opening; /* if not NULL, the work began when this ended */
    int64_t noted;    /* by the host's clock */
    bool is_for[GA_PROFILES];
    int64_t bytes;
    char name[];
} pending_work;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool read_time(cl_event event, cl_profiling_info which, int64_t *time)
{
    return clGetEventProfilingInfo(event, which, sizeof *time, time, NULL) == CL_SUCCESS;
}

static bool has_ended(cl_event event)
{
    cl_int state = CL_COMPLETE;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state <= CL_COMPLETE;
}

static void add_to_profiles(ga_profiler *profiler, const pending_work *work)
{
    int64_t queued, start, end;
    if (!read_time(work->event, CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !(work->opening ? read_time(work->opening, CL_PROFILING_COMMAND_END, &start)
                        : read_time(work->event, CL_PROFILING_COMMAND_START, &start)) ||
        !read_time(work->event, CL_PROFILING_COMMAND_END, &end) || end < start)
        return;
    if (!profiler->knows_clock)
        profiler->host_ahead = work->noted - queued;
    profiler->knows_clock = true;

    for (int i = 0; i < GA_PROFILES; i++) {
        ga_profile *profile = profiler->outputs[i].profile;
        if (!work->is_for[i])
            continue;
        profile->missing--;
        ga_profile_add(profile, profiler->outputs[i].track, (ga_label){work->name, work->bytes},
                       start + profiler->host_ahead, end - start);
    }
}

static void drop_oldest(ga_profiler *profiler)
{
    pending_work *work = profiler->oldest;
    profiler->oldest = work->next;
    clReleaseEvent(work->event);
    if (work->opening)
        clReleaseEvent(work->opening);
    free(work);
}

static void collect(ga_profiler *profiler)
{
    while (profiler->oldest && has_ended(profiler->oldest->event)) {
        add_to_profiles(profiler, profiler->oldest);
        drop_oldest(profiler);
    }
}

/* The new entry belongs to no profile yet. Returns NULL if memory is short. */
static pending_work *append(ga_profiler *profiler, cl_event event, ga_label label)
{
    const size_t length = strnlen(label.name, GA_MAX_PROFILE_NAME_BYTES);
    pending_work *work = calloc(1, sizeof *work + length + 1);
    if (!work)
        return NULL;
    clRetainEvent(event);
    work->event = event;
    work->noted = ga_nanoseconds();
    work->bytes = label.bytes;
    memcpy(work->name, label.name, length);
    *(profiler->oldest ? &profiler->newest->next : &profiler->oldest) = work;
    return profiler->newest = work;
}

static void add(ga_profiler *profiler, cl_event opening, cl_event event, ga_label label)
{
    pthread_mutex_lock(&lock);
    pending_work *work = append(profiler, event, label);
    if (work && opening && clRetainEvent(opening) == CL_SUCCESS)
        work->opening = opening;
    for (int i = 0; i < GA_PROFILES; i++) {
        ga_profile *profile = profiler->outputs[i].profile;
        if (profile)
            profile->missing++;
        if (profile && work)
            work->is_for[i] = true;
    }
    collect(profiler);
    pthread_mutex_unlock(&lock);
}

void ga_profiler_add(ga_profiler *profiler, cl_event event, ga_label label, cl_event *kept)
{
    add(profiler, NULL, event, label);
    if (kept)
        *kept = event;
    else
        clReleaseEvent(event);
}

/* NULL on failure. */
static cl_event new_marker(const ga_profiler *profiler)
{
    cl_event marker;
    if (clEnqueueMarkerWithWaitList(profiler->queue, 0, NULL, &marker) != CL_SUCCESS)
        return NULL;
    return marker;
}

cl_event ga_profiler_open_span(ga_profiler *profiler)
{
    cl_event opening = ga_profiler_is_on(profiler) ? new_marker(profiler) : NULL;
    if (opening)
        clFlush(profiler->queue);
    return opening;
}

void ga_profiler_close_span(ga_profiler *profiler, cl_event opening, ga_label label)
{
    if (!opening)
        return;
    cl_event closing = new_marker(profiler);
    if (closing) {
        add(profiler, opening, closing, label);
        clReleaseEvent(closing);
    }
    clReleaseEvent(opening);
}

void ga_profiler_collect(ga_profiler *profiler)
{
    if (!ga_profiler_is_on(profiler))
        return;
    pthread_mutex_lock(&lock);
    collect(profiler);
    pthread_mutex_unlock(&lock);
}

void ga_profiler_init(ga_profiler *profiler, cl_command_queue queue, const char *device_name)
{
    *profiler = (ga_profiler){.queue = queue, .device_name = device_name};
}

void ga_profiler_destroy(ga_profiler *profiler)
{
    ga_profiler_collect(profiler);
    while (profiler->oldest)
        drop_oldest(profiler);
    ga_profile_free(profiler->outputs[GA_OWN_PROFILE].profile);
}

/* Returns false if that output has a profile already. The marker gives the offset between the two
 * clocks: it is recorded as soon as it is queued, whereas a blocking transfer is recorded later. */
static bool connect_output(ga_profiler *profiler, int output, ga_profile *profile)
{
    cl_event marker = new_marker(profiler);

    pthread_mutex_lock(&lock);
    const bool is_free = !profiler->outputs[output].profile;
    if (is_free) {
        profiler->outputs[output].profile = profile;
        profiler->outputs[output].track = ga_profile_add_track(profile, profiler->device_name);
        profiler->on = true;
    }
    if (is_free && marker)
        append(profiler, marker, (ga_label){"", 0});
    pthread_mutex_unlock(&lock);

    if (marker)
        clReleaseEvent(marker);
    return is_free;
}

/* ---- A queue's own profile ---- */

ga_status ga_profiler_start(ga_profiler *profiler)
{
    cl_command_queue_properties properties;
    GA_TRY(GA_QUERY(CommandQueue, profiler->queue, CL_QUEUE_PROPERTIES, &properties));
    if (!(properties & CL_QUEUE_PROFILING_ENABLE))
        return ga_fail(GA_ERR_QUEUE,
                       "the queue is not timed: make it with ga_queue_new and GA_QUEUE_TIMED");

    ga_profile *profile = ga_profile_new();
    if (!profile)
        return ga_fail(GA_ERR_MEMORY, "out of host memory for a profile");
    if (connect_output(profiler, GA_OWN_PROFILE, profile))
        return GA_OK;
    ga_profile_free(profile);
    return ga_fail(GA_ERR_QUEUE, "the queue is being profiled already");
}

ga_profile *ga_profiler_stop(ga_profiler *profiler)
{
    pthread_mutex_lock(&lock);
    collect(profiler);
    for (pending_work *work = profiler->oldest; work; work = work->next)
        work->is_for[GA_OWN_PROFILE] = false;
    ga_profile *profile = profiler->outputs[GA_OWN_PROFILE].profile;
    profiler->outputs[GA_OWN_PROFILE].profile = NULL;
    profiler->on = profiler->outputs[GA_PROCESS_PROFILE].profile != NULL;
    pthread_mutex_unlock(&lock);
    return profile;
}

/* ---- The process's profile ---- */

static ga_profile *process_profile;
static char trace_path[2 * PATH_MAX]; /* absolute, as the program may change its folder; or "" */

/* Failures are muted: the program's handler may have lost its data by now. */
static void save_process_trace(void)
{
    const bool was_muted = ga_mute_failures(true);
    if (ga_profile_save_trace(process_profile, trace_path) != GA_OK)
        fprintf(stderr, "GPUARRAY_PROFILE: %s\n", ga_muted_cause());
    ga_mute_failures(was_muted);
}

/* The profile is not freed, as other threads and later exit handlers may still add to it. */
__attribute__((destructor)) static void report_at_exit(void)
{
    if (ga_in_forked_child)
        return;
    pthread_mutex_lock(&lock);
    if (process_profile) {
        ga_profile_rank(process_profile);
        fflush(stdout);
        ga_profile_write_table(process_profile, stderr);
    }
    if (*trace_path)
        save_process_trace();
    pthread_mutex_unlock(&lock);
}

/* The path is tried now, while a failure can still be reported. */
static ga_status choose_trace_path(const char *path)
{
    char folder[PATH_MAX] = "";
    if (*path != '/' && !getcwd(folder, sizeof folder))
        return ga_fail_on_file("cannot find the folder of", path);
    GA_TRY(ga_check_trace_path(path));
    snprintf(trace_path, sizeof trace_path, "%s%s%s", folder, *folder ? "/" : "", path);
    return GA_OK;
}

/* Under the lock, with failures muted. `path` is NULL if no trace is wanted. */
static ga_status begin_process_profile(const char *path)
{
    ga_profile *profile = ga_profile_new();
    if (!profile)
        return ga_fail(GA_ERR_MEMORY, "out of host memory for a profile");
    const ga_status status = path ? choose_trace_path(path) : GA_OK;
    if (status == GA_OK)
        process_profile = profile;
    else
        ga_profile_free(profile);
    return status;
}

ga_status ga_process_profile_wanted(bool *wanted)
{
    ga_setting setting;
    GA_TRY(ga_read_path_setting("GPUARRAY_PROFILE", &setting));
    const bool is_path = setting.kind == GA_SETTING_TEXT;
    *wanted = is_path || setting.kind == GA_SETTING_ON;
    if (!*wanted)
        return GA_OK;
    const char *extension = strrchr(setting.text, '.');
    if (is_path && !(extension && strcmp(extension, ".json") == 0))
        return ga_fail(GA_ERR_ARGUMENT,
                       "GPUARRAY_PROFILE is \"%.200s\": use 1 for a table, or a path that ends in "
                       ".json for a trace too",
                       setting.text);

    const bool was_muted = ga_mute_failures(true);
    pthread_mutex_lock(&lock);
    const ga_status status =
        process_profile ? GA_OK : begin_process_profile(is_path ? setting.text : NULL);
    pthread_mutex_unlock(&lock);
    ga_mute_failures(was_muted);
    return status == GA_OK ? GA_OK : ga_fail(status, "GPUARRAY_PROFILE: %s", ga_muted_cause());
}

void ga_profiler_join_process_profile(ga_profiler *profiler)
{
    connect_output(profiler, GA_PROCESS_PROFILE, process_profile);
}
