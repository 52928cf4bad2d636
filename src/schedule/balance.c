#include "src/schedule/balance.h"

#include "backends/threads.h"

#include <math.h>
#include <string.h>

enum { FIRST_PROBE_DIVISOR = 64, MOST_CORRECTIONS = 6, FINEST_SHARE = 256 };

static const double PROBE_NS = 200e6;
/* Devices that finish within this share of each other are level, and sharing must gain as much to be kept. */
static const double LEVEL = 0.03;

typedef struct Search {
    Balance *balance;
    int devices;
    const Division *division;
    BalanceTrial *trial;
    void *context;
    double best_ns;
} Search;

/* Shares are rounded down, to the workload's grain where that costs little balance. The fastest device takes
 * what is left, which delays it least. */
static void share_by(const double weights[], int devices, const Division *division, uint64_t shares[]) {
    uint64_t fine = size_max(division->units / FINEST_SHARE, 1), left = division->units;
    uint64_t grain = size_min(size_max(division->grain, 1), UINT64_C(1) << size_log2(fine));
    double total = 0;
    int fastest = 0;
    for (int i = 0; i < devices; i++) {
        total += weights[i];
        fastest = weights[i] > weights[fastest] ? i : fastest;
    }
    for (int i = 0; i < devices; i++)
        left -= shares[i] =
            size_min((uint64_t)((double)division->units * (weights[i] / total)) / grain * grain, left);
    shares[fastest] += left;
}

void balance_equally(Balance *balance, int devices, const Division *division) {
    for (int i = 0; i < devices; i++) {
        Range range = range_part(division->units, 1, i, devices);
        balance->shares[i] = range.end - range.begin;
        balance->alone_ns[i] = NAN;
    }
}

static double try_shares(Search *search, const uint64_t shares[], double device_ns[], double handicap) {
    double total_ns = search->trial(search->context, shares, device_ns);
    uint64_t units = 0;
    for (int i = 0; i < search->devices; i++)
        units += shares[i];
    if (units == search->division->units && total_ns * handicap < search->best_ns) {
        search->best_ns = total_ns * handicap;
        memcpy(search->balance->shares, shares, (size_t)search->devices * sizeof *shares);
    }
    return total_ns;
}

/* Leaves the estimate as it was if that many units cannot run. */
static void try_alone(Search *search, int device, uint64_t units) {
    uint64_t shares[MOST_GROUP_DEVICES] = {0};
    double device_ns[MOST_GROUP_DEVICES];
    shares[device] = units;
    double nanoseconds = try_shares(search, shares, device_ns, 1);
    if (isfinite(nanoseconds))
        search->balance->alone_ns[device] = nanoseconds * (double)search->division->units / (double)units;
}

static void measure_alone(Search *search) {
    uint64_t units = search->division->units, probe = size_divide_up(units, FIRST_PROBE_DIVISOR);
    double *alone_ns = search->balance->alone_ns;
    uint64_t tried[MOST_GROUP_DEVICES] = {0};
    int fastest = 0;
    for (int i = 0; i < search->devices; i++) {
        alone_ns[i] = INFINITY;
        try_alone(search, i, tried[i] = probe);
        /* A small part overstates the time, so each estimate is checked on as much as it allows. */
        for (uint64_t more; (more = (uint64_t)((double)units * fmin(PROBE_NS / alone_ns[i], 1))) >
                                size_min(2 * tried[i], units - 1) &&
                            tried[i] < units;)
            try_alone(search, i, tried[i] = more);
        fastest = alone_ns[i] < alone_ns[fastest] ? i : fastest;
    }
    if (tried[fastest] < units && isfinite(alone_ns[fastest]))
        try_alone(search, fastest, units);
}

/* Returns false once the devices are level. */
static bool correct(const Search *search, const uint64_t shares[], const double device_ns[],
                    double speeds[]) {
    double first = INFINITY, last = 0;
    for (int i = 0; i < search->devices; i++) {
        if (shares[i]) {
            speeds[i] = (double)shares[i] / fmax(device_ns[i], 1);
            first = fmin(first, device_ns[i]);
            last = fmax(last, device_ns[i]);
        } else {
            speeds[i] = 0;
        }
    }
    return last > first * (1 + LEVEL);
}

void balance_measure(Balance *balance, int devices, const Division *division, BalanceTrial *trial,
                     void *context) {
    Search search = {balance, devices, division, trial, context, INFINITY};
    balance_equally(balance, devices, division);
    if (!division->units)
        return;
    measure_alone(&search);
    double speeds[MOST_GROUP_DEVICES], device_ns[MOST_GROUP_DEVICES];
    for (int i = 0; i < devices; i++) {
        /* A device that cannot run is the case's failure, which equal shares will bring out. */
        if (isinf(balance->alone_ns[i])) {
            balance_equally(balance, devices, division);
            return;
        }
        speeds[i] = 1 / fmax(balance->alone_ns[i], 1);
    }
    for (int round = 0; round < MOST_CORRECTIONS; round++) {
        uint64_t shares[MOST_GROUP_DEVICES] = {0};
        share_by(speeds, devices, division, shares);
        if (isinf(try_shares(&search, shares, device_ns, 1 + LEVEL)) ||
            !correct(&search, shares, device_ns, speeds))
            break;
    }
}
