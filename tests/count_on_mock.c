/* Counts the work of tests/data/mock_cupti.cc as `explain` would a card's, and prints what it finds. */
#include "backends/cupti.h"
#include "backends/occupancy.h"
#include "src/explain/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    void (*work)(void);
    Device device = {.info.index = 1};
    Error error = {0};
    LaunchLog log = {0};
    KernelNeeds needs;
    Multiprocessor limits;
    if (!library_load((const char *const[]){"libcuda.so.1", NULL},
                      (const Symbol[]){{"mock_work", &work}, {0}}, "", &error) ||
        !cupti_log_launches(&log, &error))
        return 1;
    work();
    cupti_stop_logging();
    const Launched *kernel = launch_log_main(&log);
    if (!kernel || !occupancy_ask(&device, kernel, &needs, &limits))
        return 1;
    Occupancy occupancy = occupancy_find(kernel, needs, limits, 132);
    printf("%" PRIu64 " of %s: %" PRIu64 " x %" PRIu64 ", shared %" PRIu64 " + %d, local %d, %g by %s\n",
           log.launches, kernel->name.text, kernel->blocks, kernel->threads, kernel->dynamic_shared_bytes,
           needs.static_shared_bytes, needs.local_bytes, occupancy.share, occupancy.limit);

    const char *metrics[1 + GPU_METRIC_COUNT] = {"no__such_metric.sum"};
    double values[COUNT_OF(metrics)];
    memcpy(metrics + 1, gpu_metrics, sizeof gpu_metrics);
    CuptiSession *session = cupti_open(&device, metrics, COUNT_OF(metrics), &error);
    while (cupti_needs_pass(session)) {
        cupti_begin_pass(session);
        work();
        cupti_end_pass(session);
    }
    cupti_close(session, values);
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        printf("%s %g\n", metrics[i], values[i]);
    fputs(error.text, stderr);
    return 0;
}
