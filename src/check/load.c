/* All devices burn at once, each driven by its own thread, while the caller reads their sensors and keeps
 * their timelines. That shows what only heat and a shared power supply bring out. */
#include "base/memory.h"
#include "base/system.h"
#include "src/check/burn/burner.h"
#include "src/check/device_test.h"
#include "src/check/timeline.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double FIRST_BURST_NS = 50e6, BURST_NS = 250e6, SENSOR_PERIOD_NS = 100e6;

/* What a device's thread has done since the last point of its timeline. */
typedef struct Stint {
    uint64_t products;
    double busy_ns;
    Error fault;
} Stint;

typedef struct Load {
    DeviceTest *tested;
    Burner burner;
    Error failure; /* that kept it from starting, or stopped it */
    double first_rate;
    double start_ns, duration_ns, busy_share;
    pthread_t thread;
    bool has_thread;
    atomic_bool is_resting, is_done;
    pthread_mutex_t lock;
    Stint stint;
    Sensors *readings;
    size_t reading_count, used_readings;
} Load;

static void pause_for(double nanoseconds) {
    long whole = (long)fmax(nanoseconds, 0);
    nanosleep(&(struct timespec){whole / 1000000000, whole % 1000000000}, NULL);
}

static double rate_of(const Load *load, double product_ns) {
    return load->burner.products.problem->work.amount / product_ns;
}

static void prepare(Load *load, Operands *operands) {
    Burner *burner = &load->burner;
    Device *device = device_test_device(load->tested);
    burner_open(burner, device, NULL, operands);
    if (device_ok(device)) {
        device_enter(device, products_threads(&burner->products));
        /* The first bursts find out how many products to queue. */
        burner_burst(burner, 0);
        burner_burst(burner, FIRST_BURST_NS / 4);
        burner_burst(burner, FIRST_BURST_NS);
        load->first_rate = rate_of(load, burner->product_ns);
        burner_run_units(burner);
        device_leave(device);
    }
    device_settle(device, &load->failure);
}

static void burn_until(Load *load, double end_ns) {
    Burner *burner = &load->burner;
    double longest_ns = fmin(BURST_NS, timeline_period_ns(load->duration_ns) / 2);
    do {
        burner_run_units(burner);
        uint64_t count = burner_burst(burner, fmin(longest_ns, end_ns - system_now_ns()));
        if (!device_ok(burner->device))
            return;
        pthread_mutex_lock(&load->lock);
        load->stint.products += count;
        load->stint.busy_ns += (double)count * burner->product_ns;
        load->stint.fault.kind = ERROR_NONE;
        burner_find_fault(burner, &load->stint.fault);
        pthread_mutex_unlock(&load->lock);
    } while (system_now_ns() + burner->product_ns < end_ns);
}

/* A wrong result does not stop it: the other units may yet show where the fault is, and the other devices are
 * to be tested at the node's full power. */
static void *work(void *context) {
    Load *load = context;
    Burner *burner = &load->burner;
    double elapsed = 0;
    burner->burst_ns = burner->units_ns = 0;
    device_enter(burner->device, products_threads(&burner->products));
    do {
        Rest rest = burner_next_rest(elapsed, load->duration_ns);
        burn_until(load, load->start_ns + fmin(rest.begin_ns, load->duration_ns));
        load->is_resting = true;
        if (rest.end_ns < load->duration_ns)
            pause_for(load->start_ns + rest.end_ns - system_now_ns());
        load->is_resting = false;
        elapsed = fmax(system_now_ns() - load->start_ns, rest.end_ns + 1);
    } while (device_ok(burner->device) && elapsed < load->duration_ns);
    load->busy_share = burner->burst_ns / (system_now_ns() - load->start_ns);
    device_leave(burner->device);
    device_settle(burner->device, &load->failure);
    load->is_done = true;
    return NULL;
}

static void start(Load *load) {
    if (!error_ok(&load->failure))
        return;
    int status = pthread_create(&load->thread, NULL, work, load);
    load->has_thread = status == 0;
    if (status)
        error_set(&load->failure, ERROR_LIMIT, "cannot start a thread: %s", strerror(status));
}

/* Adds none if no burst has ended since the last. */
static void add_point(Load *load, const CheckObserver *observer) {
    DeviceTest *tested = load->tested;
    pthread_mutex_lock(&load->lock);
    Stint stint = load->stint;
    load->stint.products = 0;
    load->stint.busy_ns = 0;
    pthread_mutex_unlock(&load->lock);
    if (!stint.products)
        return;
    Row *point = MEMORY_APPEND(tested->points, tested->point_count);
    *point = tested->rows[TEST_LOAD];
    point->variant = CHECK_TIMELINE;
    point->elapsed_s = round((system_now_ns() - load->start_ns) / 1e6) / 1e3;
    point->samples = (double)stint.products;
    point->rate = rate_of(load, stint.busy_ns / (double)stint.products);
    point->unit = load->burner.products.problem->work.unit;
    point->status = error_ok(&stint.fault) ? STATUS_OK : STATUS_WRONG;
    point->reason = error_ok(&stint.fault) ? "" : device_test_keep(tested, stint.fault.text);
    timeline_set_sensors(point, load->readings ? load->readings + load->used_readings : NULL,
                         load->reading_count - load->used_readings);
    load->used_readings = load->reading_count;
    if (observer->point)
        observer->point(observer->context, point);
}

static void watch(Load loads[], size_t count, const CheckPlan *plan) {
    const CheckObserver *observer = &plan->observer;
    double period_ns = timeline_period_ns(plan->duration_ns), points = 1;
    for (bool running = count; running;) {
        pause_for(fmin(SENSOR_PERIOD_NS, fmax(period_ns / 2, 1e6)));
        double elapsed = system_now_ns() - loads->start_ns;
        bool is_due = elapsed >= points * period_ns && elapsed < plan->duration_ns - period_ns / 2;
        points = is_due ? floor(elapsed / period_ns) + 1 : points;
        running = false;
        for (Load *load = loads; load < loads + count; load++) {
            bool is_running = load->has_thread && !load->is_done;
            running |= is_running;
            /* A reading from a rest would flatter the card. */
            if (is_running && !load->is_resting && *load->tested->info.id)
                *MEMORY_APPEND(load->readings, load->reading_count) = nvml_sensors(load->tested->info.id);
            if (is_due || !is_running)
                add_point(load, observer);
        }
        check_tell(plan, "under load", fmax(plan->duration_ns - elapsed, 0));
    }
}

/* A wrong result outranks whatever stopped the load later. */
static bool settle(const Load *load, TestId test, Error fault) {
    return device_test_settle(load->tested, test, error_ok(&fault) ? &load->failure : &fault);
}

static void conclude_products(const Load *load) {
    DeviceTest *tested = load->tested;
    const Products *products = &load->burner.products;
    Row *row = &tested->rows[TEST_LOAD];
    if (!settle(load, TEST_LOAD, products->score.fault))
        return;
    row->rate = timeline_sustained_rate(tested->points, tested->point_count);
    row->unit = products->problem->work.unit;
    row->median_ns = products->problem->work.amount / row->rate;
    row->samples = (double)products->score.compared;
    /* CPU devices share their cores, and so slow one another by design. */
    row->ceiling = tested->info.is_gpu ? load->first_rate : NAN;
    Text answer = {0};
    text_append(&answer, "%s matmul for %.0f%% of the time, and all %" PRIu64 " products match",
                products->type, 100 * load->busy_share, products->score.compared);
    row->answer = device_test_keep(tested, answer.data);
    text_free(&answer);
}

static void conclude_sag(DeviceTest *tested) {
    Row *row = &tested->rows[TEST_SAG];
    Sag sag = timeline_sag(tested->points, tested->point_count);
    Error unknown = {0};
    if (!tested->info.is_gpu)
        error_set(&unknown, ERROR_LIMIT, "a CPU's rate follows whatever else runs on it");
    if (isnan(sag.before))
        error_set(&unknown, ERROR_LIMIT, "the load was too short");
    if (!device_test_settle(tested, TEST_SAG, &unknown))
        return;
    row->rate = sag.after;
    row->ceiling = sag.before;
    row->unit = tested->points->unit;
    row->elapsed_s = sag.elapsed_s;
    row->answer =
        device_test_keep(tested, label_printf("lowest after %s", label_duration(sag.elapsed_s).text).text);
}

static void conclude_comparisons(const Load *load) {
    DeviceTest *tested = load->tested;
    Error fault = {0};
    Text answer = {0};
    units_find_faults(&load->burner.units, &fault);
    units_describe(&load->burner.units, &answer);
    if (settle(load, TEST_UNITS, fault))
        tested->rows[TEST_UNITS].answer = device_test_keep(tested, answer.data);
    text_free(&answer);
    const Transfers *transfers = &load->burner.transfers;
    const Score *up = &transfers->scores[DIRECTION_UP], *down = &transfers->scores[DIRECTION_DOWN];
    Label bytes = label_bytes((double)up->compared * (double)transfers->bytes);
    if (settle(load, TEST_TRANSFERS, error_ok(&up->fault) ? down->fault : up->fault))
        tested->rows[TEST_TRANSFERS].answer =
            device_test_keep(tested, label_printf("%s each way arrived unchanged", bytes.text).text);
}

static void conclude(Load *load) {
    conclude_products(load);
    conclude_sag(load->tested);
    conclude_comparisons(load);
    size_t early = load->reading_count / 2;
    device_test_read_sensors(load->tested, load->readings ? load->readings + early : NULL,
                             load->reading_count - early);
}

static size_t prepare_all(DeviceTest tested_devices[], size_t count, const CheckPlan *plan, Load loads[]) {
    Operands operands = {0};
    size_t prepared = 0;
    for (DeviceTest *tested = tested_devices; tested < tested_devices + count; tested++) {
        if (tested->is_unsupported)
            continue;
        device_test_tell(tested, "set-up");
        Load *load = &loads[prepared++];
        load->tested = tested;
        load->duration_ns = plan->duration_ns;
        pthread_mutex_init(&load->lock, NULL);
        prepare(load, &operands);
        tested->rows[TEST_LOAD].type = load->burner.products.type;
        tested->rows[TEST_LOAD].size = load->burner.products.size;
    }
    operands_free(&operands);
    return prepared;
}

void device_test_under_load(DeviceTest tested_devices[], size_t count, const CheckPlan *plan) {
    Load *loads = memory_new(count, sizeof *loads);
    count = prepare_all(tested_devices, count, plan, loads);
    if (plan->observer.before_load)
        plan->observer.before_load(plan->observer.context, count ? &loads->tested->network : &(Network){0});
    double start_ns = system_now_ns();
    for (size_t i = 0; i < count; i++) {
        loads[i].start_ns = start_ns;
        start(&loads[i]);
    }
    watch(loads, count, plan);
    for (Load *load = loads; load < loads + count; load++) {
        if (load->has_thread)
            pthread_join(load->thread, NULL);
        conclude(load);
        burner_close(&load->burner);
        pthread_mutex_destroy(&load->lock);
        free(load->readings);
    }
    free(loads);
}
