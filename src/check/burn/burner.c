#include "src/check/burn/burner.h"

#include "base/system.h"

#include <math.h>

/* Of the products' time. With the rests and the comparisons, the products keep over nine tenths of it all. */
static const double UNITS_SHARE = 0.025;
/* Each cycle has rests of 2, 4 ... 64 ms, which begin 150 ms apart. A shorter load has one cycle, in scale.
 */
static const double CYCLE_NS = 10e9, FIRST_REST_AT = 0.25, RESTS_APART = 0.015, SHORTEST_REST = 0.0002;
enum { RESTS = 6 };

void burner_open(Burner *burner, Device *device, const char *size, Operands *operands) {
    *burner = (Burner){device, .product_ns = INFINITY};
    units_open(&burner->units, device);
    transfers_open(&burner->transfers, device);
    products_open(&burner->products, device, size, operands);
}

void burner_close(Burner *burner) {
    device_wait(burner->device);
    products_close(&burner->products);
    transfers_close(&burner->transfers);
    units_close(&burner->units);
}

uint64_t burner_burst(Burner *burner, double duration_ns) {
    uint64_t count = (uint64_t)fmax(1, duration_ns / fmax(burner->product_ns, 1e4));
    double start = system_now_ns();
    transfers_start(&burner->transfers);
    products_add(&burner->products, count, 0);
    transfers_finish(&burner->transfers, DIRECTION_NONE);
    products_collect(&burner->products);
    double elapsed = system_now_ns() - start;
    burner->burst_ns += elapsed;
    burner->product_ns = elapsed / (double)count;
    return count;
}

void burner_run_units(Burner *burner) {
    while (burner->units_ns <= UNITS_SHARE * burner->burst_ns && device_ok(burner->device)) {
        double start = system_now_ns();
        for (UnitId id = 0; id < UNIT_COUNT; id++)
            units_run(&burner->units, id, NO_INDEX);
        burner->units_ns += system_now_ns() - start;
    }
}

static void add_fault(Error *fault, const Score *score) {
    if (!error_ok(&score->fault))
        error_set(fault, ERROR_WRONG, "%s", score->fault.text);
}

void burner_find_fault(const Burner *burner, Error *fault) {
    /* The units come first, since they tell the most. */
    units_find_faults(&burner->units, fault);
    add_fault(fault, &burner->products.score);
    add_fault(fault, &burner->transfers.scores[DIRECTION_UP]);
    add_fault(fault, &burner->transfers.scores[DIRECTION_DOWN]);
}

Rest burner_next_rest(double elapsed_ns, double duration_ns) {
    double cycle = fmax(fmin(CYCLE_NS, duration_ns), 1), start = floor(elapsed_ns / cycle) * cycle;
    for (int i = 0;; i++) {
        double begin = start + cycle * ((i >= RESTS) + FIRST_REST_AT + i % RESTS * RESTS_APART);
        Rest rest = {begin, begin + cycle * SHORTEST_REST * (1 << i % RESTS)};
        if (rest.end_ns > elapsed_ns || i == RESTS)
            return rest;
    }
}
