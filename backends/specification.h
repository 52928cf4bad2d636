/* What a CUDA card's clocks and widths allow. */
#pragma once

#include "backends/device.h"

/* As the driver gives them. */
typedef struct CardReport {
    int kilohertz, memory_kilohertz, memory_bus_bits;
    int f32_per_f64; /* how many times faster f32 is */
} CardReport;

/* Zeros for an integrated GPU, and for a compute capability that is not known here. */
Specification specification_of(const DeviceInfo *card, CardReport report);
