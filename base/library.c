#include "base/library.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/trial.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void *library_open(const char *file, Error *error) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (library)
        return library;
    /* dlopen has no error codes. Its message starts with the file at fault, which may be one that this needs.
     */
    const char *cause = dlerror();
    size_t length = strlen(file);
    if (strncmp(cause, file, length) == 0 && cause[length] == ':' && strstr(cause, strerror(ENOENT)))
        error_set(error, ERROR_SYSTEM, "%s is not found", file);
    else
        error_set(error, ERROR_LIMIT, "%s is installed, but does not load%s (%s)", file,
                  memory_limit_label().text, cause);
    return NULL;
}

static void open_only(const void *file, Error *error) {
    (void)error;
    library_open(file, &(Error){0});
}

/* Many libraries abort, or wait for ever, when they are refused memory as they load. */
static bool survives_loading(const char *file, Error *error) {
    static Words files, faults;
    if (!memory_is_limited())
        return true;
    size_t place = words_intern(&files, file);
    if (place == faults.count) {
        Error fault = {0};
        trial_run(file, open_only, file, TRIAL_SECONDS, &fault);
        words_add(&faults, fault.text);
    }
    return !*faults.items[place] || error_set(error, ERROR_LIMIT, "%s", faults.items[place]);
}

/* `name` is for the message if all are missing. */
static bool load_first(const char *const files[], const char *name, const Symbol symbols[], const char *fix,
                       Error *error) {
    Error broken = {0};
    for (const char *const *file = files; *file; file++) {
        Error why = {0};
        void *library = survives_loading(*file, &why) ? library_open(*file, &why) : NULL;
        if (why.kind == ERROR_LIMIT)
            error_set(&broken, ERROR_LIMIT, "%s", why.text);
        if (!library)
            continue;
        for (const Symbol *symbol = symbols; symbol->name; symbol++) {
            void *address = dlsym(library, symbol->name);
            if (!address)
                return error_set(error, ERROR_LIMIT, "library too old: %s lacks %s; %s", *file, symbol->name,
                                 fix);
            memcpy(symbol->pointer, &address, sizeof address);
        }
        return true;
    }
    if (!error_ok(&broken))
        return error_set(error, ERROR_LIMIT, "%s", broken.text);
    return error_set(error, ERROR_LIMIT, "library missing: %s; %s", name, fix);
}

bool library_load(const char *const files[], const Symbol symbols[], const char *fix, Error *error) {
    return load_first(files, files[0], symbols, fix, error);
}

bool library_load_from(const char *const folders[], const char *const files[], const Symbol symbols[],
                       const char *fix, Error *error) {
    Words paths = {0};
    for (const char *const *folder = folders; *folder; folder++) {
        for (const char *const *file = files; *file; file++) {
            Text path = {0};
            text_append(&path, "%s/%s", *folder, *file);
            if (access(path.data, F_OK) == 0)
                words_add(&paths, path.data);
            text_free(&path);
        }
    }
    for (const char *const *file = files; *file; file++)
        words_add(&paths, *file);
    *MEMORY_APPEND(paths.items, paths.count) = NULL;
    bool is_loaded = load_first((const char *const *)paths.items, files[0], symbols, fix, error);
    words_free(&paths);
    return is_loaded;
}

void library_name_libc(char *name, size_t size) {
    if (!confstr(_CS_GNU_LIBC_VERSION, name, size))
        snprintf(name, size, "libc");
}
