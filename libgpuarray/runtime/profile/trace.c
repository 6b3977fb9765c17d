/* Chrome's trace format: a "complete" event for each span, on a thread for each queue. */
#include <inttypes.h>

#include "base/integer.h"
#include "base/json.h"
#include "runtime/profile/profile.h"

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
