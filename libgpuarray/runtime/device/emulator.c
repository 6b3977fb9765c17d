/* Oclgrind's calls succeed whatever a kernel does. It takes its settings from the environment when
 * a context is made, and writes what it finds to a file, which is read here after each wait. */
#include "runtime/device/emulator.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integer.h"
#include "base/setting.h"
#include "base/text.h"

enum { REPORT_BYTES = 4096 };

struct ga_emulator_log {
    int file;
    off_t checked; /* under the lock */
};

/* Oclgrind cannot run all that its optimiser makes, such as 128-bit integers, nor an intrinsic that
 * comes of inlining. And it prints a count of its warnings in spite of -w. */
const char ga_emulator_build_options[] = " -cl-opt-disable -Dalways_inline= -fno-caret-diagnostics";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ga_device emulator; /* under the lock until it has a handle */

static void *open_library(const char *named)
{
    static const char *const usual[] = {
        "liboclgrind-rt-icd.so",
        "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
        "/usr/lib64/oclgrind/liboclgrind-rt-icd.so",
        "/usr/local/lib/liboclgrind-rt-icd.so",
    };
    if (named)
        return dlopen(named, RTLD_NOW | RTLD_LOCAL);
    void *library = NULL;
    for (int i = 0; i < GA_LENGTH(usual) && !library; i++)
        library = dlopen(usual[i], RTLD_NOW | RTLD_LOCAL);
    return library;
}

/* The library stays loaded, as its device is valid until the process ends. */
static void load(const char *named)
{
    void *library = open_library(named);
    if (!library)
        return;
    const void *address = dlsym(library, "clIcdGetPlatformIDsKHR");
    cl_int (*get_platforms)(cl_uint, cl_platform_id *, cl_uint *);
    memcpy((void *)&get_platforms, (const void *)&address, sizeof address);

    cl_platform_id platform;
    cl_device_id handle;
    if (!get_platforms || get_platforms(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &handle, NULL) != CL_SUCCESS)
        return;
    ga_device found;
    if (ga_describe_device(platform, handle, &found) == CL_SUCCESS &&
        strcmp(found.platform_name, "Oclgrind") == 0) {
        emulator = found;
        emulator.is_emulator = true;
        snprintf(emulator.filter, sizeof emulator.filter, "emulator");
    }
}

ga_status ga_emulator_device(const ga_device **device)
{
    ga_setting setting;
    GA_TRY(ga_read_path_setting("GPUARRAY_OCLGRIND", &setting));
    const char *named = setting.kind == GA_SETTING_TEXT ? setting.text : NULL;
    pthread_mutex_lock(&lock);
    if (!emulator.handle)
        load(named);
    const bool loaded = emulator.handle;
    pthread_mutex_unlock(&lock);

    if (!loaded)
        return ga_fail(GA_ERR_NO_DEVICE,
                       "the emulator needs Oclgrind, which is not in %s: install it (the package "
                       "oclgrind on Debian and Ubuntu), or set GPUARRAY_OCLGRIND to the path of "
                       "its liboclgrind-rt-icd.so",
                       named ? named : "any of the usual places");
    *device = &emulator;
    return GA_OK;
}

/* The environment is put back afterwards, for the program's own children and contexts. */
static cl_context create_logging_to(const char *path, cl_device_id device, cl_int *code)
{
    struct {
        const char *name, *value;
        char *saved;
    } settings[] = {
        {"OCLGRIND_LOG", path, NULL},
        {"OCLGRIND_DATA_RACES", "1", NULL},
        /* Oclgrind's limit on reports counts those of the whole process, so reaching it would hide
           later faults. */
        {"OCLGRIND_MAX_ERRORS", "2147483647", NULL},
    };
    bool set = true;
    for (int i = 0; i < GA_LENGTH(settings); i++) {
        const char *old = getenv(settings[i].name);
        settings[i].saved = old ? strdup(old) : NULL;
        set &= setenv(settings[i].name, settings[i].value, 1) == 0;
    }

    /* A loader refuses a platform that it did not list, so only the device is named. */
    *code = CL_OUT_OF_HOST_MEMORY;
    cl_context context = set ? clCreateContext(NULL, 1, &device, NULL, NULL, code) : NULL;

    for (int i = 0; i < GA_LENGTH(settings); i++) {
        if (settings[i].saved)
            setenv(settings[i].name, settings[i].saved, 1);
        else
            unsetenv(settings[i].name);
        free(settings[i].saved);
    }
    return context;
}

static int make_file_in(const char *folder, char path[PATH_MAX])
{
    if (!folder || !*folder || snprintf(path, PATH_MAX, "%s/gpuarray-XXXXXX", folder) >= PATH_MAX)
        return -1;
    return mkstemp(path);
}

cl_context ga_emulator_create_context(const ga_device *device, ga_emulator_log **log, cl_int *code)
{
    *code = CL_OUT_OF_RESOURCES;
    ga_emulator_log *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    char path[PATH_MAX];
    made->file = make_file_in(getenv("TMPDIR"), path);
    if (made->file < 0)
        made->file = make_file_in("/tmp", path);

    cl_context context = NULL;
    if (made->file >= 0) {
        fcntl(made->file, F_SETFD, FD_CLOEXEC);
        pthread_mutex_lock(&lock);
        context = create_logging_to(path, device->handle, code);
        pthread_mutex_unlock(&lock);
        unlink(path);
    }
    if (context)
        *log = made;
    else
        ga_emulator_log_free(made);
    return context;
}

void ga_emulator_log_free(ga_emulator_log *log)
{
    if (log && log->file >= 0)
        close(log->file);
    free(log);
}

/* Reads the start of the new reports. Oclgrind keeps writing at its own offset, so truncating the
 * file makes it sparse, and the old reports take no room. */
static void take_news(ga_emulator_log *log, char news[REPORT_BYTES])
{
    struct stat facts;
    pthread_mutex_lock(&lock);
    const ssize_t length = pread(log->file, news, REPORT_BYTES - 1, log->checked);
    if (length > 0 && fstat(log->file, &facts) == 0) {
        log->checked = facts.st_size;
        (void)!ftruncate(log->file, 0);
    }
    pthread_mutex_unlock(&lock);
    news[length > 0 ? length : 0] = '\0';
}

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Puts a report on one line, and returns what follows it. A report is a heading and lines that
 * begin with a tab. Those indented further are left out: LLVM's instructions, and quotations of the
 * source that take no account of #line. */
static const char *condense(const char *report, ga_text *summary)
{
    const char *line = report;
    do {
        const size_t length = strcspn(line, "\n");
        const size_t indent = strspn(line, "\t");
        if (length > indent && line[indent] != ' ') {
            ga_text_add(summary, line == report ? "" : "; ");
            for (size_t i = indent; i < length; i++) {
                const bool pads = line[i] == ' ' && (i + 1 == length || line[i + 1] == ' ');
                if (!pads && !(line[i] == ':' && i + 1 == length))
                    ga_text_append(summary, &line[i], 1);
            }
        }
        line += length + (line[length] == '\n');
    } while (*line && *line != '\n');
    return line;
}

ga_status ga_emulator_check(ga_emulator_log *log)
{
    char news[REPORT_BYTES];
    take_news(log, news);
    const char *report = news + strspn(news, "\n");
    if (!*report)
        return GA_OK;

    char room[2 * REPORT_BYTES] = "";
    ga_text summary = GA_TEXT_IN(room);
    const char *rest = condense(report, &summary);
    const bool strays = begins_with(report, "Invalid read") || begins_with(report, "Invalid write");
    const ga_status status = strays ? GA_ERR_BOUNDS : GA_ERR_DEVICE;
    ga_record_failure(status, "the emulator found %s: %s",
                      rest[strspn(rest, "\n")] ? "several faults, the first" : "a fault",
                      summary.bytes);
    ga_text_free(&summary);
    return status;
}
