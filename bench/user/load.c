#include "bench/user/user.h"

#include "base/file.h"
#include "base/random.h"
#include "base/trial.h"

#define GPUBENCH_ITSELF
#include "include/gpubench.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *user_extension(Language language) {
    static const char *const extensions[] = {
        [LANGUAGE_C] = ".c", [LANGUAGE_CUDA] = ".cu", [LANGUAGE_OPENCL] = ".cl", [LANGUAGE_LIBRARY] = ".so"};
    return extensions[language];
}

bool user_find_language(const char *path, Language *language, Error *error) {
    for (*language = 0; *language <= LANGUAGE_LIBRARY; ++*language)
        if (file_has_extension(path, user_extension(*language)))
            return true;
    return error_set(error, ERROR_USAGE, "%s: the name must end in .c, .cu, .cl or .so", path);
}

static void try_to_open(const void *file, Error *error) {
    (void)error;
    dlopen(file, RTLD_NOW | RTLD_LOCAL);
}

static const UserCode *visited; /* while it runs in the process that prints the results */
static int results_descriptor;

void user_enter(const UserCode *code) {
    visited = code;
    fflush(stdout);
    results_descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (results_descriptor >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
}

void user_leave(void) {
    visited = NULL;
    if (results_descriptor >= 0) {
        fflush(stdout);
        dup2(results_descriptor, STDOUT_FILENO);
        close(results_descriptor);
    }
}

/* A process that has only loaded a library, as a supervisor has, ends before its destructors. They may rely
 * on `prepare` having run, and could change the exit code or print among the results. */
static void guard_exit(int status, void *unused) {
    (void)unused;
    if (visited)
        fprintf(stderr, "gpubench: %s called exit(%d) in describe\n", visited->path, status);
    else if (user_was_called())
        return;
    fflush(NULL);
    _exit(visited ? ERROR_USAGE : status);
}

/* Loading runs the library's constructors. They may crash, hang, or print among the results. */
static void *open_library(const char *file, const UserCode *code, Error *error) {
    Error why = {0};
    if (!trial_run(code->path, try_to_open, file, TRIAL_GPU_SECONDS, &why)) {
        error_set(error, ERROR_USAGE, "%s; look at its constructors and its global variables", why.text);
        return NULL;
    }
    user_enter(code);
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    user_leave();
    if (!library)
        error_set(error, ERROR_USAGE, "%s does not load: %s", code->path, dlerror());
    else
        on_exit(guard_exit, NULL);
    return library;
}

/* From a file in memory, which stays open so that no later library gets its name. */
static void *open_built(UserCode *code, Error *error) {
    Text bytes = {0};
    void *library = NULL;
    if (user_build(code, &bytes, error)) {
        int file = memfd_create("user", MFD_CLOEXEC);
        if (file < 0 || write(file, bytes.data, bytes.length) != (ssize_t)bytes.length)
            error_set(error, ERROR_SYSTEM, "cannot load %s: %s", code->path, strerror(errno));
        else
            library = open_library(label_printf("/proc/self/fd/%d", file).text, code, error);
    }
    text_free(&bytes);
    return library;
}

/* In place, since it may find other libraries beside itself. */
static void *open_prebuilt(UserCode *code, Error *error) {
    Bytes bytes = {0};
    if (!file_read(code->path, SIZE_LIMIT, &bytes, error))
        return NULL;
    code->hash = random_hash(bytes.data, bytes.size, 0);
    bytes_free(&bytes);
    Text path = {0};
    text_append(&path, "%s%s", strchr(code->path, '/') ? "" : "./", code->path);
    void *library = open_library(path.data, code, error);
    text_free(&path);
    return library;
}

static bool has_any_solve(const UserCode *code, Error *error) {
    for (const Type *type = code->workload->types; *type; type++)
        if (user_serves_type(code, *type))
            return true;
    Text expected = {0};
    user_declare_default(code->workload, &expected);
    error_set(error, ERROR_USAGE, "%s has no function for %s; it needs exactly %s%s%s", code->path,
              code->workload->name, code->language == LANGUAGE_LIBRARY ? "this, extern \"C\" in C++: " : "",
              expected.data, code->language == LANGUAGE_OPENCL ? ", under #ifdef GPUBENCH_HOST" : "");
    text_free(&expected);
    return false;
}

bool user_load(UserCode *code, Error *error) {
    if (!user_find_language(code->path, &code->language, error))
        return false;
    code->library = code->language == LANGUAGE_LIBRARY ? open_prebuilt(code, error) : open_built(code, error);
    if (!code->library)
        return false;
    const int *interface = dlsym(code->library, "gpubench_interface");
    if (!interface || *interface != GPUBENCH_INTERFACE)
        return error_set(error, ERROR_USAGE,
                         "%s was not built with this version's gpubench.h; include it, and build again",
                         code->path);
    code->backends = dlsym(code->library, "gpubench_on_cuda") ? ON_CUDA : ON_HOST;
    return (!code->workload || has_any_solve(code, error)) &&
           (code->language != LANGUAGE_OPENCL || user_read_kernels(code, error));
}
