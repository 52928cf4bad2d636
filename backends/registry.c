/* Which backends this build has, and whether their drivers can be started. */
#include "backends/backend.h"

#include "backends/driver.h"
#include "backends/threads.h"
#include "base/memory.h"

static struct {
    const char *name;
    const Backend *backend;
    const char *build_advice;
    bool (*try_drivers)(bool in_full, Error *error); /* NULL once they are tried */
    bool is_barred;
    Error trouble; /* what trying them found */
} registry[BACKEND_COUNT] = {
    [BACKEND_CPU] = {"cpu", &host_backend},
    [BACKEND_OPENMP] = {"openmp", .build_advice = "a compiler that has OpenMP and -Dopenmp=enabled",
#ifdef _OPENMP
                        .backend = &host_backend
#endif
    },
    [BACKEND_CUDA] = {"cuda", .build_advice = "nvcc 12.0 or later on PATH and -Dcuda=enabled",
#if HAVE_CUDA
                      .backend = &cuda_backend, .try_drivers = cuda_try
#endif
    },
    [BACKEND_OPENCL] = {"opencl", .build_advice = "ocl-icd-opencl-dev installed and -Dopencl=enabled",
#if HAVE_OPENCL
                        .backend = &opencl_backend, .try_drivers = opencl_try
#endif
    },
};

const char *backend_name(BackendId backend) {
    return registry[backend].name;
}

const Backend *backend_find(BackendId backend) {
    return registry[backend].backend;
}

const Backend *backend_replace(BackendId backend, const Backend *replacement) {
    const Backend *before = registry[backend].backend;
    registry[backend].backend = replacement;
    registry[backend].try_drivers = NULL;
    registry[backend].trouble.kind = ERROR_NONE;
    registry[backend].is_barred = false;
    return before;
}

static void try_once(BackendId backend, bool in_full) {
    memory_fit_threads(threads_available());
    if (registry[backend].try_drivers)
        registry[backend].is_barred = !registry[backend].try_drivers(in_full, &registry[backend].trouble);
    registry[backend].try_drivers = NULL;
}

void backend_try_in_full(BackendId backend, Error *fault) {
    try_once(backend, true);
    if (registry[backend].is_barred)
        error_set(fault, ERROR_LIMIT, "%s: %s", backend_name(backend), registry[backend].trouble.text);
}

int backend_count(BackendId backend, Error *why) {
    if (!registry[backend].backend) {
        error_set(why, ERROR_SYSTEM, "not built in; build again with %s", registry[backend].build_advice);
        return 0;
    }
    try_once(backend, false);
    /* It comes first, since the backend takes a broken driver for one that is not installed. */
    if (!error_ok(&registry[backend].trouble))
        error_set(why, ERROR_LIMIT, "%s", registry[backend].trouble.text);
    return registry[backend].is_barred ? 0 : registry[backend].backend->count(why);
}

DeviceInfo backend_describe(BackendId backend, int index) {
    DeviceInfo info = {.backend = backend, .index = index};
    registry[backend].backend->describe(index, &info);
    return info;
}
