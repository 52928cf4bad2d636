#include "backends/cupti.h"

#include "base/text.h"

#include <string.h>

/* Values of CUptiResult. */
enum { HARDWARE_BUSY = 26, NO_PRIVILEGES = 35, SECOND_SUBSCRIBER = 39, NO_PRIVILEGES_IN_GUEST = 40 };

static int (*describe)(int status, const char **text);

/* A toolkit keeps it beside NVRTC, or in a folder that the loader does not search. */
static bool load(const Symbol symbols[], Error *error) {
    const char *slash = strrchr(NVRTC_PATH, '/'), *version = strstr(NVRTC_FILE, ".so");
    const char *const places[] = {"", "../extras/CUPTI/lib64/", "../../../extras/CUPTI/lib64/"};
    Words files = {0};
    words_add(&files, label_printf("libcupti%s", version ? version : ".so").text);
    for (size_t i = 0; slash && i < COUNT_OF(places); i++) {
        Text path = {0};
        text_append(&path, "%.*s/%s%s", (int)(strlen(NVRTC_PATH) - strlen(slash)), NVRTC_PATH, places[i],
                    files.items[0]);
        words_add(&files, path.data);
        text_free(&path);
    }
    words_add(&files, "libcupti.so");
    words_add(&files, "/usr/local/cuda/extras/CUPTI/lib64/libcupti.so");
    const char *names[COUNT_OF(places) + 4] = {0};
    memcpy(names, files.items, files.count * sizeof *names);
    bool is_loaded =
        library_load(names, symbols, "put CUPTI from CUDA 12.6 or later on LD_LIBRARY_PATH", error);
    words_free(&files);
    return is_loaded;
}

bool cupti_load(const Symbol symbols[], const Symbol driver_symbols[], Error *error) {
    return load((const Symbol[]){{"cuptiGetResultString", &describe}, {0}}, error) && load(symbols, error) &&
           library_load((const char *const[]){"libcuda.so.1", NULL}, driver_symbols,
                        "install NVIDIA's driver", error);
}

bool cupti_check(int status, const char *what, Error *error) {
    if (!status)
        return true;
    if (status == NO_PRIVILEGES)
        return error_set(
            error, ERROR_LIMIT,
            "the driver allows them only to administrators (run as root, with CAP_SYS_ADMIN in a "
            "container, or load the nvidia module with NVreg_RestrictProfilingToAdminUsers=0)");
    if (status == NO_PRIVILEGES_IN_GUEST)
        return error_set(error, ERROR_LIMIT, "the host of this virtual GPU has not enabled profiling for it");
    if (status == HARDWARE_BUSY || status == SECOND_SUBSCRIBER)
        return error_set(error, ERROR_LIMIT,
                         "another profiler has the card (end ncu or nsys, or run 'dcgmi profile --pause')");
    const char *text = NULL;
    describe(status, &text);
    return error_set(error, ERROR_LIMIT, "CUPTI, %s: %s", what,
                     text ? text : label_printf("error %d", status).text);
}
