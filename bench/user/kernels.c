/* The device's half of a user's .cl file. The compilers get one text, so its includes are pasted in here. */
#include "bench/user/user.h"

#include "backends/binary.h"
#include "backends/nvrtc.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"

#include <stdio.h>
#include <string.h>

enum { MOST_BYTES = 16 << 20, DEEPEST = 32 };

typedef struct Paste {
    Text text;
    Words once; /* the files with #pragma once that are in it */
    bool has_dialect;
} Paste;

static void mark_line(Text *text, size_t number, const char *path) {
    text_append(text, "#line %zu \"", number);
    for (const char *c = path; *c; c++)
        text_append(text, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    text_append(text, "\"\n");
}

static bool paste_file(Paste *paste, const char *path, int depth, Error *error);

/* Returns false for a line that the compiler should see as it is, such as one that names no file here. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST
static bool paste_include(Paste *paste, const char *path, const char *line, int depth, Error *error) {
    char name[1024];
    if (sscanf(line, " # include <%1023[^>]", name) == 1 && strcmp(name, "gpubench_dialect.h") == 0) {
        text_append(&paste->text, "%s", paste->has_dialect ? "" : user_embedded_file("dialect.h"));
        return paste->has_dialect = true;
    }
    if (sscanf(line, " # include \"%1023[^\"]", name) != 1 || depth == DEEPEST)
        return false;
    const char *slash = strrchr(path, '/');
    Text inner = {0};
    text_append(&inner, "%.*s%s", slash && name[0] != '/' ? (int)(slash + 1 - path) : 0, path, name);
    bool is_pasted =
        words_contain(&paste->once, inner.data) || paste_file(paste, inner.data, depth + 1, &(Error){0});
    text_free(&inner);
    if (paste->text.length > MOST_BYTES)
        error_set(error, ERROR_USAGE, "%s and its includes pass 16 MiB; does a header include itself?", path);
    return is_pasted;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST
static bool paste_file(Paste *paste, const char *path, int depth, Error *error) {
    Bytes bytes = {0};
    if (paste->text.length > MOST_BYTES || !file_read(path, MOST_BYTES, &bytes, error))
        return false;
    const char *start = (const char *)bytes.data;
    Words lines = {0};
    words_split_lines(&lines, start + (strncmp(start, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
    mark_line(&paste->text, 1, path);
    for (size_t i = 0; i < lines.count; i++) {
        int end = 0;
        if (sscanf(lines.items[i], " # pragma once%n", &end) >= 0 && end) {
            words_add(&paste->once, path);
            text_append(&paste->text, "\n");
        } else if (paste_include(paste, path, lines.items[i], depth, error)) {
            mark_line(&paste->text, i + 2, path);
        } else {
            text_append(&paste->text, "%s\n", lines.items[i]);
        }
    }
    words_free(&lines);
    bytes_free(&bytes);
    return error_ok(error);
}

bool user_read_kernels(UserCode *code, Error *error) {
    Paste paste = {0};
    paste_file(&paste, code->path, 0, error);
    words_free(&paste.once);
    Module *module = memory_new(1, sizeof *module);
    *module = (Module){code->path, paste.text.data};
    code->kernels = module;
    code->backends = paste.has_dialect ? ON_KERNELS : ON_OPENCL;
    code->hash = random_hash(text_string(&paste.text), paste.text.length, code->hash);
    return error_ok(error);
}

void user_kernel_defines(const UserCode *code, Type type, Text *defines) {
    text_append(defines, "GPUBENCH_%s=1%s%s", type_macro(type), *code->defines ? " " : "", code->defines);
}

/* A stand-in only notes what it is asked for. */
static void build(Device *device, const Module *module, const char *defines) {
    if (!device->is_stand_in)
        device_build(device, module, defines);
    else if (nvrtc_load(&device->error))
        device->error = binary_get(module, defines, device->info.capability)->failure;
}

bool user_test_kernels(const UserCode *code, Device *device, Error *error) {
    for (const Type *type = code->workload->types; *type && device_ok(device); type++) {
        if (!user_serves_type(code, *type) || (*type == TYPE_F64 && !device->info.has_fp64))
            continue;
        Text defines = {0};
        user_kernel_defines(code, *type, &defines);
        build(device, code->kernels, defines.data);
        text_free(&defines);
        if (device_ok(device))
            continue;
        fprintf(stderr, "%s\n", device->error.text);
        return error_set(error, ERROR_USAGE, "%s did not compile for %s", code->path,
                         backend_name(device->info.backend));
    }
    return true;
}
