#include "dispatch/record.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "support/support.h"

TestSuite(record, .init = silence_errors);

/* Of this version and with a true checksum. Each "|" stands for a terminator. */
static ga_status read_fields(const char *fields)
{
    ga_text record = {0};
    ga_text_format(&record, "gpuarray record 1|%s|%s", ga_version(), fields);
    for (char *bar = record.bytes; (bar = strchr(bar, '|')); bar++)
        *bar = '\0';
    const uint64_t checksum = ga_hash(0, record.bytes, record.length);
    ga_text_append(&record, &checksum, sizeof checksum);
    ga_program_request request;
    ga_bytes source;
    const ga_status status =
        ga_record_read((ga_bytes){record.bytes, record.length}, "x.record", &request, &source);
    ga_text_free(&record);
    return status;
}

Test(record, with_a_true_checksum_still_needs_sound_fields)
{
    assert_ok(read_fields("OpenCL C|add_2|-w|kernel void add_2() {}"));
    const char *const unsound[] = {"OpenCL C|k|", "OpenCL C|||", "OpenCL C|a/b||", "CUDA|k||"};
    for (size_t i = 0; i < sizeof unsound / sizeof *unsound; i++) {
        cr_assert_eq(read_fields(unsound[i]), GA_ERR_FORMAT, "%s", unsound[i]);
        assert_failed(GA_ERR_FORMAT, "\"x.record\" is damaged");
    }
    read_fields("SPIR-V|k||kernel void k() {}");
    assert_failed(GA_ERR_FORMAT, "not SPIR-V");
}

Test(record, past_its_limit_is_refused_unread)
{
    const char *path = path_in(temporary_folder(), "x.record");
    const int file = creat(path, 0600);
    cr_assert(ftruncate(file, GA_MAX_RECORD_BYTES + 1) == 0 && close(file) == 0);
    ga_queue *queue = open_queue();
    ga_disk_cache_prebuild(queue, path);
    assert_failed(GA_ERR_LIMIT, "over 67108864 bytes");
    ga_queue_free(queue);
}
