#include "tune/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/words.h"

typedef struct reading {
    ga_store *store;
    ga_line_taker *take;
    void *context;
    bool has_own, has_foreign; /* among the lines so far that are not empty */
} reading;

/* Takes off what an editor may have added. */
static char *trimmed(char *text, size_t *length)
{
    while (*length > 0 && text[*length - 1] && strchr(" \t\r\n", text[*length - 1]))
        text[--*length] = '\0';
    const size_t skipped = ga_byte_order_mark_at(text);
    *length -= skipped;
    return text + skipped;
}

static ga_status read_line(reading *in, char *text, size_t length)
{
    /* A line may be empty, or the mere start of the tag if its writer was killed. */
    text = trimmed(text, &length);
    if (length < sizeof GA_LINE_TAG && memcmp(text, GA_LINE_TAG, length) == 0)
        return GA_OK;

    /* A version is believed of a whole line, and of the first whatever follows it. */
    ga_line_room room;
    const int version = ga_line_version(text);
    const ga_line line = ga_line_read(text, length, &room);
    if (line.kind == GA_LINE_LATER || (version > GA_LINE_VERSION && !in->has_own))
        return ga_fail(GA_ERR_UNSUPPORTED,
                       "the store \"%s\" has format %d, and version %s knows none past %d",
                       in->store->path, version, GA_VERSION, GA_LINE_VERSION);
    in->has_foreign |= line.kind == GA_LINE_FOREIGN;
    in->has_own |= line.kind != GA_LINE_FOREIGN;
    if (line.kind < GA_LINE_REMARK || line.key != in->store->key->fingerprint)
        return GA_OK;
    in->store->has_key = true;
    return in->take(in->context, &line);
}

ga_status ga_store_read(ga_store *store, char *text, size_t size, ga_line_taker *take,
                        void *context)
{
    reading in = {store, take, context, false, false};
    for (char *const end = text + size, *next; text < end; text = next + 1) {
        next = memchr(text, '\n', (size_t)(end - text));
        next = next ? next : end;
        *next = '\0';
        GA_TRY(read_line(&in, text, (size_t)(next - text)));
    }
    if (in.has_foreign && !in.has_own)
        return ga_fail(GA_ERR_FORMAT, "\"%s\" is not a store of tuning results", store->path);
    return GA_OK;
}

ga_status ga_store_open(ga_store *store, const char *path, bool is_read_only,
                        const ga_study_key *key)
{
    const int mode = is_read_only ? O_RDONLY : O_RDWR | O_CREAT | O_APPEND;
    const int file = GA_UNINTERRUPTED(open(path, mode | O_CLOEXEC | O_NONBLOCK, 0666));
    *store = (ga_store){path, key, .is_open = file >= 0, .file = file};
    if (file < 0 && is_read_only && errno == ENOENT)
        return GA_OK;
    struct stat facts;
    if (file < 0 || fstat(file, &facts) != 0)
        return ga_fail_on_file("cannot open the store", path);
    if (!S_ISREG(facts.st_mode))
        return ga_fail(GA_ERR_IO, "the store \"%s\" is not a regular file", path);

    /* The lock goes with the process, and nobody waits for it. Some file systems have none. */
    store->tracks_beginnings =
        !is_read_only && (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
    return GA_OK;
}

ga_status ga_store_load(ga_store *store, ga_line_taker *take, void *context)
{
    if (!store->is_open)
        return GA_OK;
    const int file = store->file;
    const char *path = store->path;
    struct stat facts;
    if (fstat(file, &facts) != 0 || lseek(file, 0, SEEK_SET) != 0)
        return ga_fail_on_file("cannot read the store", path);
    if (facts.st_size > GA_MAX_TUNE_STORE_BYTES)
        return ga_fail(GA_ERR_LIMIT, "the store \"%s\" is over %d bytes long", path,
                       GA_MAX_TUNE_STORE_BYTES);

    const size_t size = (size_t)facts.st_size;
    char *text = ga_allocate(size + 1, 1);
    if (!text)
        return GA_ERR_MEMORY;
    const ga_status status = ga_read_exactly(file, text, size)
                                 ? ga_store_read(store, text, size, take, context)
                                 : ga_fail_on_file("cannot read the store", path);
    free(text);
    return status;
}

static bool ends_in_mid_line(int file)
{
    struct stat facts;
    char last;
    return fstat(file, &facts) == 0 && facts.st_size > 0 &&
           GA_UNINTERRUPTED(pread(file, &last, 1, facts.st_size - 1)) == 1 && last != '\n';
}

ga_status ga_store_add(ga_store *store, ga_line line)
{
    const bool is_tracking = line.kind == GA_LINE_BEGUN || line.kind == GA_LINE_DROPPED;
    if (!store->is_open || (is_tracking && !store->tracks_beginnings))
        return GA_OK;
    const int file = store->file;
    ga_text text = {0};
    ga_text_add(&text, ends_in_mid_line(file) ? "\n" : "");
    if (!store->has_key)
        ga_line_write_key(&text, store->key);
    line.key = store->key->fingerprint;
    ga_line_write(&text, &line);

    ga_status status = text.status;
    if (status == GA_OK && !ga_write_exactly(file, (ga_bytes){text.bytes, text.length}))
        status = ga_fail_on_file("cannot add to the store", store->path);
    store->has_key |= status == GA_OK;
    ga_text_free(&text);
    return status;
}

void ga_store_close(ga_store *store)
{
    if (store->is_open)
        close(store->file);
}
