#include "support/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"

static ga_arena paths;
static const char *root; /* holds every folder of this test */
static pid_t owner;

/* Follows no link. */
static void remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return;
    fchmodat(parent, name, S_IRWXU, 0);
    DIR *folder = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            remove_tree(dirfd(folder), entry->d_name);
    }
    closedir(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_folders(void)
{
    if (getpid() == owner)
        remove_tree(AT_FDCWD, root);
}

static char *joined(const char *folder, const char *name)
{
    const size_t size = strlen(folder) + strlen(name) + sizeof "/";
    char *path = ga_arena_allocate(&paths, size, 1);
    cr_assert_not_null(path);
    snprintf(path, size, "%s/%s", folder, name);
    return path;
}

const char *path_in(const char *folder, const char *name)
{
    return joined(folder, name);
}

static const char *new_folder_in(const char *parent)
{
    const char *folder = mkdtemp(joined(parent, "gpuarray-XXXXXX"));
    cr_assert_not_null(folder, "cannot make a folder in %s", parent);
    return folder;
}

const char *temporary_folder(void)
{
    if (!root) {
        const char *parent = getenv("TMPDIR");
        root = new_folder_in(parent && *parent ? parent : "/tmp");
        owner = getpid();
        atexit(remove_folders);
    }
    return new_folder_in(root);
}
