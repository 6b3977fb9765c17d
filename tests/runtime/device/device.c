#include <stdlib.h>
#include <string.h>

#include <gpuarray/opencl.h>

#include "support/support.h"

TestSuite(device, .init = silence_errors);

Test(device, is_listed_with_the_traits_that_its_driver_reports)
{
    const ga_devices all = ga_root_devices();
    cr_assert_gt(all.n, 0);
    for (int i = 0; i < all.n; i++) {
        const ga_device *device = all.v[i];
        cl_uint units;
        cl_ulong memory;
        char vendor[256];
        cl_device_id handle = ga_device_cl(device);
        clGetDeviceInfo(handle, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
        clGetDeviceInfo(handle, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
        clGetDeviceInfo(handle, CL_DEVICE_VENDOR, sizeof vendor, vendor, NULL);
        cr_assert_eq(ga_device_trait(device, GA_TRAIT_COMPUTE_UNITS), units);
        cr_assert_eq(ga_device_trait(device, GA_TRAIT_MEMORY_BYTES), (int64_t)memory);
        cr_assert_str_eq(ga_device_text(device, GA_TEXT_VENDOR), vendor);
        cr_assert_str_eq(ga_device_text(device, GA_TEXT_NAME), ga_device_name(device));
        cr_assert_eq(ga_device_find(ga_device_text(device, GA_TEXT_FILTER)), device);
        cr_assert_eq(ga_device_from_cl(handle), device);
        cr_assert_null(ga_device_parent(device));
        cr_assert_geq(ga_device_trait(device, GA_TRAIT_TYPE),
                      ga_device_trait(all.v[i ? i - 1 : 0], GA_TRAIT_TYPE));
    }

    cr_assert_eq(ga_device_trait(all.v[0], (ga_trait_id)99), -1);
    assert_failed(GA_ERR_ARGUMENT, "ga_device_trait: there is no trait 99");
    cr_assert_str_empty(ga_device_text(all.v[0], (ga_text_id)-1));
    assert_failed(GA_ERR_ARGUMENT, "there is no text -1");
    cr_assert_eq(ga_device_trait(ga_device_find("abacus"), GA_TRAIT_TYPE), -1);
    assert_failed(GA_ERR_NO_DEVICE, ga_device_name(all.v[0]));
}

Test(device, is_the_default_for_a_stated_reason)
{
    const ga_devices all = ga_root_devices();
    unsetenv("GPUARRAY_DEVICE");
    cr_assert_eq(ga_device_find(NULL), all.v[0]);
    const bool is_gpu = ga_device_trait(all.v[0], GA_TRAIT_TYPE) == GA_DEVICE_GPU;
    cr_assert(strstr(ga_default_device_reason(), is_gpu ? "GPU is preferred" : "there is no GPU"));

    setenv("GPUARRAY_DEVICE", ga_device_text(all.v[all.n - 1], GA_TEXT_FILTER), 1);
    cr_assert_eq(ga_device_find(""), all.v[all.n - 1]);
    cr_assert(strstr(ga_default_device_reason(), "GPUARRAY_DEVICE"));
}

Test(device, divides_equally_or_by_counts_into_the_same_parts_each_time)
{
    const ga_device *whole = divisible_device();
    const int64_t units = ga_device_trait(whole, GA_TRAIT_COMPUTE_UNITS);
    const ga_devices halves = ga_partition_equally(whole, units / 2);
    const ga_devices uneven = ga_partition_by_counts(whole, GA_INTS(1, 3));
    cr_assert(halves.n == 2 && uneven.n == 2, "%s", ga_last_error());
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(ga_device_trait(halves.v[i], GA_TRAIT_COMPUTE_UNITS), units / 2);
        cr_assert_eq(ga_device_trait(uneven.v[i], GA_TRAIT_COMPUTE_UNITS), 1 + 2 * i);
        cr_assert_eq(ga_device_parent(halves.v[i]), whole);
        cr_assert_str_empty(ga_device_text(halves.v[i], GA_TEXT_FILTER));
        cr_assert_eq(ga_device_from_cl(ga_device_cl(uneven.v[i])), uneven.v[i]);
    }
    cr_assert_neq(halves.v[0], halves.v[1]);
    cr_assert_eq(ga_partition_equally(whole, units / 2).v, halves.v);
    cr_assert_neq(ga_partition_by_counts(whole, GA_INTS(1, 2)).v, uneven.v);

    cr_assert_eq(ga_partition_equally(whole, 0).n, -1);
    assert_failed(GA_ERR_ARGUMENT, "cannot have 0 compute units");
    ga_partition_by_counts(whole, GA_INTS(units - 1, 2));
    assert_failed(GA_ERR_ARGUMENT, "cannot have 2 compute units: it needs one, and 1 of the");
    ga_partition_by_counts(whole, GA_INTS(1, INT64_MAX));
    assert_failed(GA_ERR_ARGUMENT, "9223372036854775807");
    ga_partition_by_counts(whole, (ga_ints){0});
    assert_failed(GA_ERR_ARGUMENT, "empty");
    ga_partition_by_counts(whole, (ga_ints){(int64_t[1025]){0}, 1025});
    assert_failed(GA_ERR_LIMIT, "1025 counts");
}

Test(device, divides_by_affinity_or_says_that_it_cannot)
{
    const ga_device *whole = ga_device_find(NULL);
    ga_partition_by_affinity(whole, (ga_affinity)9);
    assert_failed(GA_ERR_ARGUMENT, "there is no affinity 9");

    cl_device_affinity_domain domains = 0;
    clGetDeviceInfo(ga_device_cl(whole), CL_DEVICE_PARTITION_AFFINITY_DOMAIN, sizeof domains,
                    &domains, NULL);
    const ga_devices nodes = ga_partition_by_affinity(whole, GA_AFFINITY_NUMA);
    if (domains & CL_DEVICE_AFFINITY_DOMAIN_NUMA) {
        cr_assert_eq(ga_device_parent(nodes.n > 0 ? nodes.v[0] : NULL), whole, "%s",
                     ga_last_error());
        return;
    }
    cr_assert_null(ga_context_new(nodes));
    assert_failed(GA_ERR_UNSUPPORTED, "cannot be partitioned by NUMA node");
}
