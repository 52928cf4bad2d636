#include "backends/marks.h"

#if HAVE_CUDA && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define PUSH_RANGE(name) nvtxRangePushA(name)
#define POP_RANGE() nvtxRangePop()
#else
#define PUSH_RANGE(name) (void)(name)
#define POP_RANGE() (void)0
#endif

#if HAVE_CUDA
#include "backends/cuda_shared.h"

/* The runtime has them, but some toolkits leave their header out. */
cudaError_t cudaProfilerStart(void), cudaProfilerStop(void);

static void set_collecting(Device *device, bool collects) {
    if (device->info.backend != BACKEND_CUDA || !device_ok(device))
        return;
    cuda_select(device);
    if ((collects ? cudaProfilerStart() : cudaProfilerStop()) != cudaSuccess)
        cudaGetLastError();
}
#else
static void set_collecting(Device *device, bool collects) {
    (void)device, (void)collects;
}
#endif

void marks_pause(Device *device) {
    set_collecting(device, false);
}

void marks_begin(Device *device, const char *name) {
    set_collecting(device, true);
    PUSH_RANGE(name);
}

void marks_end(Device *device) {
    POP_RANGE();
    set_collecting(device, false);
}
