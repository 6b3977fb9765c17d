/* Why the case in hand failed. The first cause is kept, as later ones follow from it. */
#pragma once

#include <gpuarray/types.h>

/* Records a cause and returns false. */
bool fail(const char *format, ...) GA_PRINTF_(1, 2);

/* Whether `status` is 0, which is success to OpenCL, clFFT and VkFFT alike. Records it if not. */
bool succeeded(int status, const char *call);
#define CALL(function, ...) succeeded((int)function(__VA_ARGS__), #function)

/* Memory aligned to a cache line, to be freed, or NULL after recording a failure. */
void *allocate(size_t bytes);

/* "" if nothing has failed. */
const char *failure(void);
void forget_failure(void);
