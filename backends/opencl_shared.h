/* What the OpenCL backend's files share. */
#pragma once

#include "backends/backend.h"

#include <CL/cl.h>

/* Turns a failure into the device's error. Returns whether the call succeeded. */
bool opencl_check(Device *device, cl_int status, const char *what);
/* A small number that no other open device has. */
int opencl_slot(const Device *device);

int opencl_count(Error *why);
void opencl_describe(int index, DeviceInfo *info);
cl_device_id opencl_device_id(int index);
bool opencl_is_nvidia(cl_device_id device);
bool opencl_is_pocl(cl_device_id device);

void opencl_open_timer(Queue *queue);
void opencl_start_timer(Queue *queue, bool hold);
double opencl_stop_timer(Queue *queue, bool *hold_failed);

void opencl_build(Program *program);
void opencl_free_program(Program *program);
void opencl_find_kernel(Kernel *kernel);
int opencl_occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes);
void opencl_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count);
