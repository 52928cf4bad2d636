/* gpubench new */
#include "src/cli/commands.h"

#include "bench/user/user.h"
#include "src/cli/sources.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *find_starter(const char *workload, const char *path, Error *error) {
    static const char *const extensions[] = {
        [LANGUAGE_C] = "c", [LANGUAGE_CUDA] = "cu", [LANGUAGE_OPENCL] = "cl"};
    Language language;
    if (!workload_find(workload) || !workload_find(workload)->user)
        error_set(error, ERROR_USAGE, "'%s' has no starting point; valid: %s", workload,
                  sources_list_workloads());
    else if (!user_find_language(path, &language, &(Error){0}) || language == LANGUAGE_LIBRARY)
        error_set(error, ERROR_USAGE, "%s: the name must end in .c, .cu or .cl, which chooses the language",
                  path);
    else
        return user_embedded_file(label_printf("%s.%s", workload, extensions[language]).text);
    return NULL;
}

void new_command(const Arguments *arguments, Error *error) {
    if (arguments->operands.count != 2) {
        error_set(error, ERROR_USAGE, "give a workload and a file, like 'gpubench new matmul mine.cu'");
        return;
    }
    const char *workload = arguments->operands.items[0], *path = arguments->operands.items[1];
    const char *text = find_starter(workload, path, error);
    FILE *file = text ? fopen(path, "wxe") : NULL;
    if (!file) {
        error_set(error, ERROR_USAGE, "cannot write %s: %s", path,
                  errno == EEXIST ? "it exists, and 'new' never overwrites" : strerror(errno));
        return;
    }
    bool is_written = fputs(text, file) >= 0;
    if (fclose(file) != 0 || !is_written) {
        error_set(error, ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
        unlink(path);
        return;
    }
    printf("Wrote %s. Give it as --source to 'gpubench verify %s' and 'gpubench run %s'.\n", path, workload,
           workload);
}
