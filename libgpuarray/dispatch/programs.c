/* A context's programs: found in memory, else loaded from disk, else compiled and then saved.
 *
 * PoCL compiles a kernel's machine code at its first launch, and only a binary that is asked for
 * after that holds it. Asking also costs a further compilation. So there, programs stay unsaved
 * until the host next waits, and no launch is held up. That wait must leave no kernel in flight, in
 * any context: PoCL 3.1 aborts at the end of a kernel if its binary was requested while it ran. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include <gpuarray/cache.h>

#include "base/cache.h"
#include "base/integer.h"
#include "base/memory.h"
#include "base/setting.h"
#include "dispatch/disk_cache.h"
#include "dispatch/dump.h"
#include "dispatch/record.h"
#include "runtime/device/emulator.h"

enum { DEFAULT_CAPACITY = 512, MAX_SOURCE_BYTES = 256 << 20 };
enum { MAX_UNSAVED = 256, MAX_UNSAVED_BYTES = 64 << 20 };

typedef struct unsaved_program {
    struct unsaved_program *next;
    ga_program *program; /* a reference */
    size_t key_size;
    char key[];
} unsaved_program;

typedef struct programs {
    ga_context *context;
    ga_cache *memory;
    pthread_mutex_t count_lock; /* held while its size is copied to the counter */
    ga_disk_cache disk;
    int dump_folder, record_folder; /* or -1 */
    atomic_bool is_strict;
    unsaved_program *_Atomic unsaved;
    atomic_int unsaved_count;
    atomic_size_t unsaved_bytes; /* of their keys */
} programs;

static void save(programs *all, const ga_program *program, ga_bytes key)
{
    size_t size;
    void *binary = ga_program_binary(program, &size);
    if (binary)
        ga_disk_cache_store(&all->disk, key, (ga_bytes){binary, size});
    free(binary);
}

static void empty_unsaved(programs *all, bool saves)
{
    unsaved_program *item = all->unsaved ? atomic_exchange(&all->unsaved, NULL) : NULL;
    while (item) {
        unsaved_program *next = item->next;
        all->unsaved_count--;
        all->unsaved_bytes -= item->key_size;
        if (saves)
            save(all, item->program, (ga_bytes){item->key, item->key_size});
        ga_program_release(item->program);
        free(item);
        item = next;
    }
}

static void save_all(void *state)
{
    empty_unsaved(state, true);
}

static void save_unsaved(void *state)
{
    const programs *all = state;
    if (all->unsaved)
        ga_between_launches(save_all, state);
}

static bool may_put_off_more(const programs *all)
{
    return all->unsaved_count < MAX_UNSAVED && all->unsaved_bytes < MAX_UNSAVED_BYTES;
}

static void save_later(programs *all, ga_program *program, ga_bytes key)
{
    if (!may_put_off_more(all))
        save_unsaved(all);
    unsaved_program *item = may_put_off_more(all) ? malloc(sizeof *item + key.size) : NULL;
    if (!item)
        return;
    *item = (unsaved_program){all->unsaved, ga_program_retain(program), key.size};
    memcpy(item->key, key.start, key.size);
    all->unsaved_count++;
    all->unsaved_bytes += key.size;
    while (!atomic_compare_exchange_weak(&all->unsaved, &item->next, item))
        continue;
}

static void retain_value(void *program)
{
    ga_program_retain(program)->is_cached = true;
}

static void release_value(void *program)
{
    ((ga_program *)program)->is_cached = false;
    ga_program_release(program);
}

static int64_t last_use_of(const void *program)
{
    return ((const ga_program *)program)->last_use;
}

static size_t weigh_value(const void *program)
{
    return ((const ga_program *)program)->source_bytes;
}

bool ga_program_is_cached(const ga_program *program)
{
    return program->is_cached;
}

void ga_program_note_hit(ga_context *context, ga_program *program)
{
    const int64_t hits = ga_counters_add(ga_context_counters(context), GA_COUNT_CACHE_HITS, 1);
    atomic_store_explicit(&program->last_use, hits, memory_order_relaxed);
}

static void destroy_programs(void *state)
{
    programs *all = state;
    save_unsaved(all);
    empty_unsaved(all, false);
    ga_cache_free(all->memory);
    ga_disk_cache_close(&all->disk);
    if (all->dump_folder >= 0)
        close(all->dump_folder);
    if (all->record_folder >= 0)
        close(all->record_folder);
    pthread_mutex_destroy(&all->count_lock);
    free(all);
}

/* Leaves `*folder` alone if the variable is unset or off. */
static ga_status open_named_folder(const char *variable, int *folder)
{
    ga_setting setting;
    GA_TRY(ga_read_path_setting(variable, &setting));
    if (setting.kind == GA_SETTING_ON)
        return ga_fail(GA_ERR_ARGUMENT, "%s is \"%s\", but it takes the path of a folder", variable,
                       setting.text);
    if (setting.kind != GA_SETTING_TEXT || (*folder = ga_open_folder(setting.text)) >= 0)
        return GA_OK;
    char complaint[64];
    snprintf(complaint, sizeof complaint, "%s: cannot make the folder", variable);
    return ga_fail_on_file(complaint, setting.text);
}

static void *create_programs(ga_context *context)
{
    static const ga_cache_values values = {retain_value, release_value, last_use_of, weigh_value,
                                           MAX_SOURCE_BYTES};
    programs *all = ga_allocate(1, sizeof *all);
    if (!all)
        return NULL;
    all->context = context;
    pthread_mutex_init(&all->count_lock, NULL);
    all->disk = ga_disk_cache_open();
    all->dump_folder = all->record_folder = -1;
    bool is_strict = false;
    if (open_named_folder("GPUARRAY_DUMP", &all->dump_folder) == GA_OK &&
        open_named_folder("GPUARRAY_RECORD", &all->record_folder) == GA_OK &&
        ga_read_switch("GPUARRAY_CACHE_STRICT", &is_strict) == GA_OK)
        all->memory = ga_cache_new(DEFAULT_CAPACITY, &values);
    all->is_strict = is_strict;
    if (all->memory)
        return all;
    destroy_programs(all);
    return NULL;
}

static ga_status programs_of(ga_queue *queue, programs **all)
{
    static const ga_slot_type type = {
        .create = create_programs,
        .destroy = destroy_programs,
        .after_wait = save_unsaved,
    };
    if (!queue)
        return ga_fail_null_argument("q");
    *all = ga_context_slot(ga_context_of(queue), GA_SLOT_PROGRAMS, &type);
    return *all ? GA_OK : ga_last_status();
}

/* Only NVIDIA's log says anything about a successful build: its registers and spills. */
static bool dumps_results(const programs *all, const ga_device *device)
{
    return all->dump_folder >= 0 && device->traits.is_nvidia && !all->is_strict;
}

static ga_status write_build(const programs *all, const ga_device *device,
                             const ga_program_request *request, ga_build *build)
{
    *build = (ga_build){.context = ga_context_handle(all->context),
                        .device = device,
                        .entry = request->entry,
                        .is_spirv = request->is_spirv};
    ga_text_add(&build->options, "-cl-std=CL1.2");
    if (device->rounds_divide_and_sqrt)
        ga_text_add(&build->options, " -cl-fp32-correctly-rounded-divide-sqrt");
    if (device->is_mesa)
        ga_text_add(&build->options, " -DGA_MESA");
    if (device->is_emulator)
        ga_text_add(&build->options, ga_emulator_build_options);
    if (dumps_results(all, device))
        ga_text_add(&build->options, " -cl-nv-verbose");
    if (request->options && *request->options)
        ga_text_format(&build->options, " %s", request->options);
    GA_TRY(build->options.status);

    request->write_source(&build->source, request->subject);
    if (!build->is_spirv)
        ga_text_add(&build->source, "\n");
    return build->source.status;
}

/* The terminators keep the fields apart. */
static ga_status begin_disk_key(ga_text *key, const ga_device *device, const char *detail)
{
    const char *const fields[] = {
        GA_VERSION,   device->platform_name, device->platform_version,
        device->name, device->version,       device->driver_version,
        detail,
    };
    for (int i = 0; i < GA_LENGTH(fields); i++)
        ga_text_append(key, fields[i], strlen(fields[i]) + 1);
    return key->status;
}

/* Everything that the binary depends on. */
static ga_status write_disk_key(ga_text *key, const ga_build *build)
{
    GA_TRY(begin_disk_key(key, build->device, build->options.bytes));
    ga_text_append(key, build->source.bytes, build->source.length);
    return key->status;
}

static ga_program *load(programs *all, const ga_build *build, ga_bytes key)
{
    size_t size;
    void *binary = ga_disk_cache_load(&all->disk, key, &size);
    ga_program *program = binary ? ga_program_load(build, binary, size) : NULL;
    free(binary);
    if (program)
        ga_context_count(all->context, GA_COUNT_DISK_HITS, 1);
    return program;
}

static ga_status check_may_compile(const programs *all, const ga_device *device, const char *what,
                                   const char *remedy)
{
    if (!all->is_strict)
        return GA_OK;
    return ga_fail(GA_ERR_BUILD, "the cache is strict, and %s would have to be compiled for %s: %s",
                   what, device->name, remedy);
}

ga_status ga_check_may_compile(ga_queue *queue, const char *what, const char *remedy)
{
    programs *all;
    GA_TRY(programs_of(queue, &all));
    return check_may_compile(all, ga_queue_device(queue), what, remedy);
}

static ga_status load_or_compile(programs *all, const ga_build *build, ga_bytes key,
                                 ga_program **program)
{
    if (all->dump_folder >= 0)
        GA_TRY(ga_dump_source(all->dump_folder, build));
    if (!dumps_results(all, build->device) && (*program = load(all, build, key)))
        return GA_OK;

    GA_TRY(check_may_compile(all, build->device, build->entry,
                             all->disk.folder < 0
                                 ? "the disk cache is not in use"
                                 : "record a run with GPUARRAY_RECORD, for `gpuarray prebuild`"));
    ga_context_count(all->context, GA_COUNT_BUILDS, 1);
    GA_TRY(ga_program_compile(build, program));
    if (dumps_results(all, build->device))
        return ga_dump_results(all->dump_folder, build, *program);
    if ((*program)->failure || all->disk.folder < 0)
        return GA_OK;
    if (build->device->compiles_at_launch)
        save_later(all, *program, key);
    else
        save(all, *program, key);
    return GA_OK;
}

/* `*program` may be set even on failure. */
static ga_status make(programs *all, const ga_device *device, const ga_program_request *request,
                      ga_program **program)
{
    ga_build build;
    ga_text key = {0};
    ga_status status = write_build(all, device, request, &build);
    if (status == GA_OK)
        status = write_disk_key(&key, &build);
    if (status == GA_OK)
        status = load_or_compile(all, &build, (ga_bytes){key.bytes, key.length}, program);
    if (status == GA_OK)
        (*program)->source_bytes = build.source.length;
    if (status == GA_OK && all->record_folder >= 0 && !(*program)->failure)
        status = ga_record_write(all->record_folder, request);
    ga_text_free(&key);
    ga_text_free(&build.source);
    ga_text_free(&build.options);
    return status;
}

/* Call it after each change to the memory cache. The lock keeps an older count from overwriting a
 * newer.
 */
static void settle(programs *all, size_t evictions)
{
    ga_context_count(all->context, GA_COUNT_EVICTIONS, (int64_t)evictions);
    if (evictions > 0)
        ga_context_after_eviction(all->context);
    pthread_mutex_lock(&all->count_lock);
    ga_counters_set(ga_context_counters(all->context), GA_COUNT_CACHED_KERNELS,
                    (int64_t)ga_cache_count(all->memory));
    pthread_mutex_unlock(&all->count_lock);
}

/* A program is built for one device of the context. `*program` may be set even on failure. */
static ga_status find_or_make(programs *all, const ga_device *device,
                              const ga_program_request *request, ga_program **program)
{
    char room[1024];
    ga_text key = GA_TEXT_IN(room);
    ga_text_append(&key, &(uintptr_t){(uintptr_t)device}, sizeof(uintptr_t));
    ga_text_append(&key, request->key, request->key_size);

    ga_status status = key.status;
    if (status == GA_OK && (*program = ga_cache_find(all->memory, key.bytes, key.length))) {
        ga_program_note_hit(all->context, *program);
    } else if (status == GA_OK && (status = make(all, device, request, program)) == GA_OK) {
        (*program)->last_use =
            ga_counters_get(ga_context_counters(all->context), GA_COUNT_CACHE_HITS);
        settle(all, ga_cache_insert(all->memory, key.bytes, key.length, *program));
    }
    ga_text_free(&key);
    return status;
}

static ga_status pick_entry(ga_program *first, const ga_device *device, const char *entry,
                            ga_program **program)
{
    ga_program *picked = NULL;
    if (first->is_built)
        GA_TRY(ga_program_sibling(first, device, entry, &picked));
    const char *failure = picked ? picked->failure : first->failure;
    if (!failure) {
        *program = picked;
        return GA_OK;
    }
    ga_record_failure(GA_ERR_BUILD, "kernel %s does not build on %s: %s", entry, device->name,
                      failure);
    ga_program_release(picked);
    return GA_ERR_BUILD;
}

ga_status ga_program_get(ga_queue *queue, const ga_program_request *request, ga_program **program)
{
    programs *all;
    *program = NULL;
    GA_TRY(programs_of(queue, &all));

    ga_program *found = NULL;
    ga_status status = find_or_make(all, ga_queue_device(queue), request, &found);
    if (status == GA_OK)
        status = pick_entry(found, ga_queue_device(queue), request->entry, program);
    ga_program_release(found);
    return status;
}

ga_status ga_store_fact(ga_queue *queue, const char *fact)
{
    programs *all;
    GA_TRY(programs_of(queue, &all));
    ga_text key = {0};
    const ga_status status = begin_disk_key(&key, ga_queue_device(queue), fact);
    if (status == GA_OK)
        ga_disk_cache_store(&all->disk, (ga_bytes){key.bytes, key.length},
                            (ga_bytes){fact, strlen(fact)});
    ga_text_free(&key);
    return status;
}

ga_status ga_recall_fact(ga_queue *queue, const char *fact, bool *is_known)
{
    programs *all;
    GA_TRY(programs_of(queue, &all));
    ga_text key = {0};
    const ga_status status = begin_disk_key(&key, ga_queue_device(queue), fact);
    size_t size;
    void *entry = status == GA_OK
                      ? ga_disk_cache_load(&all->disk, (ga_bytes){key.bytes, key.length}, &size)
                      : NULL;
    *is_known = entry;
    free(entry);
    ga_text_free(&key);
    return status;
}

ga_status ga_kernel_cache_set_capacity(ga_queue *q, int64_t kernels)
{
    GA_ENTER();
    programs *all;
    GA_TRY(programs_of(q, &all));
    if (kernels < 0)
        return ga_fail(GA_ERR_ARGUMENT, "the capacity is %" PRId64 ", which is negative", kernels);
    settle(all, ga_cache_set_capacity(all->memory, (size_t)kernels));
    return GA_OK;
}

ga_status ga_kernel_cache_clear(ga_queue *q)
{
    GA_ENTER();
    programs *all;
    GA_TRY(programs_of(q, &all));
    ga_cache_clear(all->memory);
    ga_context_after_eviction(all->context);
    settle(all, 0);
    return GA_OK;
}

ga_status ga_kernel_cache_set_strict(ga_queue *q, bool strict)
{
    GA_ENTER();
    programs *all;
    GA_TRY(programs_of(q, &all));
    all->is_strict = strict;
    return GA_OK;
}
