#include "base/permissions.h"

#include <endian.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/memory.h"

static const char acl_name[] = "system.posix_acl_access";

/* ---- Access control lists, in the kernel's little-endian form ---- */

typedef struct posix_acl_xattr_entry acl_entry;

/* It has room for the largest attribute, and for two entries more. */
typedef struct acl {
    struct posix_acl_xattr_header header;
    acl_entry entries[XATTR_SIZE_MAX / sizeof(acl_entry) + 2];
    size_t count;
} acl;

static acl_entry *find_entry(acl *list, int tag, uint32_t id)
{
    for (acl_entry *entry = list->entries; entry < list->entries + list->count; entry++)
        if (le16toh(entry->e_tag) == tag && le32toh(entry->e_id) == id)
            return entry;
    return NULL;
}

static uint16_t rights_of(acl *list, int tag)
{
    const acl_entry *entry = find_entry(list, tag, (uint32_t)ACL_UNDEFINED_ID);
    return entry ? entry->e_perm : 0;
}

static void set_rights(acl *list, int tag, uint16_t rights)
{
    acl_entry *entry = find_entry(list, tag, (uint32_t)ACL_UNDEFINED_ID);
    if (entry)
        entry->e_perm = rights;
}

/* Entries are sorted by tag, and then by id. */
static void grant(acl *list, int tag, uint32_t id, uint16_t rights)
{
    acl_entry *entry = find_entry(list, tag, id);
    if (!entry) {
        entry = list->entries + list->count++;
        for (; entry > list->entries; entry--) {
            const int before = le16toh(entry[-1].e_tag);
            if (before < tag || (before == tag && le32toh(entry[-1].e_id) < id))
                break;
            *entry = entry[-1];
        }
        *entry = (acl_entry){htole16((uint16_t)tag), 0, htole32(id)};
    }
    entry->e_perm |= rights;
}

/* The mask must let the old owner's rights through, so it is first applied to those it limits. */
static void name_old_owners(acl *list, const struct stat *old, const struct stat *new)
{
    const uint16_t mask = rights_of(list, ACL_MASK), owner = rights_of(list, ACL_USER_OBJ);
    if (new->st_uid != old->st_uid) {
        for (acl_entry *entry = list->entries; entry < list->entries + list->count; entry++)
            if (le16toh(entry->e_tag) & (ACL_USER | ACL_GROUP_OBJ | ACL_GROUP))
                entry->e_perm &= mask;
        set_rights(list, ACL_MASK, mask | owner);
        grant(list, ACL_USER, old->st_uid, owner);
    }
    if (new->st_gid != old->st_gid) {
        grant(list, ACL_GROUP, old->st_gid, rights_of(list, ACL_GROUP_OBJ));
        set_rights(list, ACL_GROUP_OBJ, 0);
    }
}

static bool is_absent(int cause)
{
    return cause == ENODATA || cause == ENOTSUP;
}

/* A new file may have taken an ACL from its folder. Some file systems have no modes. */
static bool copy_mode(int file, const struct stat *old, const struct stat *new)
{
    if (fremovexattr(file, acl_name) != 0 && !is_absent(errno))
        return false;
    fchmod(file, old->st_mode & (S_IRWXU | (new->st_gid == old->st_gid ? S_IRWXG : 0) | S_IRWXO));
    return true;
}

/* Setting an ACL sets the mode too. */
static bool copy_access(int file, const char *path, const struct stat *old, acl *list)
{
    struct stat new;
    if (fstat(file, &new) != 0)
        return false;
    const ssize_t size = getxattr(path, acl_name, list, XATTR_SIZE_MAX);
    if (size < 0)
        return is_absent(errno) && copy_mode(file, old, &new);
    list->count = (size_t)size / sizeof(acl_entry);
    name_old_owners(list, old, &new);
    const size_t bytes = sizeof list->header + list->count * sizeof(acl_entry);
    return fsetxattr(file, acl_name, list, bytes, 0) == 0;
}

/* ---- Other attributes ---- */

typedef struct scratch {
    char names[XATTR_LIST_MAX], value[XATTR_SIZE_MAX];
    acl list;
} scratch;

/* These vouch for the old contents. */
static bool is_about_contents(const char *name)
{
    return strcmp(name, "security.capability") == 0 || strcmp(name, "security.ima") == 0 ||
           strcmp(name, "security.evm") == 0;
}

/* One that the user may not read or set is left out. */
static bool copy_attribute(int file, const char *path, const char *name, char *value)
{
    const ssize_t size = getxattr(path, name, value, XATTR_SIZE_MAX);
    return (size >= 0 && fsetxattr(file, name, value, (size_t)size, 0) == 0) || is_absent(errno) ||
           errno == EPERM || errno == EACCES;
}

static bool copy_attributes(int file, const char *path, scratch *room)
{
    const ssize_t size = listxattr(path, room->names, sizeof room->names);
    if (size < 0)
        return is_absent(errno);
    for (const char *name = room->names; name < room->names + size; name += strlen(name) + 1)
        if (strcmp(name, acl_name) != 0 && !is_about_contents(name) &&
            !copy_attribute(file, path, name, room->value))
            return false;
    return true;
}

ga_status ga_inherit_permissions(int file, const char *path, const struct stat *old)
{
    scratch *room = ga_allocate(1, sizeof *room);
    if (!room)
        return GA_ERR_MEMORY;

    /* Only root can give a file away, and only a member can give it to a group. */
    if (fchown(file, old->st_uid, old->st_gid) != 0)
        (void)!fchown(file, (uid_t)-1, old->st_gid);
    const ga_status status =
        copy_attributes(file, path, room) && copy_access(file, path, old, &room->list)
            ? GA_OK
            : ga_fail_on_file("cannot keep the permissions and attributes of", path);
    free(room);
    return status;
}
