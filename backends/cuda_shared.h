/* What the CUDA backend's files share. */
#pragma once

#include "backends/backend.h"

#include <cuda_runtime_api.h>

/* Turns a failure into the device's error. Returns whether the call succeeded. */
bool cuda_check(Device *device, cudaError_t status, const char *what);
/* Makes the device this thread's current one. */
void cuda_select(Device *device);

bool cuda_load_driver(Error *error);
void cuda_build(Program *program);
void cuda_free_program(Program *program);
void cuda_find_kernel(Kernel *kernel);
int cuda_occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes);
void cuda_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count);
TensorMap cuda_map_tensor(Span span, TensorLayout layout);

bool cuda_can_reach(Device *device, const Device *peer);
void cuda_enable_reach(Device *device, const Device *peer);
void cuda_map_pinned(Buffer *view, void *pinned);

void cuda_open_timer(Queue *queue);
void cuda_close_timer(Queue *queue);
void cuda_start_timer(Queue *queue, bool hold);
double cuda_stop_timer(Queue *queue, bool *hold_failed);
