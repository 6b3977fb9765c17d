/* The tuner's stores. An input is read as it is, and then with a checksum added to each line. A
 * line that is taken survives being written. */
#include "tune/store.h"

#include <inttypes.h>

#include "fuzz.h"

static ga_status check_rewritten(void *context, const ga_line *line)
{
    (void)context;
    if (line->kind == GA_LINE_REMARK)
        return GA_OK;
    ga_text first = {0}, scratch = {0}, second = {0};
    ga_line_write(&first, line);
    ga_text_append(&scratch, first.bytes, first.length - 1);
    require(!strpbrk(scratch.bytes, "\r\n"));

    ga_line_room room;
    const ga_line again = ga_line_read(scratch.bytes, scratch.length, &room);
    require(again.kind == line->kind && again.trial.status == line->trial.status);
    require(again.data == line->data);
    require(again.trial.metric_count == line->trial.metric_count);
    require(strcmp(again.trial.cause, line->trial.cause) == 0);
    ga_line_write(&second, &again);
    require(strcmp(first.bytes, second.bytes) == 0);
    ga_text_free(&first);
    ga_text_free(&scratch);
    ga_text_free(&second);
    return GA_OK;
}

static void read_store(char *text, size_t size)
{
    ga_store store = {.path = "store", .key = &(ga_study_key){.fingerprint = 1}};
    succeeded(ga_store_read(&store, text, size, check_rewritten, NULL));
}

void fuzz(char *bytes, size_t size)
{
    ga_text sealed = {0};
    for (size_t at = 0, length; at <= size; at += length + 1) {
        length = strcspn(bytes + at, "\n");
        ga_text_append(&sealed, bytes + at, length);
        ga_text_format(&sealed, "%016" PRIx64 "\n",
                       ga_fingerprint(GA_FINGERPRINT_START, bytes + at, length));
    }
    read_store(bytes, size);
    read_store(sealed.bytes, sealed.length);
    ga_text_free(&sealed);
}
