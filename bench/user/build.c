/* Builds a user's host code into a shared library, with their C compiler or nvcc.
 *
 * The kernel cache holds two entries for a build. The command's entry lists the files that it read. The
 * library's key covers the command and what those files hold now, so a changed header means a new build. */
#include "bench/user/user.h"

#include "backends/kernel_cache.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/random.h"
#include "base/system.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct Build {
    const UserCode *code;
    Words compiler; /* the program, and the options that name no file */
    Text declarations;
    Text folder; /* a temporary one */
} Build;

static void add_words(Words *words, const char *list) {
    Words each = {0};
    words_split(&each, list, ' ');
    for (size_t i = 0; i < each.count; i++)
        if (each.items[i][0])
            words_add(words, each.items[i]);
    words_free(&each);
}

static void add_format(Words *words, const char *format, const char *first, const char *second) {
    Text word = {0};
    text_append(&word, format, first, second);
    words_add(words, word.data);
    text_free(&word);
}

static const char *setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value && value[strspn(value, " ")] ? value : fallback;
}

/* With no card, the file is still built, so that its errors show. */
static void choose_nvcc(Words *compiler) {
    int cards = backend_count(BACKEND_CUDA, &(Error){0});
    Text found = process_find("nvcc");
    add_words(compiler, setting("NVCC", found.length ? "nvcc" : "/usr/local/cuda/bin/nvcc"));
    text_free(&found);
    add_words(compiler, "-O3 -std=c++17 -lineinfo -Xcompiler=-fPIC,-fopenmp");
    for (int index = 0; index < cards; index++) {
        int capability = backend_describe(BACKEND_CUDA, index).capability;
        const char *own = capability == 90 ? "a" : "";
        words_intern(
            compiler,
            label_printf("-gencode=arch=compute_%d%s,code=sm_%d%s", capability, own, capability, own).text);
    }
    add_words(compiler, setting("NVCCFLAGS", ""));
}

static void choose_compiler(Build *build) {
    const UserCode *code = build->code;
    if (code->language != LANGUAGE_CUDA) {
        add_words(&build->compiler, setting("CC", "cc"));
        add_words(&build->compiler, "-O3 -march=native -fopenmp -fPIC -Werror=implicit-function-declaration");
        add_words(&build->compiler, setting("CFLAGS", ""));
    } else {
        choose_nvcc(&build->compiler);
    }
    Words defines = {0};
    add_words(&defines, code->defines);
    for (size_t i = 0; i < defines.count; i++)
        add_format(&build->compiler, "%s%s", "-D", defines.items[i]);
    words_free(&defines);
    /* With these, a wrong signature is a compile error, and C++ does not mangle the names. */
    text_append(&build->declarations, "#include <gpubench.h>\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    user_declare_all(code->workload, &build->declarations);
    text_append(&build->declarations, "#ifdef __cplusplus\n}\n#endif\n");
}

/* Runs the compiler with more words, which it frees. */
static bool run_compiler(const Build *build, Words *more, ProcessResult *result, Error *error) {
    const char **arguments = memory_new(build->compiler.count + more->count + 1, sizeof *arguments);
    for (size_t i = 0; i < build->compiler.count + more->count; i++)
        arguments[i] =
            i < build->compiler.count ? build->compiler.items[i] : more->items[i - build->compiler.count];
    Error why = {0};
    if (!process_run(arguments, "", result, &why))
        error_set(error, ERROR_SYSTEM, "%s; install it, set %s, or build elsewhere and give the .so file",
                  why.text, build->code->language == LANGUAGE_CUDA ? "NVCC" : "CC");
    free((void *)arguments);
    words_free(more);
    return error_ok(error);
}

static CacheKey key_of_command(const Build *build, Error *error) {
    CacheKey key = {{0}};
    char folder[PATH_MAX] = "";
    Words version = {0};
    ProcessResult result = {0};
    words_add(&version, "--version");
    run_compiler(build, &version, &result, error);
    const char *const facts[] = {text_string(&result.output),
                                 getcwd(folder, sizeof folder) ? folder : "",
                                 build->code->path,
                                 build->declarations.data,
                                 user_embedded_file("gpubench.h"),
                                 setting("LDFLAGS", ""),
                                 setting("CPATH", "")};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        cache_key_add(&key, facts[i]);
    for (size_t i = 0; i < build->compiler.count; i++)
        cache_key_add(&key, build->compiler.items[i]);
    /* -march=native makes code for this processor's features alone. */
    char features[8192] = "";
    system_read_line("/proc/cpuinfo", "flags", features, sizeof features);
    cache_key_add(&key, features);
    process_result_free(&result);
    return key;
}

/* Of what the files, one on each line of the list, hold now. */
static uint64_t hash_files(const Text *list) {
    Words paths = {0};
    words_split(&paths, text_string(list), '\n');
    uint64_t hash = 0;
    for (size_t i = 0; i < paths.count; i++) {
        Bytes bytes = {0};
        if (file_read(paths.items[i], SIZE_LIMIT, &bytes, &(Error){0}))
            hash = random_hash(bytes.data, bytes.size, hash);
        bytes_free(&bytes);
    }
    words_free(&paths);
    return hash;
}

static CacheKey key_of_library(CacheKey command, uint64_t hash) {
    cache_key_add(&command, label_printf("%llx", (unsigned long long)hash).text);
    return command;
}

static Text temporary_path(const Build *build, const char *name) {
    Text path = {0};
    text_append(&path, "%s/%s", build->folder.data, name);
    return path;
}

static bool write_text(FILE *file, const void *text, Error *error) {
    (void)error;
    fputs(text, file);
    return true;
}

static void write_temporary(const Build *build, const char *name, const char *text, Error *error) {
    Text path = temporary_path(build, name);
    file_write_atomic(path.data, write_text, text, error);
    text_free(&path);
}

static bool read_temporary(const Build *build, const char *name, Text *text, Error *error) {
    Text path = temporary_path(build, name);
    Bytes bytes = {0};
    if (file_read(path.data, SIZE_LIMIT, &bytes, error))
        text_append_bytes(text, (const char *)bytes.data, bytes.size);
    bytes_free(&bytes);
    text_free(&path);
    return error_ok(error);
}

/* From the compiler's rule for make, in which a backslash guards a blank or a #, and $ is doubled. */
static void list_files_read(const Build *build, const char *rule, Text *list) {
    Text path = {0};
    for (const char *c = rule + strcspn(rule, ":");; c++) {
        bool is_guarded = (c[0] == '\\' && (c[1] == ' ' || c[1] == '#')) || (c[0] == '$' && c[1] == '$');
        c += is_guarded;
        if (is_guarded || (*c && *c != ' ' && *c != '\n' && strncmp(c, "\\\n", 2) != 0)) {
            text_append_bytes(&path, c, 1);
            continue;
        }
        if (path.length > 1 && strncmp(path.data, build->folder.data, build->folder.length) != 0)
            text_append_item(list, "\n", path.data);
        text_free(&path);
        if (!*c)
            return;
    }
}

/* One run of the compiler. Its messages, warnings too, go to the user as they are. */
static bool run_step(const Build *build, Words *words, const char *verb, Error *error) {
    ProcessResult result = {0};
    if (error_ok(error) && run_compiler(build, words, &result, error)) {
        fprintf(stderr, "%s%s", text_string(&result.output), text_string(&result.errors));
        if (result.status)
            error_set(error, ERROR_USAGE, "%s did not %s%s%s", build->code->path, verb,
                      *build->code->defines ? " with " : "", build->code->defines);
    }
    process_result_free(&result);
    words_free(words);
    return error_ok(error);
}

static bool compile(const Build *build, Text *files, Error *error) {
    const char *folder = build->folder.data, *path = build->code->path;
    write_temporary(build, "gpubench.h", user_embedded_file("gpubench.h"), error);
    write_temporary(build, "gpubench_solve.h", build->declarations.data, error);
    Words words = {0};
    add_format(&words, "-I%s%s", folder, "");
    add_words(&words, "-include gpubench_solve.h -MMD -MT code -MF");
    add_format(&words, "%s/%s", folder, "code.d");
    add_words(&words, build->code->language == LANGUAGE_CUDA ? "-x cu -c" : "-DGPUBENCH_HOST -x c -c");
    add_format(&words, "%s%s", path[0] == '-' || path[0] == '@' ? "./" : "", path);
    words_add(&words, "-o");
    add_format(&words, "%s/%s", folder, "code.o");
    Text rule = {0};
    if (run_step(build, &words, "compile", error) && read_temporary(build, "code.d", &rule, error))
        list_files_read(build, text_string(&rule), files);
    text_free(&rule);
    return error_ok(error);
}

/* A CUDA library is linked if its header was read. It lies beside the folder of that header. */
static void add_cuda_libraries(const Text *files, Words *words) {
    static const char *const libraries[][2] = {
        {"/cublas_api.h", "-lcublas"}, {"/cublasLt.h", "-lcublasLt"}, {"/cufft.h", "-lcufft"}};
    Words paths = {0};
    words_split(&paths, text_string(files), '\n');
    for (size_t i = 0; i < paths.count; i++) {
        char *name = strrchr(paths.items[i], '/');
        for (size_t l = 0; name && l < COUNT_OF(libraries); l++) {
            if (strcmp(name, libraries[l][0]) == 0) {
                *name = '\0';
                words_add(words, libraries[l][1]);
                add_format(words, "-Xlinker=-rpath=%s%s", paths.items[i], "/../lib");
            }
        }
    }
    words_free(&paths);
}

static bool link_library(const Build *build, const Text *files, Text *library, Error *error) {
    bool is_cuda = build->code->language == LANGUAGE_CUDA;
    Words words = {0};
    add_format(&words, "%s/%s", build->folder.data, "code.o");
    add_words(&words, "-shared -o");
    add_format(&words, "%s/%s", build->folder.data, "code.so");
    add_words(&words, setting("LDFLAGS", ""));
    add_words(&words, is_cuda ? "-Xlinker=--no-undefined" : "-Wl,--no-undefined -lm");
    if (is_cuda)
        add_cuda_libraries(files, &words);
    return run_step(build, &words, "link", error) && read_temporary(build, "code.so", library, error);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

/* The compiler's own temporary files go in our folder too, since nvcc leaves them when it is ended. */
static bool build_afresh(Build *build, Text *files, Text *library, Error *error) {
    char *usual = memory_copy_string(setting("TMPDIR", "/tmp"));
    text_append(&build->folder, "%s/gpubench-XXXXXX", usual);
    interrupt_hold();
    if (mkdtemp(build->folder.data)) {
        setenv("TMPDIR", build->folder.data, 1);
        if (compile(build, files, error))
            link_library(build, files, library, error);
        setenv("TMPDIR", usual, 1);
        nftw(build->folder.data, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    } else {
        error_set(error, ERROR_SYSTEM, "cannot make a folder to build in: %s; set TMPDIR", strerror(errno));
    }
    interrupt_release();
    free(usual);
    return error_ok(error);
}

/* A file that was saved while the compiler ran may not be the one that it read. */
static bool changed_since(const Text *list, struct timespec start) {
    Words paths = {0};
    words_split(&paths, text_string(list), '\n');
    bool changed = false;
    for (size_t i = 0; i < paths.count; i++) {
        struct stat status;
        changed |= stat(paths.items[i], &status) != 0 || status.st_ctim.tv_sec > start.tv_sec ||
                   (status.st_ctim.tv_sec == start.tv_sec && status.st_ctim.tv_nsec >= start.tv_nsec);
    }
    words_free(&paths);
    return changed;
}

static void find_or_build(Build *build, UserCode *code, Text *library, Error *error) {
    CacheKey command = key_of_command(build, error);
    Text files = {0};
    if (error_ok(error) && kernel_cache_read(command, &files)) {
        code->hash = hash_files(&files);
        kernel_cache_read(key_of_library(command, code->hash), library);
        text_free(&files);
    }
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start);
    if (error_ok(error) && !library->length && build_afresh(build, &files, library, error)) {
        code->hash = hash_files(&files);
        if (!changed_since(&files, start)) {
            kernel_cache_write(key_of_library(command, code->hash), library, &(Error){0});
            kernel_cache_write(command, &files, &(Error){0});
            kernel_cache_trim(KERNEL_CACHE_BYTES);
        }
    }
    text_free(&files);
}

/* A compiler takes UTF-16 for bytes, and prints an error for each. */
static bool check_text(const char *path, Error *error) {
    Bytes bytes = {0};
    if (access(path, R_OK) != 0)
        error_set(error, ERROR_USAGE, "cannot read %s: %s; 'gpubench new' writes a starting point", path,
                  strerror(errno));
    else if (file_read(path, SIZE_LIMIT, &bytes, error) && memchr(bytes.data, 0, bytes.size))
        error_set(error, ERROR_USAGE, "%s is in UTF-16, or is not text; save it as UTF-8", path);
    bytes_free(&bytes);
    return error_ok(error);
}

/* nvcc hands paths to a shell, which would expand them or run a part of them. It splits -I at commas. */
static bool check_paths_for_nvcc(const char *path, Error *error) {
    char whole[PATH_MAX];
    const char *temporary = setting("TMPDIR", "/tmp");
    const char *const spellings[] = {path, realpath(path, whole) ? whole : path};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (strpbrk(spellings[i], "$`\""))
            return error_set(error, ERROR_USAGE,
                             "nvcc cannot take a path with $, ` or \" in it; move or rename %s",
                             spellings[i]);
    return !strpbrk(temporary, "$`\"',\\") ||
           error_set(error, ERROR_USAGE,
                     "nvcc cannot work in %s; set TMPDIR to a path without $, quotes, commas or backslashes",
                     temporary);
}

bool user_build(UserCode *code, Text *library, Error *error) {
    Build build = {code};
    if (!check_text(code->path, error) ||
        (code->language == LANGUAGE_CUDA && !check_paths_for_nvcc(code->path, error)))
        return false;
    choose_compiler(&build);
    find_or_build(&build, code, library, error);
    words_free(&build.compiler);
    text_free(&build.declarations);
    text_free(&build.folder);
    return error_ok(error);
}
