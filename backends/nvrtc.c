#include "backends/nvrtc.h"

#include "base/library.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARCHITECTURES = 64 };

typedef void *Unit;
typedef int SizeGetter(Unit unit, size_t *bytes), Getter(Unit unit, char *bytes);

/* Every call returns 0 for success. */
static struct {
    int (*version)(int *major, int *minor);
    int (*count_architectures)(int *count), (*list_architectures)(int *capabilities);
    int (*create)(Unit *unit, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(Unit unit, int option_count, const char *const *options);
    int (*destroy)(Unit *unit);
    const char *(*explain)(int status);
    SizeGetter *log_size, *cubin_size, *ptx_size;
    Getter *log, *cubin, *ptx;

    int architectures[MOST_ARCHITECTURES], architecture_count;
} nvrtc;

/* NVRTC opens this library by name alone, which fails unless its folder is on the system's search path. */
static void load_builtins_beside_it(void) {
    Dl_info found;
    void *address;
    memcpy(&address, &nvrtc.compile, sizeof address);
    const char *slash = dladdr(address, &found) ? strrchr(found.dli_fname, '/') : NULL;
    if (!slash)
        return;
    Text path = {0};
    text_append(&path, "%.*s/libnvrtc-builtins.so.%s", (int)(slash - found.dli_fname), found.dli_fname,
                nvrtc_version().text);
    library_open(path.data, &(Error){0});
    text_free(&path);
}

bool nvrtc_load(Error *error) {
    static const Symbol symbols[] = {{"nvrtcVersion", &nvrtc.version},
                                     {"nvrtcGetNumSupportedArchs", &nvrtc.count_architectures},
                                     {"nvrtcGetSupportedArchs", &nvrtc.list_architectures},
                                     {"nvrtcCreateProgram", &nvrtc.create},
                                     {"nvrtcCompileProgram", &nvrtc.compile},
                                     {"nvrtcDestroyProgram", &nvrtc.destroy},
                                     {"nvrtcGetErrorString", &nvrtc.explain},
                                     {"nvrtcGetProgramLogSize", &nvrtc.log_size},
                                     {"nvrtcGetProgramLog", &nvrtc.log},
                                     {"nvrtcGetCUBINSize", &nvrtc.cubin_size},
                                     {"nvrtcGetCUBIN", &nvrtc.cubin},
                                     {"nvrtcGetPTXSize", &nvrtc.ptx_size},
                                     {"nvrtcGetPTX", &nvrtc.ptx},
                                     {0}};
    if (nvrtc.architecture_count)
        return true;
    const char *chosen = getenv("GPUBENCH_NVRTC");
    const char *const own[] = {chosen, NULL}, *const usual[] = {NVRTC_PATH, NVRTC_FILE, NULL};
    Error why = {0};
    if (!library_load(chosen && *chosen ? own : usual, symbols,
                      "install the CUDA toolkit's NVRTC (" NVRTC_FILE "), or set GPUBENCH_NVRTC to that file",
                      &why))
        return error_set(error, ERROR_SYSTEM, "CUDA kernels cannot be compiled: %s", why.text);
    load_builtins_beside_it();
    int count = 0;
    if (nvrtc.count_architectures(&count) || count < 1 || count > MOST_ARCHITECTURES ||
        nvrtc.list_architectures(nvrtc.architectures))
        return error_set(error, ERROR_SYSTEM, "NVRTC does not list its architectures; install it again");
    nvrtc.architecture_count = count;
    return true;
}

Label nvrtc_version(void) {
    int major = 0, minor = 0;
    nvrtc.version(&major, &minor);
    return label_printf("%d.%d", major, minor);
}

/* 0 if the card is older than all of them. */
static int newest_up_to(int capability) {
    int newest = 0;
    for (int i = 0; i < nvrtc.architecture_count; i++)
        if (nvrtc.architectures[i] <= capability && nvrtc.architectures[i] > newest)
            newest = nvrtc.architectures[i];
    return newest;
}

bool nvrtc_knows(int capability) {
    return capability && newest_up_to(capability) == capability;
}

bool nvrtc_options(const Module *module, const char *defines, int capability, Words *options, Error *error) {
    int target = newest_up_to(capability);
    if (!target)
        return error_set(error, ERROR_LIMIT, "NVRTC %s has no code for compute capability %d.%d",
                         nvrtc_version().text, capability / 10, capability % 10);
    if (target < module->capability || (module->is_exact && capability != module->capability))
        return error_set(error, ERROR_LIMIT, "%s needs compute capability %d.%d%s", module->name,
                         module->capability / 10, module->capability % 10,
                         module->is_exact ? "" : " or later");
    /* A cubin runs on later cards of its major version, under any driver of the toolkit's major version. PTX
     * needs a driver as new as the compiler, so it is the last resort. */
    words_add(options,
              label_printf("--gpu-architecture=%s_%d%s", target / 10 == capability / 10 ? "sm" : "compute",
                           target, module->is_exact ? "a" : "")
                  .text);
    words_add(options, "--std=c++17");
    /* This is the warning for a helper that one specialisation leaves unused. */
    words_add(options, "--diag-suppress=177");
    Words each = {0};
    words_split(&each, defines, ' ');
    for (size_t i = 0; i < each.count; i++) {
        Text option = {0};
        text_append(&option, "-D%s", each.items[i]);
        if (each.items[i][0])
            words_add(options, option.data);
        text_free(&option);
    }
    words_free(&each);
    return true;
}

static void fetch(Unit unit, SizeGetter *get_size, Getter *get, Text *into) {
    size_t size = 0;
    if (get_size(unit, &size) || !size)
        return;
    char *bytes = memory_new(size, 1);
    if (!get(unit, bytes))
        text_append_bytes(into, bytes, get == nvrtc.log ? strlen(bytes) : size);
    free(bytes);
}

bool nvrtc_compile(const Module *module, const Words *options, Text *code, Text *log) {
    Unit unit = NULL;
    int status = nvrtc.create(&unit, module->source, module->name, 0, NULL, NULL);
    if (!status) {
        status = nvrtc.compile(unit, (int)options->count, (const char *const *)options->items);
        fetch(unit, nvrtc.log_size, nvrtc.log, log);
        if (!status)
            fetch(unit, nvrtc.cubin_size, nvrtc.cubin, code);
        if (!status && !code->length)
            fetch(unit, nvrtc.ptx_size, nvrtc.ptx, code);
        nvrtc.destroy(&unit);
    }
    if (status && !log->length)
        text_append(log, "%s", nvrtc.explain(status));
    return code->length;
}
