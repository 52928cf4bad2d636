#include "src/cli/files.h"

#include "base/file.h"
#include "base/memory.h"
#include "src/records/reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_dash(const char *path) {
    return strcmp(path, "-") == 0;
}

static bool has_kind(const char *path, mode_t kind) {
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == kind;
}

static bool is_redirected_to(int stream, const char *path) {
    return has_kind(path, S_IFREG) && file_is_open_as(path, stream);
}

void files_add_input(Files *files, const char *path, Error *error) {
    if (!path || !error_ok(error))
        return;
    const char *file = is_dash(path) ? "/dev/stdin" : path;
    words_add(&files->inputs, file);
    if (is_redirected_to(STDOUT_FILENO, file))
        error_set(error, ERROR_USAGE, "stdout goes to %s, which is an input; redirect it to another file",
                  is_dash(path) ? "the same file as stdin" : path);
}

void files_add_inputs(Files *files, const Words *paths, Error *error) {
    for (size_t i = 0; paths && i < paths->count; i++)
        files_add_input(files, paths->items[i], error);
}

static bool check_output(Files *files, const char *option, const char *path, Error *error) {
    /* A terminal or /dev/null has nothing to lose. */
    if (has_kind(path, S_IFCHR))
        return true;
    for (size_t i = 0; i < files->inputs.count; i++)
        if (file_same(path, files->inputs.items[i]))
            error_set(error, ERROR_USAGE,
                      "--%s=%s would overwrite a file that is also an input; choose another name", option,
                      path);
    for (size_t i = 0; i < files->outputs.count; i++)
        if (file_same(path, files->outputs.items[i]))
            error_set(error, ERROR_USAGE, "--%s and --%s name the same file", files->options.items[i],
                      option);
    if (file_same(path, "/proc/self/exe"))
        error_set(error, ERROR_USAGE, "--%s=%s would overwrite this program; choose another name", option,
                  path);
    if (is_redirected_to(STDOUT_FILENO, path) || is_redirected_to(STDERR_FILENO, path))
        error_set(error, ERROR_USAGE, "--%s=%s is also where stdout or stderr goes; give each its own file",
                  option, path);
    words_add(&files->outputs, path);
    words_add(&files->options, option);
    return error_ok(error);
}

static bool holds_results(const char *path) {
    unsigned char head[FILE_HEAD + 1] = {0};
    FILE *file = has_kind(path, S_IFREG) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    Bytes bytes = {head, fread(head, 1, FILE_HEAD, file)};
    fclose(file);
    Results results;
    bool found = reader_parse(path, bytes, &results, &(Error){0});
    results_free(&results);
    return found;
}

void files_add_output(Files *files, const char *option, const char *path, Error *error) {
    if (!path || !error_ok(error))
        return;
    Lock lock;
    if (is_dash(path))
        error_set(error, ERROR_USAGE, "--%s takes a file, not stdout", option);
    else if (check_output(files, option, path, error) && holds_results(path))
        error_set(error, ERROR_USAGE,
                  "--%s=%s would overwrite a results file; choose another name, or remove it", option, path);
    if (error_ok(error) && lock_take(&lock, path, error))
        *MEMORY_APPEND(files->locks, files->lock_count) = lock;
}

Writer *files_open_writer(Files *files, const char *option, const char *pattern, Error *error) {
    if (!pattern || !error_ok(error))
        return NULL;
    Text text = {0};
    writer_expand_path(&text, pattern);
    const char *path = text_string(&text);
    Writer *writer =
        is_dash(path) || check_output(files, option, path, error) ? writer_open(path, error) : NULL;
    text_free(&text);
    return writer;
}

void files_release(Files *files) {
    for (size_t i = 0; i < files->lock_count; i++)
        lock_release(&files->locks[i]);
    free(files->locks);
    words_free(&files->inputs);
    words_free(&files->outputs);
    words_free(&files->options);
    *files = (Files){0};
}
