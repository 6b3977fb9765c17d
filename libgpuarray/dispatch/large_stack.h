/* Drivers run their compilers on the calling thread, and compilers recurse. With PoCL 3.1 on x86-64
 * a small kernel takes about 90 KiB of stack, and a sum of 600 terms 190 KiB. */
#pragma once

/* Calls `task` with at least 4 MiB of stack, and returns when it has. If the calling thread has
 * less, the task runs on a new thread, so it must not record a failure or use other thread-local
 * state. If no thread can be started, the task runs on the caller's stack after all. */
void ga_call_with_large_stack(void (*task)(void *subject), void *subject);
