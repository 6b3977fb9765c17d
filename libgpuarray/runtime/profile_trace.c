/* Chrome's trace format: a "complete" event for each span, on a thread for each queue. */
#include <inttypes.h>

#include "base/integer.h"
#include "runtime/profile.h"

/* The bytes in the UTF-8 character that begins `text`, or 0 if it is malformed. */
static int character_bytes(const unsigned char *text)
{
    static const struct {
        unsigned char first_least, first_most, second_least, second_most;
        int bytes;
    } forms[] = {
        {0xc2, 0xdf, 0x80, 0xbf, 2}, {0xe0, 0xe0, 0xa0, 0xbf, 3}, {0xe1, 0xec, 0x80, 0xbf, 3},
        {0xed, 0xed, 0x80, 0x9f, 3}, {0xee, 0xef, 0x80, 0xbf, 3}, {0xf0, 0xf0, 0x90, 0xbf, 4},
        {0xf1, 0xf3, 0x80, 0xbf, 4}, {0xf4, 0xf4, 0x80, 0x8f, 4},
    };
    for (int i = 0; i < GA_LENGTH(forms); i++) {
        if (text[0] < forms[i].first_least || text[0] > forms[i].first_most ||
            text[1] < forms[i].second_least || text[1] > forms[i].second_most)
            continue;
        int bytes = 2;
        while (bytes < forms[i].bytes && (text[bytes] & 0xc0) == 0x80)
            bytes++;
        return bytes == forms[i].bytes ? bytes : 0;
    }
    return text[0] < 0x80;
}

static void write_escaped(FILE *stream, const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c;) {
        const int bytes = character_bytes(c);
        if (bytes == 0)
            fputs("\\ufffd", stream);
        else if (*c < ' ' || *c == '"' || *c == '\\')
            fprintf(stream, "\\u%04x", *c);
        else
            fwrite(c, 1, (size_t)bytes, stream);
        c += bytes ? bytes : 1;
    }
}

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
    write_escaped(stream, device);
    fputs("\"}}", stream);
}

static void write_span(FILE *stream, const ga_span *span, const char *name, int64_t origin)
{
    fprintf(stream, ",\n{\"ph\":\"X\",\"pid\":1,\"tid\":%d", span->track + 1);
    write_microseconds(stream, "ts", span->start - origin);
    write_microseconds(stream, "dur", span->duration);
    fputs(",\"name\":\"", stream);
    write_escaped(stream, name);
    fprintf(stream, "\",\"args\":{\"bytes\":%" PRId64 "}}", span->bytes);
}

bool ga_profile_write_trace(const ga_profile *profile, FILE *stream)
{
    const int64_t kept = ga_lesser(profile->span_count, GA_PROFILE_MAX_SPANS);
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
        const ga_span *span = &profile->spans[i % GA_PROFILE_MAX_SPANS];
        write_span(stream, span, profile->rows[span->row].name, origin);
    }
    fprintf(stream,
            "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"left out\":\"%" PRId64 "\"}}\n",
            profile->span_count - kept + profile->missing);
    return fflush(stream) == 0 && !ferror(stream);
}
