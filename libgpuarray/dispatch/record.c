/* A record is a file that holds the fields below, each with a terminator, then the source, and then
 * the hash of all that. It leaves out the options that the dispatcher adds for a device. */
#include "dispatch/record.h"

#include <inttypes.h>
#include <stdio.h>

#include <gpuarray/cache.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/integer.h"
#include "base/words.h"
#include "dispatch/spirv.h"

enum { FORMAT, LIBRARY_VERSION, LANGUAGE, ENTRY, OPTIONS, FIELDS };

static const char format[] = "gpuarray record 1", opencl_c[] = "OpenCL C", spirv[] = "SPIR-V";

ga_status ga_record_write(int folder, const ga_program_request *request)
{
    const char *const fields[FIELDS] = {
        [FORMAT] = format,
        [LIBRARY_VERSION] = GA_VERSION,
        [LANGUAGE] = request->is_spirv ? spirv : opencl_c,
        [ENTRY] = request->entry,
        [OPTIONS] = request->options ? request->options : "",
    };
    ga_text body = {0};
    for (int i = 0; i < FIELDS; i++)
        ga_text_append(&body, fields[i], strlen(fields[i]) + 1);
    request->write_source(&body, request->subject);

    const uint64_t hash = ga_hash(0, body.bytes, body.length);
    const ga_bytes pieces[] = {{body.bytes, body.length}, {&hash, sizeof hash}};
    char name[128];
    snprintf(name, sizeof name, "%.64s-%016" PRIx64 GA_RECORD_SUFFIX, request->entry, hash);
    ga_status status = body.status;
    if (status == GA_OK && !ga_publish_file(folder, name, pieces, GA_LENGTH(pieces)))
        status = ga_fail_on_file("GPUARRAY_RECORD: cannot write", name);
    ga_text_free(&body);
    return status;
}

/* Takes the hash and the fields off `rest`, which leaves the source. */
static bool split(ga_bytes *rest, const char *fields[FIELDS])
{
    if (rest->size < sizeof(uint64_t))
        return false;
    const char *at = rest->start, *end = at + rest->size - sizeof(uint64_t);
    const uint64_t hash = ga_hash(0, at, (size_t)(end - at));
    for (int i = 0; i < FIELDS; i++) {
        fields[i] = at;
        const char *terminator = memchr(at, '\0', (size_t)(end - at));
        if (!terminator)
            return false;
        at = terminator + 1;
    }
    *rest = (ga_bytes){at, (size_t)(end - at)};
    return memcmp(end, &hash, sizeof hash) == 0;
}

static void write_source(ga_text *source, const void *subject)
{
    const ga_bytes *recorded = subject;
    ga_text_append(source, recorded->start, recorded->size);
}

/* The entry goes into the names of files. */
static bool are_sound(const char *const fields[FIELDS])
{
    const char *entry = fields[ENTRY], *language = fields[LANGUAGE];
    return *entry && !entry[ga_identifier_at(entry).length] &&
           (strcmp(language, opencl_c) == 0 || strcmp(language, spirv) == 0);
}

ga_status ga_record_read(ga_bytes record, const char *path, ga_program_request *request,
                         ga_bytes *source)
{
    const char *fields[FIELDS];
    *source = record;
    if (record.size < sizeof format || memcmp(record.start, format, sizeof format) != 0)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" does not begin with \"%s\"", path, format);
    if (!split(source, fields) || !are_sound(fields))
        return ga_fail(GA_ERR_FORMAT, "the record \"%s\" is damaged", path);
    if (strcmp(fields[LIBRARY_VERSION], GA_VERSION) != 0)
        return ga_fail(
            GA_ERR_UNSUPPORTED,
            "\"%s\" was recorded by gpuarray %.32s, and this is %s: record the run again", path,
            fields[LIBRARY_VERSION], GA_VERSION);

    *request = (ga_program_request){
        .key = record.start,
        .key_size = record.size,
        .entry = fields[ENTRY],
        .options = fields[OPTIONS],
        .write_source = write_source,
        .subject = source,
        .is_spirv = strcmp(fields[LANGUAGE], spirv) == 0,
    };
    return request->is_spirv ? ga_spirv_check(source->start, source->size) : GA_OK;
}
