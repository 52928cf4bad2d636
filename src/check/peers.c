#include "src/check/peers.h"

#include "base/memory.h"
#include "src/check/tests.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_numbers(double a, double b) {
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a > b) - (a < b);
}

static int compare_cases(const Row *a, const Row *b, bool by_card) {
    /* A node is named after its first device, which may be the one that it lost. */
    if (by_card && (test_of(a) == TEST_DEVICES || test_of(b) == TEST_DEVICES))
        return test_of(a) == test_of(b) ? strcmp(a->host, b->host) : test_of(a) == TEST_DEVICES ? -1 : 1;
    /* A probe's size follows the memory that was free, and does not change its rate. */
    bool is_probe = row_is_check(a);
    const char *const pairs[][2] = {
        {a->workload, b->workload},
        {a->variant, b->variant},
        {a->device, b->device},
        {a->backend, b->backend},
        {a->type, b->type},
        {a->params, b->params},
        {a->pipeline, b->pipeline},
        {a->cache, b->cache},
        {is_probe ? b->size : a->size, b->size},
        {by_card ? a->device_id : b->device_id, b->device_id},
    };
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(pairs) && !order; i++)
        order = strcmp(pairs[i][0], pairs[i][1]);
    order = order ? order : compare_numbers(a->threads, b->threads);
    return order ? order : compare_numbers(a->block, b->block);
}

static int by_case_and_rate(const void *left, const void *right, void *peers) {
    const Row *a = *(const Row *const *)left, *b = *(const Row *const *)right;
    int order = compare_cases(a, b, ((const Peers *)peers)->by_card);
    return order ? order : compare_numbers(a->rate, b->rate);
}

static int compare_devices(const Row *a, const Row *b, bool by_card) {
    int order = compare_cases(a, b, by_card);
    order = order ? order : strcmp(a->host, b->host);
    order = order ? order : strcmp(a->device_id, b->device_id);
    return order ? order : compare_numbers(a->device_index, b->device_index);
}

static int by_device_and_rate(const void *left, const void *right, void *peers) {
    const Row *a = *(const Row *const *)left, *b = *(const Row *const *)right;
    int order = compare_devices(a, b, ((const Peers *)peers)->by_card);
    return order ? order : compare_numbers(a->rate, b->rate);
}

static bool is_peer(const Row *row, bool by_card) {
    TestId test = test_of(row);
    bool needs_rate = test == TEST_COUNT || test_has_rate(&check_tests[test]);
    return row->status == STATUS_OK && !row_is_timeline(row) && (row->rate > 0 || !needs_rate) &&
           (!by_card || *(test == TEST_DEVICES ? row->host : row->device_id));
}

Peers peers_index(const Row rows[], size_t count, bool by_card) {
    Peers peers = {memory_new(count, sizeof(const Row *)), .by_card = by_card};
    size_t found = 0;
    for (const Row *row = rows; row < rows + count; row++)
        if (is_peer(row, by_card))
            peers.rows[found++] = row;
    qsort_r(peers.rows, found, sizeof(const Row *), by_device_and_rate, &peers);
    for (size_t i = 0; i < found; i++)
        if (i + 1 == found || compare_devices(peers.rows[i], peers.rows[i + 1], by_card))
            peers.rows[peers.count++] = peers.rows[i];
    qsort_r(peers.rows, peers.count, sizeof(const Row *), by_case_and_rate, &peers);
    return peers;
}

void peers_free(Peers *peers) {
    free(peers->rows);
}

/* How many rows come before those that match, and with `inclusive` those too. */
static size_t rank_of(const Peers *peers, const Row *row, bool inclusive) {
    size_t low = 0, high = peers->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_cases(peers->rows[middle], row, peers->by_card) < (int)inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

PeerRates peers_rates(const Peers *peers, const Row *row) {
    size_t first = rank_of(peers, row, false), count = rank_of(peers, row, true) - first;
    if (!count)
        return (PeerRates){0, NAN, NAN};
    return (PeerRates){count, peers->rows[first + count / 2]->rate, peers->rows[first + count - 1]->rate};
}
