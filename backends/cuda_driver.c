/* Tries NVIDIA's driver before the CUDA backend starts it. */
#include "backends/backend.h"
#include "backends/driver.h"
#include "base/library.h"
#include "base/memory.h"

static const char LIBRARY[] = "libcuda.so.1";

/* The runtime takes a driver that does not load for one that is not installed. */
static void start(const void *unused, Error *error) {
    (void)unused;
    if (!library_open(LIBRARY, error))
        return;
    Error why = {0};
    int count = cuda_backend.count(&why);
    if (!count && memory_is_limited())
        error_set(error, ERROR_LIMIT, "the driver, which maps many gigabytes, finds no device%s (%s)",
                  memory_limit_label().text, why.text);
    for (int index = 0; index < count; index++)
        cuda_backend.describe(index, &(DeviceInfo){0});
}

bool cuda_try(bool in_full, Error *error) {
    Error found = {0};
    bool came_back = driver_try((Driver){"NVIDIA's driver", LIBRARY, start}, in_full, &found);
    if (found.kind == ERROR_LIMIT)
        error_set(error, ERROR_LIMIT, "%s; %s", found.text,
                  memory_is_limited() ? "raise the limit" : "check nvidia-smi and LD_LIBRARY_PATH");
    return came_back;
}
