/* All devices multiply matrices at once, each driven by its own thread, while the caller reads their sensors.
 * That shows what only heat and a shared power supply bring out. */
#include "base/memory.h"
#include "base/system.h"
#include "src/check/device_test.h"
#include "src/measure/fixture/resident.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A burst is products queued back to back, of which the last is checked. */
static const double FIRST_BURST_NS = 50e6, BURST_NS = 500e6, SENSOR_PERIOD_NS = 100e6;

typedef struct Load {
    DeviceTest *tested;
    CaseList list;
    Fixture fixture;
    Error failure;
    double deadline_ns, burst_ns;
    double alone_ns, *product_ns; /* the time of one product: before the load, and in each burst */
    size_t burst_count;
    atomic_bool is_busy, is_done;
    pthread_t thread;
    bool has_thread;
    Sensors *readings;
    size_t reading_count;
} Load;

/* Gives the time of one product. */
static double burst(Load *load, double duration_ns, double product_ns) {
    Fixture *fixture = &load->fixture;
    Job *job = resident_job(fixture);
    int count = (int)ceil(duration_ns / fmax(product_ns, 1e4));
    fixture_poison(fixture, 0xff);
    queue_finish(job->queue);
    load->is_busy = true;
    double start = system_now_ns();
    for (int i = 0; i < count && job_ok(job); i++)
        fixture->current->variant->run(job);
    queue_finish(job->queue);
    double elapsed = system_now_ns() - start;
    load->is_busy = false;
    fixture_check(fixture, &(Verdict){0}, &load->failure);
    return elapsed / count;
}

/* Tensor cores draw the most power. */
static void prepare(Load *load) {
    DeviceTest *tested = load->tested;
    const DeviceInfo *info = &tested->info;
    Row *row = &tested->rows[TEST_LOAD];
    row->type = info->backend == BACKEND_CUDA && info->isa >= ISA_SM80 ? "bf16" : "f32";
    row->size = !info->is_gpu ? "256" : info->uses_host_memory ? "2048" : "4096";
    if (!device_test_plan(tested, "matmul", row->type, row->size, &load->list, &load->failure))
        return;
    fixture_open(&load->fixture, tested->machine, &load->list.groups[0]);
    if (fixture_begin(&load->fixture, &load->list.groups[0].cases[0], &load->failure)) {
        fixture_run(&load->fixture);
        load->alone_ns = burst(load, FIRST_BURST_NS, fixture_run(&load->fixture));
        fixture_end(&load->fixture, &load->failure);
    }
}

static void *work(void *context) {
    Load *load = context;
    if (fixture_begin(&load->fixture, &load->list.groups[0].cases[0], &load->failure)) {
        double product_ns = load->alone_ns;
        do {
            product_ns = burst(load, load->burst_ns, product_ns);
            *MEMORY_APPEND(load->product_ns, load->burst_count) = product_ns;
        } while (error_ok(&load->failure) && system_now_ns() < load->deadline_ns);
        fixture_end(&load->fixture, &load->failure);
    }
    load->is_done = true;
    return NULL;
}

static void start(Load *load, double duration_ns) {
    load->deadline_ns = system_now_ns() + duration_ns;
    load->burst_ns = fmin(BURST_NS, duration_ns / 4);
    if (!error_ok(&load->failure))
        return;
    int status = pthread_create(&load->thread, NULL, work, load);
    load->has_thread = status == 0;
    if (status)
        error_set(&load->failure, ERROR_LIMIT, "cannot start a thread: %s", strerror(status));
}

/* A device rests while its answer is checked, and a reading from then would flatter it. */
static void watch(Load loads[], size_t count, double duration_ns) {
    struct timespec pause = {0, (long)fmin(SENSOR_PERIOD_NS, fmax(duration_ns / 20, 1e6))};
    for (bool running = true; running;) {
        running = false;
        nanosleep(&pause, NULL);
        for (Load *load = loads; load < loads + count; load++) {
            running |= load->has_thread && !load->is_done;
            if (load->is_busy && load->tested->info.is_gpu)
                *MEMORY_APPEND(load->readings, load->reading_count) = nvml_sensors(load->tested->info.id);
        }
    }
}

/* The second half of the load is what the device can sustain. */
static void conclude(Load *load) {
    DeviceTest *tested = load->tested;
    Row *row = &tested->rows[TEST_LOAD];
    if (device_test_settle(tested, TEST_LOAD, &load->failure)) {
        size_t early = load->burst_count / 2;
        Work product = load->fixture.problem.work;
        row->median_ns = statistics_summarise(load->product_ns + early, load->burst_count - early).median;
        row->samples = (double)load->burst_count;
        row->rate = product.amount / row->median_ns;
        row->unit = product.unit;
        /* CPU devices share their cores, and so slow one another by design. */
        row->ceiling = tested->info.is_gpu ? product.amount / load->alone_ns : NAN;
        row->answer = device_test_keep(
            tested, label_printf("%s matmul, right in %zu checks", row->type, load->burst_count).text);
    }
    size_t early = load->reading_count / 2;
    device_test_read_sensors(tested, load->readings ? load->readings + early : NULL,
                             load->reading_count - early);
}

void device_test_under_load(DeviceTest tested_devices[], size_t count, double duration_ns) {
    Load *loads = memory_new(count, sizeof *loads);
    for (size_t i = 0; i < count; i++) {
        loads[i].tested = &tested_devices[i];
        prepare(&loads[i]);
    }
    for (size_t i = 0; i < count; i++)
        start(&loads[i], duration_ns);
    watch(loads, count, duration_ns);
    for (Load *load = loads; load < loads + count; load++) {
        if (load->has_thread)
            pthread_join(load->thread, NULL);
        conclude(load);
        fixture_close(&load->fixture);
        cases_free(&load->list);
        free(load->product_ns);
        free(load->readings);
    }
    free(loads);
}
