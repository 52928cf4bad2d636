/* From a device's raw counts to figures. `least_bytes` is what any method must move. */
#pragma once

#include "backends/perf_events.h"
#include "src/explain/figures.h"

enum { GPU_METRIC_COUNT = 24 };

/* As Nsight Compute and CUPTI name them. */
extern const char *const gpu_metrics[GPU_METRIC_COUNT];

/* The counts are of `runs` runs. */
void metrics_from_gpu(Figures *figures, const double values[GPU_METRIC_COUNT], double runs,
                      double least_bytes);
void metrics_from_cpu(Figures *figures, const double counts[PERF_EVENT_COUNT], double runs,
                      double least_bytes, double elapsed_ns);
