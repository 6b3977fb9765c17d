/* Giving a new file the owner, the mode, the ACL and the extended attributes of an old one. */
#pragma once

#include <sys/stat.h>

#include <gpuarray/error.h>

/* `old` describes the file at `path`. Where the owner or the group cannot stay, an ACL names them
 * instead. Nobody gains access, and an ACL that cannot be kept is a failure. */
ga_status ga_inherit_permissions(int file, const char *path, const struct stat *old);
