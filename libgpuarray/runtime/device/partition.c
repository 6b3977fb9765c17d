/* Sub-devices last as long as root devices do. So that asking again takes no more memory, each
 * partition is made once and remembered. */
#include <inttypes.h>
#include <pthread.h>
#include <string.h>

#include "base/integer.h"
#include "base/memory.h"
#include "runtime/device/device.h"

enum { MAX_COUNTS = 1024 };

/* OpenCL's list of properties: the partition type, its values, and zeros. */
typedef struct request {
    const ga_device *device;
    cl_device_partition_property properties[MAX_COUNTS + 3];
} request;

typedef struct partition {
    struct partition *next;
    request asked;
    int count;
    const ga_device *parts[];
} partition;

static pthread_mutex_t partitions_lock = PTHREAD_MUTEX_INITIALIZER;
static partition *partitions;

/* Gives the partition that is remembered for the request. If there is none, `made` becomes it. */
static partition *remember(const request *asked, partition *made)
{
    pthread_mutex_lock(&partitions_lock);
    partition *found = partitions;
    while (found && memcmp(&found->asked, asked, sizeof *asked) != 0)
        found = found->next;
    if (!found && made) {
        made->next = partitions;
        found = partitions = made;
    }
    pthread_mutex_unlock(&partitions_lock);
    return found;
}

static ga_status create_parts(partition *made)
{
    cl_device_id *handles = ga_allocate((size_t)made->count, sizeof(cl_device_id));
    if (!handles)
        return GA_ERR_MEMORY;
    const cl_int code = clCreateSubDevices(made->asked.device->handle, made->asked.properties,
                                           (cl_uint)made->count, handles, NULL);
    ga_status status = ga_driver_status(code, "partition the device");
    for (int i = 0; code == CL_SUCCESS && i < made->count; i++) {
        if (status == GA_OK && !(made->parts[i] = ga_device_adopt(handles[i])))
            status = GA_ERR_DEVICE;
        clReleaseDevice(handles[i]);
    }
    free((void *)handles);
    return status;
}

static partition *create(const request *asked)
{
    cl_uint count = 0;
    const cl_int code =
        clCreateSubDevices(asked->device->handle, asked->properties, 0, NULL, &count);
    if (ga_driver_status(code, "partition the device") != GA_OK)
        return NULL;
    partition *made = ga_allocate(1, sizeof *made + count * sizeof(ga_device *));
    if (!made)
        return NULL;
    made->asked = *asked;
    made->count = (int)count;
    partition *kept = create_parts(made) == GA_OK ? remember(asked, made) : NULL;
    if (kept != made)
        free(made);
    return kept;
}

static ga_devices divide(const request *asked)
{
    const partition *found = remember(asked, NULL);
    if (!found)
        found = create(asked);
    return found ? (ga_devices){found->parts, found->count} : GA_FAILED_DEVICES;
}

static ga_status check_way(const request *asked, const char *way)
{
    if (!asked->device)
        return ga_fail_null_argument("the device");
    GA_TRY(ga_refuse_forked_child());
    cl_device_partition_property ways[16] = {0};
    if (asked->device->max_sub_devices > 0)
        GA_TRY(GA_QUERY(Device, asked->device->handle, CL_DEVICE_PARTITION_PROPERTIES, &ways));
    for (int i = 0; i < GA_LENGTH(ways); i++) {
        if (ways[i] == asked->properties[0])
            return GA_OK;
    }
    return ga_fail(GA_ERR_UNSUPPORTED, "%s cannot be partitioned %s", asked->device->name, way);
}

static ga_status ask_for_units(request *asked, ga_ints units)
{
    if (units.n < 1 || !units.v)
        return ga_fail(GA_ERR_ARGUMENT, "the list of counts is empty");
    if (units.n > MAX_COUNTS)
        return ga_fail(GA_ERR_LIMIT, "there are %d counts, and the limit is %d", units.n,
                       MAX_COUNTS);

    const int all = asked->device->traits.compute_units;
    int64_t left = all;
    for (int i = 0; i < units.n; i++) {
        if (units.v[i] < 1 || units.v[i] > left)
            return ga_fail(GA_ERR_ARGUMENT,
                           "a sub-device cannot have %" PRId64 " compute units: it needs one, and "
                           "%" PRId64 " of the %d of %s are left",
                           units.v[i], left, all, asked->device->name);
        left -= units.v[i];
        asked->properties[1 + i] = (cl_device_partition_property)units.v[i];
    }
    return GA_OK;
}

static ga_status ask_for_affinity(request *asked, ga_affinity affinity)
{
    static const struct {
        cl_device_affinity_domain domain;
        const char *way;
    } affinities[] = {
        [GA_AFFINITY_NEXT] = {CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, "by affinity"},
        [GA_AFFINITY_NUMA] = {CL_DEVICE_AFFINITY_DOMAIN_NUMA, "by NUMA node"},
        [GA_AFFINITY_L4_CACHE] = {CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, "by L4 cache"},
        [GA_AFFINITY_L3_CACHE] = {CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, "by L3 cache"},
        [GA_AFFINITY_L2_CACHE] = {CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, "by L2 cache"},
        [GA_AFFINITY_L1_CACHE] = {CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, "by L1 cache"},
    };
    if ((unsigned)affinity >= GA_LENGTH(affinities))
        return ga_fail(GA_ERR_ARGUMENT, "there is no affinity %d", (int)affinity);
    GA_TRY(check_way(asked, affinities[affinity].way));

    cl_device_affinity_domain domains = 0;
    clGetDeviceInfo(asked->device->handle, CL_DEVICE_PARTITION_AFFINITY_DOMAIN, sizeof domains,
                    &domains, NULL);
    if (!(domains & affinities[affinity].domain))
        return ga_fail(GA_ERR_UNSUPPORTED, "%s cannot be partitioned %s", asked->device->name,
                       affinities[affinity].way);
    asked->properties[1] = (cl_device_partition_property)affinities[affinity].domain;
    return GA_OK;
}

ga_devices ga_partition_equally(const ga_device *device, int64_t units)
{
    GA_ENTER();
    request asked = {device, {CL_DEVICE_PARTITION_EQUALLY}};
    if (check_way(&asked, "equally") != GA_OK || ask_for_units(&asked, GA_INTS(units)) != GA_OK)
        return GA_FAILED_DEVICES;
    return divide(&asked);
}

ga_devices ga_partition_by_counts(const ga_device *device, ga_ints units)
{
    GA_ENTER();
    request asked = {device, {CL_DEVICE_PARTITION_BY_COUNTS}};
    if (check_way(&asked, "by counts") != GA_OK || ask_for_units(&asked, units) != GA_OK)
        return GA_FAILED_DEVICES;
    return divide(&asked);
}

ga_devices ga_partition_by_affinity(const ga_device *device, ga_affinity affinity)
{
    GA_ENTER();
    request asked = {device, {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN}};
    return ask_for_affinity(&asked, affinity) == GA_OK ? divide(&asked) : GA_FAILED_DEVICES;
}
