#include "src/check/network.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_WORDS = 1 << 19, MESSAGE_BYTES = MESSAGE_WORDS * sizeof(uint64_t), LEAST_TRIPS = 3 };

static const double EXCHANGE_NS = 100e6;

/* Hosts are numbered in the order of their first ranks. */
typedef struct Ring {
    const Ranks *ranks;
    const HostName *names;
    int *host_of, *sizes; /* of each rank; how many ranks each host has */
    int count, widest;
    uint64_t *sent, *received;
} Ring;

static Ring ring_of(const Ranks *ranks, const HostName names[]) {
    size_t count = (size_t)ranks->count;
    Ring ring = {ranks, names, memory_new(count, sizeof(int)), memory_new(count, sizeof(int))};
    Words hosts = {0};
    for (size_t rank = 0; rank < count; rank++) {
        int host = ring.host_of[rank] = (int)words_intern(&hosts, names[rank].text);
        if (++ring.sizes[host] > ring.widest)
            ring.widest = ring.sizes[host];
    }
    ring.count = (int)hosts.count;
    words_free(&hosts);
    ring.sent = memory_new(MESSAGE_BYTES, 1);
    ring.received = memory_new(MESSAGE_BYTES, 1);
    return ring;
}

/* The rank of a host whose turn it is. */
static int rank_at(const Ring *ring, int host, int turn) {
    int rank = 0;
    for (int left = turn % ring->sizes[host]; ring->host_of[rank] != host || left-- > 0;)
        rank++;
    return rank;
}

/* The leader times round trips, and before each tells its partner whether there is one. Gives GB/s. */
static double exchange(const Ring *ring, int partner, bool leads, Error *fault) {
    const Ranks *ranks = ring->ranks;
    struct {
        double best_ns;
        uint64_t goes_on;
    } state = {INFINITY};
    double start = system_now_ns();
    for (uint64_t trip = 0;; trip++) {
        for (uint64_t i = 0; i < MESSAGE_WORDS; i++)
            ring->sent[i] = random_bits(trip, i);
        state.goes_on = trip < LEAST_TRIPS || system_now_ns() - start < EXCHANGE_NS;
        if (leads)
            ranks->send(partner, &state, sizeof state);
        else
            ranks->receive(partner, &state, sizeof state);
        if (!state.goes_on)
            return 2 * (double)MESSAGE_BYTES / state.best_ns;
        /* The partner sends first, so the leader's clock starts when both are ready. */
        if (leads) {
            ranks->receive(partner, ring->received, 1);
            double sent_at = system_now_ns();
            ranks->send(partner, ring->sent, MESSAGE_BYTES);
            ranks->receive(partner, ring->received, MESSAGE_BYTES);
            state.best_ns = fmin(state.best_ns, system_now_ns() - sent_at);
        } else {
            ranks->send(partner, ring->sent, 1);
            ranks->receive(partner, ring->received, MESSAGE_BYTES);
            ranks->send(partner, ring->sent, MESSAGE_BYTES);
        }
        if (memcmp(ring->sent, ring->received, MESSAGE_BYTES) != 0)
            error_set(fault, ERROR_WRONG, "a message from %s arrived changed", ring->names[partner].text);
    }
}

/* Link i joins host i to the next. Those of one phase share no host. */
static int phase_of(const Ring *ring, int link) {
    return link == ring->count - 1 && ring->count % 2 ? 2 : link % 2;
}

static void take_turn(const Ring *ring, int turn, int phase, Network *network) {
    int host = ring->host_of[ring->ranks->rank], before = (host + ring->count - 1) % ring->count;
    bool leads = phase_of(ring, host) == phase;
    if (rank_at(ring, host, turn) != ring->ranks->rank || (!leads && phase_of(ring, before) != phase))
        return;
    int partner = rank_at(ring, leads ? (host + 1) % ring->count : before, turn);
    double rate = exchange(ring, partner, leads, &network->fault);
    if (rate > network->rate) {
        network->rate = rate;
        network->partner = label_printf("with rank %d, on %s", partner, ring->names[partner].text);
    }
}

void network_measure(const Ranks *ranks, const HostName hosts[], Network *network) {
    Ring ring = ring_of(ranks, hosts);
    for (int turn = 0; turn < ring.widest && ring.count > 1; turn++) {
        for (int phase = 0; phase < 3; phase++) {
            take_turn(&ring, turn, phase, network);
            ranks->barrier();
        }
    }
    free(ring.host_of);
    free(ring.sizes);
    free(ring.sent);
    free(ring.received);
}
