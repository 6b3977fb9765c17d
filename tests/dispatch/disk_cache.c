#include "dispatch/disk_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

enum { STRANGER = 65534 }; /* a user id, which only root can give a file or take on */

static const char *root;
static ga_disk_cache cache;

static void set_up(void)
{
    root = temporary_folder();
    setenv("GPUARRAY_CACHE_DIR", root, 1);
    cache = ga_disk_cache_open();
    cr_assert_geq(cache.folder, 0);
}

TestSuite(disk_cache, .init = set_up);

static ga_bytes text(const char *string)
{
    return (ga_bytes){string, strlen(string)};
}

static bool gives(const char *key, ga_bytes expected)
{
    size_t size;
    void *binary = ga_disk_cache_load(&cache, text(key), &size);
    const bool same = binary && size == expected.size && !memcmp(binary, expected.start, size);
    free(binary);
    return same;
}

static bool has(const char *key)
{
    size_t size;
    void *binary = ga_disk_cache_load(&cache, text(key), &size);
    free(binary);
    return binary != NULL;
}

/* Stores a key's binary in the empty cache, and gives the path of its entry. */
static const char *store_first(const char *key, const char *binary)
{
    ga_disk_cache_store(&cache, text(key), text(binary));
    glob_t found;
    cr_assert_eq(glob(path_in(root, "kernels/*"), 0, NULL, &found), 0);
    cr_assert_eq(found.gl_pathc, 1);
    const char *path = path_in("", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

Test(disk_cache, an_entry_with_any_byte_changed_or_of_another_length_is_a_miss)
{
    const int file = open(store_first("the key", "the binary"), O_RDWR);
    char whole[256];
    const ssize_t size = read(file, whole, sizeof whole);
    for (ssize_t i = 0; i < size; i++) {
        cr_assert(gives("the key", text("the binary")));
        cr_assert_eq(pwrite(file, &(char){(char)(whole[i] ^ 1)}, 1, i), 1);
        cr_assert_not(has("the key"), "byte %zd", i);
        cr_assert_eq(pwrite(file, &whole[i], 1, i), 1);
    }
    for (ssize_t length = 0; length <= size + 1; length++) {
        cr_assert_eq(pwrite(file, whole, size, 0), size);
        cr_assert_eq(ftruncate(file, length), 0);
        cr_assert_eq(has("the key"), length == size, "length %zd", length);
    }
    close(file);
}

Test(disk_cache, an_entry_of_another_key_or_a_pipe_in_its_place_is_a_miss)
{
    const char *aside = path_in(root, "aside");
    cr_assert_eq(rename(store_first("key one", "first"), aside), 0);
    const char *entry = store_first("key two", "other");
    cr_assert_eq(rename(aside, entry), 0);
    cr_assert_not(has("key two"));

    cr_assert(unlink(entry) == 0 && mkfifo(entry, 0600) == 0);
    cr_assert_not(has("key two"));
}

Test(disk_cache, drops_the_least_recently_used_of_its_own_files)
{
    const char *long_ago = store_first("a", "binary");
    struct stat facts;
    cr_assert_eq(stat(long_ago, &facts), 0);
    cache = (ga_disk_cache){.folder = cache.folder, .max_bytes = 2 * facts.st_size};
    ga_disk_cache_store(&cache, text("b"), text("binary"));
    const char *foreign = path_in(root, "kernels/notes.txt");
    close(open(foreign, O_CREAT | O_WRONLY, 0600));

    /* All are aged, "a" the most, so that only its use can save it. */
    glob_t found;
    cr_assert_eq(glob(path_in(root, "kernels/*"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        utimensat(AT_FDCWD, found.gl_pathv[i], (struct timespec[]){{2, 0}, {2, 0}}, 0);
    globfree(&found);
    utimensat(AT_FDCWD, long_ago, (struct timespec[]){{1, 0}, {1, 0}}, 0);

    cr_assert(has("a"));
    ga_disk_cache_store(&cache, text("c"), text("binary"));
    cr_assert(has("a") && !has("b") && has("c"));
    cr_assert_eq(access(foreign, F_OK), 0);
}

static int64_t count_files(void)
{
    ga_disk_cache_info info;
    assert_ok(ga_disk_cache_inspect(&info));
    return info.kernels;
}

Test(disk_cache, is_measured_a_bounded_number_of_times_while_it_fills)
{
    enum { ENTRIES = 1000, ENTRY_BYTES = 32 + sizeof(int) + 4 };
    cache.max_bytes = ENTRIES * ENTRY_BYTES;

    /* Each measurement drops the draft, which is old, and too large to stay. */
    const char *draft = path_in(root, "kernels/0123456789abcdef.kernel.1");
    int measurements = -1;
    for (int key = 0; key < ENTRIES; key++) {
        const int file = open(draft, O_WRONLY | O_CREAT | O_EXCL, 0600);
        if (file >= 0) {
            measurements++;
            cr_assert_eq(ftruncate(file, cache.max_bytes), 0);
            cr_assert(futimens(file, (struct timespec[]){{1, 0}, {1, 0}}) == 0 && !close(file));
        }
        ga_disk_cache_store(&cache, (ga_bytes){&key, sizeof key}, text("code"));
    }
    cr_assert(measurements >= 32 && measurements <= 64, "%d", measurements);
    unlink(draft);
    cr_assert_eq(count_files(), ENTRIES);
}

static bool opens(void)
{
    const ga_disk_cache other = ga_disk_cache_open();
    ga_disk_cache_close(&other);
    return other.folder >= 0;
}

Test(disk_cache, is_not_used_when_off_or_where_others_may_write)
{
    struct stat facts;
    cr_assert_eq(fstat(cache.folder, &facts), 0);
    cr_assert_eq(facts.st_mode & 0777, 0700);
    cr_assert(opens());
    cr_assert(fchmod(cache.folder, 0770) == 0 && !opens());
    cr_assert(fchmod(cache.folder, 0707) == 0 && !opens());
    cr_assert(fchmod(cache.folder, 0755) == 0 && opens());
    if (fchown(cache.folder, STRANGER, -1) == 0)
        cr_assert_not(opens());
    setenv("GPUARRAY_CACHE_DIR", "off", 1);
    cr_assert_not(opens());
}

Test(disk_cache, an_entry_is_private_and_one_that_others_may_write_is_replaced)
{
    umask(0);
    const char *entry = store_first("key", "binary");
    struct stat facts;
    cr_assert(stat(entry, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    cr_assert(chmod(entry, 0620) == 0 && !has("key"));
    cr_assert(chmod(entry, 0602) == 0 && !has("key"));
    cr_assert(chmod(entry, 0644) == 0 && has("key"));
    if (chown(entry, STRANGER, -1) == 0)
        cr_assert_not(has("key"));
    ga_disk_cache_store(&cache, text("key"), text("again"));
    cr_assert(gives("key", text("again")));
}

Test(disk_cache, that_is_read_only_still_gives_its_entries)
{
    cr_assert_eq(chmod(store_first("old", "binary"), 0444), 0);
    cr_assert(fchmod(cache.folder, 0555) == 0 && chmod(root, 0555) == 0 && chdir(root) == 0);
    setenv("GPUARRAY_CACHE_DIR", ".", 1);
    const uid_t user = geteuid();
    if (user == 0 && seteuid(STRANGER) != 0)
        cr_skip_test("root may write anywhere, and there is no other user to become");

    ga_disk_cache_close(&cache);
    cache = ga_disk_cache_open();
    ga_disk_cache_store(&cache, text("new"), text("binary"));
    const bool gives_only_the_old = gives("old", text("binary")) && !has("new");
    cr_assert_eq(seteuid(user), 0);
    cr_assert(gives_only_the_old && count_files() == 1 && ga_last_status() == GA_OK);
}

Test(disk_cache, that_is_full_keeps_its_entries_and_no_part_of_another)
{
    store_first("key", "binary");
    const ga_bytes large = {(char[200]){0}, 200};
    struct rlimit usual;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max}), 0);
    ga_disk_cache_store(&cache, text("key"), large);

    /* Without the signal, a write stops midway as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    const bool published = ga_publish_file(cache.folder, "0123456789abcdef.kernel", &large, 1);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    cr_assert(!published && gives("key", text("binary")) && count_files() == 1);
    cr_assert_eq(ga_last_status(), GA_OK);
}

Test(disk_cache, may_be_deleted_while_in_use_and_is_made_again)
{
    cr_assert(unlink(store_first("key", "binary")) == 0 && rmdir(path_in(root, "kernels")) == 0);
    ga_disk_cache_store(&cache, text("key"), text("binary"));
    cr_assert(!has("key") && ga_last_status() == GA_OK);
    ga_disk_cache_close(&cache);
    cache = ga_disk_cache_open();
    store_first("key", "again");
    cr_assert(gives("key", text("again")));
}

Test(disk_cache, defaults_to_the_users_cache_folder)
{
    unsetenv("GPUARRAY_CACHE_DIR");
    setenv("HOME", root, 1);
    setenv("XDG_CACHE_HOME", path_in(root, "xdg"), 1);
    cr_assert(opens() && access(path_in(root, "xdg/gpuarray/kernels"), F_OK) == 0);
    setenv("XDG_CACHE_HOME", "relative", 1);
    cr_assert(opens() && access(path_in(root, ".cache/gpuarray/kernels"), F_OK) == 0);
}

/* Once a process has stored the entry, it must always find a whole one. */
static bool store_and_load(ga_bytes binary, int rounds, int started)
{
    for (int round = 0; round < rounds; round++) {
        ga_disk_cache_store(&cache, text("key"), binary);
        if (!gives("key", binary) || (round == 0 && write(started, "", 1) != 1))
            return false;
    }
    return true;
}

Test(disk_cache, is_shared_by_processes_of_which_one_is_killed)
{
    enum { SIZE = 1 << 18, VICTIM = 0 };
    void *data = random_data(GA_U8, SIZE);
    const ga_bytes binary = {data, SIZE};
    int started[2];
    cr_assert_eq(pipe(started), 0);
    pid_t children[4];
    for (int i = 0; i < 4; i++) {
        children[i] = fork();
        cr_assert_geq(children[i], 0);
        if (children[i] == 0)
            _exit(store_and_load(binary, i == VICTIM ? 100000 : 50, started[1]) ? 0 : 1);
    }
    close(started[1]);
    cr_assert(ga_read_exactly(started[0], (char[4]){0}, 4));
    kill(children[VICTIM], SIGKILL);

    for (int i = 0; i < 4; i++) {
        int status;
        cr_assert_eq(waitpid(children[i], &status, 0), children[i]);
        cr_assert(i == VICTIM ? WIFSIGNALED(status) : status == 0);
    }
    ga_disk_cache_store(&cache, text("key"), text("later"));
    cr_assert(gives("key", text("later")));
    free(data);
}
