/* Ends each program's source: whatever `main` returns, a failure that it left recorded fails it. */
#include <stdio.h>
#include <stdlib.h>

#include <gpuarray/error.h>

__attribute__((destructor)) static void require_no_failure(void)
{
    if (ga_last_status() != GA_OK) {
        fprintf(stderr, "a failure is still recorded: %s\n", ga_last_error());
        _Exit(1);
    }
}
