/* A counter steps only now and then, and reading a card's can take milliseconds. So another thread watches it
 * while the runs go on, and the power is the energy between two of its steps over the time between them. */
#include "src/measure/energy.h"

#include "backends/meter.h"
#include "base/system.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { POLL_NS = 4 * 1000 * 1000, SETTLING_STEPS = 3, COUNTED_STEPS = 12 };

/* Runs are queued this long at a time, so that the device hardly waits for the host. */
static const double BATCH_NS = 10e6, SHORTEST_NS = 200e6;

typedef struct Reading {
    double ns, joules;
} Reading;

typedef struct Gauge {
    Meter meter;
    Reading first, last; /* as the counter stepped; no time until it has */
} Gauge;

typedef struct Watcher {
    Gauge gauges[MOST_GROUP_DEVICES];
    int count;
    atomic_bool stops;
} Watcher;

static void look(Gauge *gauge) {
    double before = system_now_ns(), joules = meter_read(&gauge->meter);
    if (!(joules > gauge->last.joules))
        return;
    gauge->last = (Reading){(before + system_now_ns()) / 2, joules};
    if (!gauge->first.ns)
        gauge->first = gauge->last;
}

static void *watch_meters(void *context) {
    Watcher *watcher = context;
    for (int i = 0; i < watcher->count; i++)
        watcher->gauges[i].last.joules = meter_read(&watcher->gauges[i].meter);
    while (!watcher->stops) {
        nanosleep(&(struct timespec){0, POLL_NS}, NULL);
        for (int i = 0; i < watcher->count && !watcher->stops; i++)
            look(&watcher->gauges[i]);
    }
    return NULL;
}

static bool share_meter(const DeviceInfo *a, const DeviceInfo *b) {
    return a->is_gpu == b->is_gpu && (!a->is_gpu || strcmp(a->id, b->id) == 0);
}

static bool open_meters(Watcher *watcher, const Group *group, Error *why) {
    const DeviceInfo *devices = group_devices(group);
    for (const DeviceInfo *device = devices; device < devices + group_device_count(group); device++) {
        bool is_new = error_ok(why);
        for (const DeviceInfo *other = devices; other < device; other++)
            is_new &= !share_meter(device, other);
        watcher->count += is_new && meter_open(&watcher->gauges[watcher->count].meter, device, why);
    }
    return error_ok(why);
}

/* Gives the time of one run, with its share of the waits. */
static double run_for(Fixture *fixture, int batch, double duration_ns) {
    double start = system_now_ns(), runs = 0;
    do {
        fixture_repeat(fixture, batch, NULL);
        runs += batch;
    } while (system_now_ns() - start < duration_ns && fixture_ok(fixture));
    return (system_now_ns() - start) / runs / (double)size_max(fixture->notes.repeats, 1);
}

static void measure(Fixture *fixture, Watcher *watcher, double least_ns, Energy *energy, Error *why) {
    double step_ns = 0;
    for (int i = 0; i < watcher->count; i++)
        step_ns = fmax(step_ns, watcher->gauges[i].meter.step_ns);
    fixture_run(fixture);
    int batch = (int)ceil(BATCH_NS / fmax(fixture_run(fixture), 1e3));
    run_for(fixture, batch, SETTLING_STEPS * step_ns);
    pthread_t thread;
    if (pthread_create(&thread, NULL, watch_meters, watcher) != 0) {
        error_set(why, ERROR_LIMIT, "no thread could be started to read the counter");
        return;
    }
    double run_ns = run_for(fixture, batch, fmax(fmax(least_ns, SHORTEST_NS), COUNTED_STEPS * step_ns));
    watcher->stops = true;
    pthread_join(thread, NULL);
    double watts = 0;
    for (const Gauge *gauge = watcher->gauges; gauge < watcher->gauges + watcher->count; gauge++)
        watts += 1e9 * (gauge->last.joules - gauge->first.joules) / (gauge->last.ns - gauge->first.ns);
    if (isfinite(watts) && watts > 0)
        *energy = (Energy){watts * run_ns / 1e9, watts};
    else
        error_set(why, ERROR_LIMIT, "the counter did not advance");
}

void energy_measure(Fixture *fixture, const Case *one, double least_ns, Energy *energy, Error *failure) {
    Watcher watcher = {0};
    Error why = {0};
    if (open_meters(&watcher, fixture->group, &why) && fixture_begin(fixture, one, failure)) {
        measure(fixture, &watcher, least_ns, energy, &why);
        fixture_check(fixture, &(Verdict){0}, failure);
        fixture_end(fixture, failure);
    }
    if (!error_ok(&why))
        snprintf(energy->why_unknown, sizeof energy->why_unknown, "no energy: %s", why.text);
    for (int i = 0; i < watcher.count; i++)
        meter_close(&watcher.gauges[i].meter);
}
