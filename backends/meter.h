/* A device's energy counter: NVML's for an NVIDIA card, and RAPL's for the host's processor packages. */
#pragma once

#include "backends/device.h"

enum { METER_PACKAGES = 16 };

typedef struct Package {
    int file;
    uint64_t last, range; /* in microjoules; the counter wraps round at the second */
} Package;

typedef struct Meter {
    const DeviceInfo *device;
    double step_ns; /* about how often the counter changes */
    Package packages[METER_PACKAGES];
    int package_count;
    double joules;
} Meter;

/* Fails with ERROR_LIMIT, the reason and any fix. Close the meter only if this succeeds. */
bool meter_open(Meter *meter, const DeviceInfo *device, Error *error);
/* Joules since some fixed moment, or NAN. Any one thread may read, at least once a minute. */
double meter_read(Meter *meter);
void meter_close(Meter *meter);
