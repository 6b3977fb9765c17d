/* Records: the requests that a run made, from which another process can fill the disk cache. */
#pragma once

#include "base/files.h"
#include "dispatch/dispatch.h"

/* Equal requests write the same file, so processes may share the folder. */
ga_status ga_record_write(int folder, const ga_program_request *request);

/* The request in a record's bytes, which may be any at all. It points into them, and to `source`.
 * `path` is for messages. */
ga_status ga_record_read(ga_bytes record, const char *path, ga_program_request *request,
                         ga_bytes *source);
