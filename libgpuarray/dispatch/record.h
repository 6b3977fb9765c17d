/* Records: the requests that a run made, from which another process can fill the disk cache. */
#pragma once

#include "dispatch/dispatch.h"

/* Equal requests write the same file, so processes may share the folder. */
ga_status ga_record_write(int folder, const ga_program_request *request);
