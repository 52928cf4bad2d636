/* Stand-ins for CUDA cards. They have a card's limits, and no memory or processors, so that a variant can be
 * prepared and launched without a GPU. That shows which kernels it needs, and whether its launches fit. */
#pragma once

#include "backends/binary.h"
#include "backends/device.h"

/* Describes a typical card of a compute capability. False if its limits are not known. */
bool stand_in_describe(int capability, DeviceInfo *info);
/* Makes these the CUDA backend's devices, for the rest of the process. They must last as long. */
void stand_in_install(const DeviceInfo cards[], int count);

/* Close it with device_close. */
Device *stand_in_open(const DeviceInfo *card);

typedef struct Binaries {
    Binary **items;
    size_t count;
} Binaries;

/* Adds the binaries that the stand-in has been asked for, unless they are there. */
void stand_in_add_binaries(const Device *device, Binaries *binaries);
