/* Several queues of a real OpenCL device, at work together. */
#include "backends/device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { QUEUES = 3, WIDEST = 6, LONG_STEPS = 30000000 };

static const Module counting = {"count.cl", "__kernel void count(__global uint *out, uint steps) {\n"
                                            "    volatile uint count = 0;\n"
                                            "    while (count < steps) count++;\n"
                                            "    out[get_global_id(0)] = count;\n"
                                            "}\n"};

/* Left to itself, PoCL 3 aborts if a kernel starts on its widest grid yet while it runs on two narrower ones.
 */
static void a_kernel_runs_on_three_queues_with_growing_grids(void **state) {
    (void)state;
    setenv("POCL_MAX_PTHREAD_COUNT", "4", 1);
    if (!backend_count(BACKEND_OPENCL, &(Error){0}))
        skip();
    Device *device = device_open(BACKEND_OPENCL, 0);
    Kernel *kernel = device_kernel(device, &counting, "count", "");
    uint32_t counts[WIDEST] = {0};
    Span spans[QUEUES];
    for (int queue = 0; queue < QUEUES; queue++)
        spans[queue] = device_allocate(device, sizeof counts);
    for (uint32_t blocks = 2; blocks <= WIDEST; blocks++) {
        for (int queue = 0; queue < QUEUES; queue++) {
            bool is_last = queue == QUEUES - 1;
            QUEUE_LAUNCH(device_queue(device, queue), kernel, ((Grid){{is_last ? blocks : 1}, {1}}),
                         ARG_SPAN(spans[queue]), ARG_U32(is_last ? blocks : LONG_STEPS));
        }
        device_wait(device);
    }
    queue_download(device_queue(device, 0), counts, spans[QUEUES - 1]);
    assert_true(device_settle(device, &(Error){0}));
    assert_int_equal(counts[WIDEST - 1], WIDEST);
    for (int queue = 0; queue < QUEUES; queue++)
        device_free(spans[queue]);
    device_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_runs_on_three_queues_with_growing_grids)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
