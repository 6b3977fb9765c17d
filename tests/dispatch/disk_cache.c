#include "dispatch/disk_cache.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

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
    cache.max_bytes = 2 * facts.st_size;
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
    cr_assert_eq(fchmod(cache.folder, 0770), 0);
    cr_assert_not(opens());
    setenv("GPUARRAY_CACHE_DIR", "off", 1);
    cr_assert_not(opens());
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
