#include "runtime/profile/trace.h"

/* Chrome's trace format: a "complete" event for each span, on a thread for each queue. */
#include <inttypes.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/files.h"
#include "base/integer.h"
#include "base/json.h"
#include "base/replacement.h"

static void write_microseconds(FILE *stream, const char *key, int64_t nanoseconds)
{
    fprintf(stream, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_track(FILE *stream, int track, const char *device)
{
    fprintf(stream,
            ",\n{\"ph\":\"M\",\"pid\":1,\"tid\":%d,\"name\":\"thread_name\","
            "\"args\":{\"name\":\"queue %d on ",
            track + 1, track + 1);
    ga_json_write_escaped(stream, device);
    fputs("\"}}", stream);
}

static void write_span(FILE *stream, const ga_span *span, const char *name, int64_t origin)
{
    fprintf(stream, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d", span->track + 1);
    write_microseconds(stream, "ts", span->start - origin);
    write_microseconds(stream, "dur", span->duration);
    fputs(",\"name\":\"", stream);
    ga_json_write_escaped(stream, name);
    fprintf(stream, "\",\"args\":{\"bytes\":%" PRId64 "}}", span->bytes);
}

bool ga_profile_write_trace(const ga_profile *profile, FILE *stream)
{
    const int64_t kept = ga_lesser(profile->span_count, GA_MAX_PROFILE_SPANS);
    int64_t origin = INT64_MAX;
    for (int64_t i = 0; i < kept; i++)
        origin = ga_lesser(origin, profile->spans[i].start);

    fputs("{\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"gpuarray\"}}",
          stream);
    for (int track = 0; track < GA_PROFILE_NAMED_TRACKS; track++) {
        if (profile->devices[track])
            write_track(stream, track, profile->devices[track]);
    }
    for (int64_t i = profile->span_count - kept; i < profile->span_count; i++) {
        const ga_span *span = &profile->spans[i % GA_MAX_PROFILE_SPANS];
        write_span(stream, span, profile->rows[span->row].name, origin);
    }
    fprintf(stream,
            "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"left out\":\"%" PRId64 "\"}}\n",
            profile->span_count - kept + profile->missing);
    return fflush(stream) == 0 && !ferror(stream);
}

/* A pipe or a terminal has no old content to keep, and cannot be replaced. */
static bool is_stream(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode));
}

static ga_status stream_trace(const ga_profile *profile, const char *path)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return ga_fail_on_file("cannot write", path);
    const bool written = ga_profile_write_trace(profile, stream);
    return fclose(stream) == 0 && written ? GA_OK : ga_fail_on_file("cannot write", path);
}

ga_status ga_check_trace_path(const char *path)
{
    if (is_stream(path))
        return GA_OK;
    ga_replacement file;
    GA_TRY(ga_replacement_begin(&file, path));
    ga_replacement_end(&file, GA_ERR_IO); /* deletes the draft */
    return GA_OK;
}

ga_status ga_profile_save_trace(const ga_profile *profile, const char *path)
{
    GA_ENTER();
    if (!profile)
        return ga_fail_null_argument("the profile");
    if (!path)
        return ga_fail(GA_ERR_ARGUMENT, "the path is NULL");
    if (is_stream(path))
        return stream_trace(profile, path);
    ga_replacement file;
    GA_TRY(ga_replacement_begin(&file, path));
    const bool written = ga_profile_write_trace(profile, file.stream);
    return ga_replacement_end(&file, written ? GA_OK : ga_fail_on_file("cannot write", path));
}
