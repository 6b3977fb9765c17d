/* One program of small kernels, so that the tests share a build. */
#pragma once

#include "array/fixture.h"

extern const char sample_source[];

/* These assert success, and the kernel lasts until the test ends. */
ga_kernel *sample(const char *name);
#define described(...) keep_kernel(ga_kernel_new(GA_KERNEL_DESC(__VA_ARGS__)))
ga_kernel *keep_kernel(ga_kernel *k);

void close_kernel_fixture(void);
#define KERNEL_SUITE(name) TestSuite(name, .init = open_fixture, .fini = close_kernel_fixture)

/* A global range in work-groups of one, so that PoCL compiles a kernel for one size only. */
#define OVER(count, ...) GA_LAUNCH_OPTS(.global = GA_INTS(count), .local = GA_INTS(1), __VA_ARGS__)

#define assert_launch_fails(k, opts, args, status, fragment)                   \
    do {                                                                       \
        cr_assert_eq(ga_launch(k, opts, args), status, "%s", ga_last_error()); \
        assert_failed(status, fragment);                                       \
    } while (0)

#define assert_description_fails(status, fragment, ...) \
    assert_refused(ga_kernel_new(GA_KERNEL_DESC(__VA_ARGS__)), status, fragment)
