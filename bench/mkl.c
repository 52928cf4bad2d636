#include "bench/mkl.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INTERFACE_LP64 = 0, THREADING_SEQUENTIAL = 1, THREADING_GNU = 3 };
/* It loads its kernels on the first call, and exits if it cannot. This covers those, and a thread's buffers.
 */
enum { CODE_MIB = 384, THREAD_MIB = 32 };

#ifdef _OPENMP
enum { THREADING = THREADING_GNU };
#else
enum { THREADING = THREADING_SEQUENTIAL };
#endif

static struct {
    int (*set_interface)(int layer), (*set_threading)(int layer);
    void (*set_threads)(int count), (*set_dynamic)(int is_on), (*free_buffers)(void);
    void (*describe)(char *text, int size);
    char version[32];
} mkl;

/* pip and conda put it in the environment's own folder, which is on no search path. */
static bool open_library(const Symbol symbols[], Error *error) {
    static const char *const files[] = {"libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so", NULL};
    static const char *const roots[] = {"MKLROOT", "VIRTUAL_ENV", "CONDA_PREFIX"};
    Text paths[COUNT_OF(roots)] = {{0}};
    const char *folders[COUNT_OF(roots) + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        const char *root = getenv(roots[i]);
        if (root && *root) {
            text_append(&paths[i], "%s/lib", root);
            folders[count++] = paths[i].data;
        }
    }
    bool is_open = library_load_from(folders, files, symbols, "install mkl with pip or conda", error);
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        text_free(&paths[i]);
    return is_open;
}

static bool load(Job *job) {
    static const Symbol symbols[] = {
        {"MKL_Set_Interface_Layer", &mkl.set_interface},
        {"MKL_Set_Threading_Layer", &mkl.set_threading},
        {"MKL_Set_Num_Threads", &mkl.set_threads},
        {"MKL_Set_Dynamic", &mkl.set_dynamic},
        {"MKL_Free_Buffers", &mkl.free_buffers},
        {"MKL_Get_Version_String", &mkl.describe},
        {0},
    };
    bool is_loaded = mkl.version[0];
    if (!is_loaded && !open_library(symbols, &job->device->error))
        return false;
    uint64_t bytes = (uint64_t)((is_loaded ? 0 : CODE_MIB) + THREAD_MIB * job->threads) << 20;
    if (bytes > memory_limit_left()) {
        job_skip(job, "MKL needs %s more memory, and %s is left%s", label_bytes((double)bytes).text,
                 label_bytes((double)memory_limit_left()).text, memory_limit_label().text);
        return false;
    }
    if (is_loaded)
        return true;
    /* These must be its first calls. They override MKL_INTERFACE_LAYER and MKL_THREADING_LAYER. */
    mkl.set_interface(INTERFACE_LP64);
    mkl.set_threading(THREADING);
    mkl.set_dynamic(0);
    char text[256] = "";
    mkl.describe(text, sizeof text - 1);
    const char *version = strstr(text, "Version ");
    if (!version || sscanf(version, "Version %31[0-9.]", mkl.version) != 1)
        snprintf(mkl.version, sizeof mkl.version, "(unknown version)");
    return true;
}

static void free_buffers(void *unused) {
    (void)unused;
    mkl.free_buffers();
}

bool mkl_start(Job *job, const Symbol symbols[]) {
    if (!job_ok(job) || !load(job) || !open_library(symbols, &job->device->error))
        return false;
    snprintf(job->notes.library, sizeof job->notes.library, "MKL %s", mkl.version);
    if (getenv("MKL_ENABLE_INSTRUCTIONS") || getenv("MKL_CBWR"))
        job->notes.caveat = "MKL_ENABLE_INSTRUCTIONS or MKL_CBWR limits its kernels (try without them)";
    mkl.set_threads(job->threads);
    job_defer(job, free_buffers, NULL);
    return true;
}
