/* Tells NVIDIA's profilers which work to look at. Without one attached, these do nothing. */
#pragma once

#include "backends/device.h"

/* Keeps a profiler from collecting until the next marks_begin. */
void marks_pause(Device *device);
/* Round the work of one case: a range of that name, in which the profiler collects. */
void marks_begin(Device *device, const char *name);
void marks_end(Device *device);
