#include "runtime/device/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/integer.h"
#include "base/memory.h"

const char *const ga_device_type_names[GA_DEVICE_TYPES] = {
    [GA_DEVICE_GPU] = "gpu",
    [GA_DEVICE_ACCELERATOR] = "accelerator",
    [GA_DEVICE_CPU] = "cpu",
    [GA_DEVICE_OTHER] = "other",
};

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, NVIDIA_VENDOR_ID = 0x10de };

static ga_device devices[MAX_DEVICES];
static const ga_device *addresses[MAX_DEVICES];
static int device_count;

typedef struct adopted_device {
    struct adopted_device *next;
    ga_device device;
} adopted_device;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static adopted_device *adopted;

/* A query that fails leaves zero or an empty text. That is acceptable if the driver does not know
 * the query, but a shortage of resources is reported. */
typedef struct survey {
    cl_device_id device;
    cl_int shortage;
} survey;

static void note(survey *asking, cl_int code)
{
    if (ga_driver_is_exhausted(code))
        asking->shortage = code;
}

#define QUERY(asking, what, result) \
    note(asking, clGetDeviceInfo((asking)->device, what, sizeof(result), &(result), NULL))

static int64_t query_uint(survey *asking, cl_device_info what)
{
    cl_uint value = 0;
    QUERY(asking, what, value);
    return value;
}

static int64_t query_ulong(survey *asking, cl_device_info what)
{
    cl_ulong value = 0;
    QUERY(asking, what, value);
    return (int64_t)(value & INT64_MAX);
}

static int query_size(survey *asking, cl_device_info what)
{
    size_t values[16] = {0}; /* of a list, the first is wanted */
    QUERY(asking, what, values);
    return values[0] < INT32_MAX ? (int)values[0] : INT32_MAX;
}

static ga_device_type type_of(survey *asking)
{
    switch (query_ulong(asking, CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT) {
    case CL_DEVICE_TYPE_GPU:
        return GA_DEVICE_GPU;
    case CL_DEVICE_TYPE_ACCELERATOR:
        return GA_DEVICE_ACCELERATOR;
    case CL_DEVICE_TYPE_CPU:
        return GA_DEVICE_CPU;
    default:
        return GA_DEVICE_OTHER;
    }
}

/* A device that cannot be divided may still count itself as one. */
static int64_t max_sub_devices_of(survey *asking)
{
    cl_device_partition_property ways[16] = {0};
    QUERY(asking, CL_DEVICE_PARTITION_PROPERTIES, ways);
    return ways[0] ? query_uint(asking, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) : 0;
}

/* The text is "OpenCL C <major>.<minor>", and then the vendor's own words. */
static bool has_opencl_c_1_2(survey *asking)
{
    char version[GA_DEVICE_TEXT_BYTES] = "";
    QUERY(asking, CL_DEVICE_OPENCL_C_VERSION, version);
    return strcmp(version, "OpenCL C 1.2") >= 0;
}

/* 64-bit integers are optional only in the embedded profile. */
static bool has_64_bit_integers(survey *asking)
{
    char profile[GA_DEVICE_TEXT_BYTES] = "", extensions[16 << 10] = "";
    QUERY(asking, CL_DEVICE_PROFILE, profile);
    if (strcmp(profile, "EMBEDDED_PROFILE") != 0)
        return true;
    QUERY(asking, CL_DEVICE_EXTENSIONS, extensions);
    return strstr(extensions, "cles_khr_int64");
}

static const char *lack_of(survey *asking)
{
    if (!has_opencl_c_1_2(asking))
        return "OpenCL C 1.2";
    if (!has_64_bit_integers(asking))
        return "64-bit integers";
    const bool is_little_endian = query_uint(asking, CL_DEVICE_ENDIAN_LITTLE);
    return is_little_endian == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
               ? NULL
               : "the host's byte order";
}

ga_status ga_check_device_fits(const ga_device *device)
{
    if (!device->lack)
        return GA_OK;
    return ga_fail(GA_ERR_UNSUPPORTED, "%s (%s) lacks %s, which the library needs", device->name,
                   device->platform_name, device->lack);
}

/* From Volta on, NVIDIA's devices have a memory model that orders one group's accesses after
 * another's. The query is CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV. */
static bool is_volta_or_later(survey *asking)
{
    return query_uint(asking, 0x4000) >= 7;
}

static ga_traits traits_of(survey *asking, bool is_pocl, bool is_mesa)
{
    /* PoCL can drive NVIDIA's hardware too, but with a compiler of its own. */
    const bool is_nvidia = query_uint(asking, CL_DEVICE_VENDOR_ID) == NVIDIA_VENDOR_ID && !is_pocl;
    return (ga_traits){
        .style = type_of(asking) == GA_DEVICE_CPU && !is_mesa ? GA_STYLE_CPU : GA_STYLE_GPU,
        .compute_units = (int)query_uint(asking, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_group_size = (int)ga_lesser(query_size(asking, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                         query_size(asking, CL_DEVICE_MAX_WORK_ITEM_SIZES)),
        .max_parameter_bytes = query_size(asking, CL_DEVICE_MAX_PARAMETER_SIZE),
        .local_bytes = query_ulong(asking, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_buffer_bytes = query_ulong(asking, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .has_fp64 = query_ulong(asking, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
        .is_nvidia = is_nvidia,
        .groups_wait = is_nvidia && is_volta_or_later(asking),
    };
}

cl_int ga_describe_device(cl_platform_id platform, cl_device_id handle, ga_device *device)
{
    survey *asking = &(survey){handle, CL_SUCCESS};
    *device = (ga_device){
        .platform = platform,
        .handle = handle,
        .type = type_of(asking),
        .memory_bytes = query_ulong(asking, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_sub_devices = max_sub_devices_of(asking),
        .lack = lack_of(asking),
        .is_usable = query_uint(asking, CL_DEVICE_AVAILABLE) &&
                     query_uint(asking, CL_DEVICE_COMPILER_AVAILABLE),
        .shares_host_memory = query_uint(asking, CL_DEVICE_HOST_UNIFIED_MEMORY),
        .rounds_divide_and_sqrt =
            query_ulong(asking, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    };
    QUERY(asking, CL_DEVICE_NAME, device->name);
    QUERY(asking, CL_DEVICE_VENDOR, device->vendor);
    QUERY(asking, CL_DEVICE_VERSION, device->version);
    QUERY(asking, CL_DRIVER_VERSION, device->driver_version);
    note(asking, clGetPlatformInfo(platform, CL_PLATFORM_NAME, GA_DEVICE_TEXT_BYTES,
                                   device->platform_name, NULL));
    note(asking, clGetPlatformInfo(platform, CL_PLATFORM_VERSION, GA_DEVICE_TEXT_BYTES,
                                   device->platform_version, NULL));

    const bool is_pocl = strcmp(device->platform_name, "Portable Computing Language") == 0;
    device->compiles_at_launch = is_pocl;
    device->is_mesa = strcmp(device->platform_name, "rusticl") == 0;
    device->traits = traits_of(asking, is_pocl, device->is_mesa);
    return asking->shortage;
}

/* Within a type, a device with memory of its own is taken to be the faster. So is a CPU that runs
 * the CPU style, which llvmpipe does not. */
static bool is_better(const ga_device *a, const ga_device *b)
{
    if (!a->lack != !b->lack)
        return !a->lack;
    if (a->type != b->type)
        return a->type < b->type;
    if (a->traits.style != b->traits.style)
        return a->traits.style == GA_STYLE_CPU;
    return a->shares_host_memory < b->shares_host_memory;
}

/* Equals stay in the loader's order. */
static void insert_in_order(const ga_device *device)
{
    int place = device_count++;
    for (; place > 0 && is_better(device, &devices[place - 1]); place--)
        devices[place] = devices[place - 1];
    devices[place] = *device;
}

static void add_devices_of(cl_platform_id platform, survey *asking)
{
    cl_device_id handles[MAX_DEVICES];
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, handles, &count);
    note(asking, code);
    for (int i = 0; code == CL_SUCCESS && i < ga_lesser(count, MAX_DEVICES); i++) {
        ga_device device;
        const cl_int shortage = ga_describe_device(platform, handles[i], &device);
        note(asking, shortage);
        if (shortage == CL_SUCCESS && device.is_usable && device_count < MAX_DEVICES)
            insert_in_order(&device);
    }
}

/* A broken driver may always claim to be short of resources, so a shortage is reported only if no
 * device was found. */
static cl_int find_devices(void)
{
    survey asking = {0};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    note(&asking, code);
    for (int i = 0; code == CL_SUCCESS && i < ga_lesser(count, MAX_PLATFORMS); i++)
        add_devices_of(platforms[i], &asking);

    int numbers[GA_DEVICE_OTHER + 1] = {0};
    for (int i = 0; i < device_count; i++) {
        ga_device *device = &devices[i];
        snprintf(device->filter, sizeof device->filter, "opencl:%s:%d",
                 ga_device_type_names[device->type], numbers[device->type]++);
        addresses[i] = device;
    }
    return device_count > 0 ? CL_SUCCESS : asking.shortage;
}

ga_device_list ga_all_devices(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static atomic_bool are_found;
    cl_int shortage = CL_SUCCESS;
    if (!are_found) {
        pthread_once(&once, ga_watch_for_fork);
        pthread_mutex_lock(&lock);
        if (!are_found)
            are_found = (shortage = find_devices()) == CL_SUCCESS;
        pthread_mutex_unlock(&lock);
    }
    return (ga_device_list){devices, shortage == CL_SUCCESS ? device_count : 0, shortage};
}

ga_devices ga_root_devices(void)
{
    GA_ENTER();
    const ga_device_list list = ga_all_devices();
    if (ga_driver_status(list.shortage, "list the devices") != GA_OK)
        return GA_FAILED_DEVICES;
    int count = 0;
    while (count < list.count && !list.devices[count].lack)
        count++;
    return (ga_devices){addresses, count};
}

/* Under the lock. */
static const ga_device *find_known(ga_device_list roots, cl_device_id handle)
{
    for (int i = 0; i < roots.count; i++) {
        if (roots.devices[i].handle == handle)
            return &roots.devices[i];
    }
    for (const adopted_device *item = adopted; item; item = item->next) {
        if (item->device.handle == handle)
            return &item->device;
    }
    return NULL;
}

/* Leaves `whole` alone unless the handle is a sub-device. */
static cl_int describe_part(cl_device_id handle, ga_device *device, cl_device_id *whole)
{
    cl_platform_id platform;
    cl_int code =
        clGetDeviceInfo(handle, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    if (code != CL_SUCCESS)
        return code;
    code = clGetDeviceInfo(handle, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), whole, NULL);
    return ga_driver_is_exhausted(code) ? code : ga_describe_device(platform, handle, device);
}

const ga_device *ga_device_adopt(cl_device_id handle)
{
    const ga_device_list roots = ga_all_devices();
    ga_device described;
    cl_device_id whole = NULL;
    const cl_int code = roots.shortage ? roots.shortage : describe_part(handle, &described, &whole);
    if (ga_driver_status(code, "query a device") != GA_OK)
        return NULL;
    const ga_device *parent = whole ? ga_device_adopt(whole) : NULL;
    adopted_device *item = parent || !whole ? ga_allocate(1, sizeof *item) : NULL;
    if (!item)
        return NULL;

    pthread_mutex_lock(&lock);
    const ga_device *known = find_known(roots, handle);
    if (!known) {
        *item = (adopted_device){adopted, described};
        item->device.parent = parent;
        if (parent)
            clRetainDevice(handle);
        adopted = item;
    }
    pthread_mutex_unlock(&lock);
    if (!known)
        return &item->device;
    free(item);
    return known;
}
