#include "backends/driver.h"

#include "base/library.h"
#include "base/memory.h"

#include <string.h>
#include <unistd.h>

static bool drives_gpu_here(const char *library) {
    static const struct {
        const char *name_part, *device_file;
    } vendors[] = {{"libcuda", "/dev/nvidiactl"},
                   {"libcuda", "/dev/dxg"},
                   {"libnvidia", "/dev/nvidiactl"},
                   {"libamdocl", "/dev/kfd"},
                   {"libigdrcl", "/dev/dri"}};
    for (size_t i = 0; i < COUNT_OF(vendors); i++)
        if (strstr(library, vendors[i].name_part) && access(vendors[i].device_file, F_OK) == 0)
            return true;
    return false;
}

static void load_only(const void *library, Error *error) {
    library_open(library, error);
}

bool driver_try(Driver driver, bool in_full, Error *error) {
    if (!drives_gpu_here(driver.library))
        return trial_run(driver.title, driver.start, driver.context, TRIAL_SECONDS, error);
    if (in_full || memory_is_limited())
        return trial_run(driver.title, driver.start, driver.context, TRIAL_GPU_SECONDS, error);
    return trial_run(driver.title, load_only, driver.library, TRIAL_GPU_SECONDS, error);
}
