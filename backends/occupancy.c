#include "backends/occupancy.h"

#include "base/library.h"

/* Values of CUfunction_attribute and CUdevice_attribute. */
enum { SHARED_SIZE = 1, LOCAL_SIZE = 3, REGISTER_COUNT = 4 };
enum { UNIT_THREADS = 39, UNIT_SHARED = 81, UNIT_REGISTERS = 82, UNIT_BLOCKS = 106, RESERVED_SHARED = 111 };

/* Each of a multiprocessor's four schedulers has its own registers, which warps take in whole grains. */
enum { WARP = 32, SCHEDULERS = 4, REGISTER_GRAIN = 256, SHARED_GRAIN = 128 };

static struct {
    int (*find_device)(int *device, int index);
    int (*of_device)(int *value, int attribute, int device);
    int (*of_function)(int *value, int attribute, void *function);
    int (*function_of)(void **function, void *kernel);
} driver;

bool occupancy_ask(const Device *device, const Launched *launch, KernelNeeds *needs, Multiprocessor *limits) {
    static const Symbol symbols[] = {{"cuDeviceGet", &driver.find_device},
                                     {"cuDeviceGetAttribute", &driver.of_device},
                                     {"cuFuncGetAttribute", &driver.of_function},
                                     {"cuKernelGetFunction", &driver.function_of},
                                     {0}};
    int card;
    void *function = launch->native;
    if (!library_load((const char *const[]){"libcuda.so.1", NULL}, symbols, "", &(Error){0}) ||
        driver.find_device(&card, device->info.index))
        return false;
    /* A launch takes either kind of handle, and the runtime gives the other kind. */
    if (driver.of_function(&needs->registers, REGISTER_COUNT, function) &&
        (driver.function_of(&function, launch->native) ||
         driver.of_function(&needs->registers, REGISTER_COUNT, function)))
        return false;
    return !driver.of_function(&needs->local_bytes, LOCAL_SIZE, function) &&
           !driver.of_function(&needs->static_shared_bytes, SHARED_SIZE, function) &&
           !driver.of_device(&limits->threads, UNIT_THREADS, card) &&
           !driver.of_device(&limits->blocks, UNIT_BLOCKS, card) &&
           !driver.of_device(&limits->registers, UNIT_REGISTERS, card) &&
           !driver.of_device(&limits->shared_bytes, UNIT_SHARED, card) &&
           !driver.of_device(&limits->reserved_shared_bytes, RESERVED_SHARED, card);
}

Occupancy occupancy_find(const Launched *launch, KernelNeeds needs, Multiprocessor limits, int units) {
    uint64_t warps = size_max(size_divide_up(launch->threads, WARP), 1),
             most_warps = (uint64_t)limits.threads / WARP;
    uint64_t warp_registers = size_round_up(size_max((uint64_t)needs.registers, 1) * WARP, REGISTER_GRAIN);
    uint64_t shared =
        launch->dynamic_shared_bytes + (uint64_t)(needs.static_shared_bytes + limits.reserved_shared_bytes);
    const struct {
        const char *name;
        uint64_t blocks;
    } bounds[] = {
        {"block size", size_min(most_warps / warps, (uint64_t)limits.blocks)},
        {"registers", (uint64_t)limits.registers / SCHEDULERS / warp_registers * SCHEDULERS / warps},
        {"shared memory", (uint64_t)limits.shared_bytes / size_round_up(size_max(shared, 1), SHARED_GRAIN)},
        {"grid size", size_divide_up(launch->blocks, (uint64_t)units)},
    };
    size_t least = 0;
    for (size_t i = 1; i < COUNT_OF(bounds); i++)
        least = bounds[i].blocks < bounds[least].blocks ? i : least;
    uint64_t resident = bounds[least].blocks * warps;
    return (Occupancy){(double)resident / (double)most_warps,
                       resident < most_warps ? bounds[least].name : NULL};
}
