#define _GNU_SOURCE /* dladdr and environ */
#include "tune/compiler.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/files.h"
#include "base/integer.h"

enum { MAX_WORDS = 128, LOG_BYTES = 4096 };

/* One run of the compiler, in a folder that only the user can enter. */
typedef struct job {
    char folder[PATH_MAX - 16];
    char source[PATH_MAX], library[PATH_MAX], log_path[PATH_MAX];
    char compiler[LOG_BYTES], flags[LOG_BYTES]; /* cut into words */
    const char *words[MAX_WORDS + 1];
    int count;
    char log[LOG_BYTES];
    bool has_succeeded;
} job;

/* ---- The command ---- */

static ga_status add_word(job *run, const char *word)
{
    if (run->count == MAX_WORDS)
        return ga_fail(GA_ERR_LIMIT, "the compiler's command has over %d words", MAX_WORDS);
    run->words[run->count++] = word;
    return GA_OK;
}

static ga_status add_words(job *run, char room[LOG_BYTES], const char *text)
{
    if (snprintf(room, LOG_BYTES, "%s", text) >= LOG_BYTES)
        return ga_fail(GA_ERR_LIMIT, "the compiler's command is over %d bytes long", LOG_BYTES);
    for (char *rest, *word = strtok_r(room, " \t\r\n", &rest); word;
         word = strtok_r(NULL, " \t\r\n", &rest))
        GA_TRY(add_word(run, word));
    return GA_OK;
}

/* A job that has begun must be ended. */
static ga_status begin(job *run)
{
    *run = (job){0};
    const char *compiler = getenv("CC"), *parent = getenv("TMPDIR");
    GA_TRY(add_words(run, run->compiler, compiler ? compiler : ""));
    if (run->count == 0)
        GA_TRY(add_word(run, "cc"));

    parent = parent && *parent == '/' ? parent : "/tmp";
    snprintf(run->folder, sizeof run->folder, "%s/gpuarray-XXXXXX", parent);
    if (!mkdtemp(run->folder))
        return ga_fail_on_file("cannot make a folder for the compiler in", parent);
    snprintf(run->source, PATH_MAX, "%s/source.c", run->folder);
    snprintf(run->library, PATH_MAX, "%s/library.so", run->folder);
    snprintf(run->log_path, PATH_MAX, "%s/log", run->folder);
    return GA_OK;
}

/* Some flags leave files of their own. */
static void end(const job *run)
{
    DIR *folder = opendir(run->folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(run->folder);
}

/* Gives an error number. */
static int spawn(const job *run, int log, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    if (!(error = posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO)) &&
        !(error = posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO)))
        error =
            posix_spawnp(child, run->words[0], &actions, NULL, (char *const *)run->words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* A program that ignores SIGCHLD is told nothing of its children. Then the output shows. */
static ga_status await(job *run, pid_t child)
{
    int outcome = 0;
    GA_UNINTERRUPTED(waitpid(child, &outcome, 0));
    if (WIFSIGNALED(outcome))
        return ga_fail(GA_ERR_IO, "the compiler \"%s\" was ended by signal %d", run->words[0],
                       WTERMSIG(outcome));
    run->has_succeeded = WEXITSTATUS(outcome) == 0;
    return GA_OK;
}

static ga_status execute(job *run)
{
    const int log =
        GA_UNINTERRUPTED(open(run->log_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (log < 0)
        return ga_fail_on_file("cannot write", run->log_path);
    pid_t child;
    const int error = spawn(run, log, &child);
    errno = error;
    ga_status status =
        error ? ga_fail_on_file("cannot run the compiler, $CC or else cc,", run->words[0])
              : await(run, child);
    if (status == GA_OK && GA_UNINTERRUPTED(pread(log, run->log, sizeof run->log - 1, 0)) < 0)
        status = ga_fail_on_file("cannot read", run->log_path);
    close(log);
    return status;
}

ga_status ga_compiler_version(char *version, size_t size)
{
    job run;
    GA_TRY(begin(&run));
    ga_status status = add_word(&run, "--version");
    if (status == GA_OK)
        status = execute(&run);
    snprintf(version, size, "%.*s", (int)strcspn(run.log, "\r\n"), run.log);
    end(&run);
    if (status == GA_OK && !run.has_succeeded)
        return ga_fail(GA_ERR_IO, "the compiler \"%s\" does not work: %s", run.words[0], version);
    return status;
}

/* ---- Building ---- */

static ga_status write_source(const job *run, const char *source)
{
    const int file =
        GA_UNINTERRUPTED(open(run->source, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    const bool written = file >= 0 && ga_write_exactly(file, (ga_bytes){source, strlen(source)});
    if (file >= 0 && close(file) == 0 && written)
        return GA_OK;
    return ga_fail_on_file("cannot write", run->source);
}

/* Hidden symbols keep a function from being displaced by one of its name in the program. The flags
 * come late, so that they override these, and so that their libraries are searched. */
static ga_status compile(job *run, const char *source, const char *flags)
{
    const char *const words[] = {
        "-O2",
        "-shared",
        "-fPIC",
        "-fvisibility=hidden",
        "-Werror=incompatible-pointer-types",
        "-Werror=int-conversion",
        "-o",
        run->library,
        run->source,
    };
    for (int i = 0; i < GA_LENGTH(words); i++)
        GA_TRY(add_word(run, words[i]));
    GA_TRY(add_words(run, run->flags, flags ? flags : ""));
    GA_TRY(add_word(run, "-lm"));
    GA_TRY(write_source(run, source));
    GA_TRY(execute(run));
    if (!run->has_succeeded || access(run->library, F_OK) != 0)
        return ga_fail(GA_ERR_BUILD, "it does not build with %s:\n%s", run->words[0], run->log);
    return GA_OK;
}

/* An OpenMP runtime's threads outlive the calls that start them, and would crash if it were
 * unloaded with the library that brought it in. */
static void keep_openmp_loaded(void *library)
{
    Dl_info runtime;
    const void *symbol = dlsym(library, "omp_get_max_threads");
    void *kept = symbol && dladdr(symbol, &runtime)
                     ? dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE)
                     : NULL;
    if (kept)
        dlclose(kept);
}

ga_status ga_compile_and_load(const char *source, const char *flags, void **library)
{
    job run;
    GA_TRY(begin(&run));
    ga_status status = compile(&run, source, flags);
    if (status == GA_OK && (*library = dlopen(run.library, RTLD_NOW | RTLD_LOCAL)))
        keep_openmp_loaded(*library);
    else if (status == GA_OK)
        status = ga_fail(GA_ERR_BUILD, "it builds, but does not load: %s", dlerror());
    end(&run);
    return status;
}
