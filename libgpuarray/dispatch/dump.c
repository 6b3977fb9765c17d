#include "dispatch/dump.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/integer.h"

static ga_status dump(int folder, const ga_build *build, const char *extension,
                      const ga_bytes *pieces, int count)
{
    const uint64_t options = ga_hash(0, build->options.bytes, build->options.length);
    const uint64_t hash = ga_hash(options, build->source.bytes, build->source.length);
    const int stem = (int)ga_lesser((int64_t)strcspn(build->entry, "/."), 64);
    char name[128];
    snprintf(name, sizeof name, "%.*s-%016" PRIx64 ".%s", stem, build->entry, hash, extension);
    return ga_publish_file(folder, name, pieces, count)
               ? GA_OK
               : ga_fail_on_file("GPUARRAY_DUMP: cannot write", name);
}

ga_status ga_dump_source(int folder, const ga_build *build)
{
    static const char label[] = "\n// Options: ";
    const ga_bytes pieces[] = {
        {build->source.bytes, build->source.length},
        {label, strlen(label)},
        {build->options.bytes, strcspn(build->options.bytes, "\r\n")},
        {"\n", 1},
    };
    if (build->is_spirv)
        return dump(folder, build, "spv", pieces, 1);
    return dump(folder, build, "cl", pieces, GA_LENGTH(pieces));
}

ga_status ga_dump_results(int folder, const ga_build *build, const ga_program *program)
{
    size_t size = 0;
    char *log;
    GA_TRY(ga_program_log(program, build->device, &log));
    void *binary = program->failure ? NULL : ga_program_binary(program, &size);
    ga_status status = dump(folder, build, "log", &(ga_bytes){log, strlen(log)}, 1);
    if (binary && status == GA_OK)
        status = dump(folder, build, "bin", &(ga_bytes){binary, size}, 1);
    free(binary);
    free(log);
    return status;
}
