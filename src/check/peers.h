/* Finds what other devices of the same model reached in the same test. */
#pragma once

#include "src/records/row.h"

/* The rows that ran, one for each test of each device, in order of test, model and rate. A device that was
 * measured twice has its better row. It borrows them. */
typedef struct Peers {
    const Row **rows;
    size_t count;
    bool by_card; /* only rows of the very same device, or for a node's row the same host, are peers */
} Peers;

Peers peers_index(const Row rows[], size_t count, bool by_card);
void peers_free(Peers *peers);

/* The rates are NAN where no device matches, or the test has none. */
typedef struct PeerRates {
    size_t count;
    double median, best;
} PeerRates;

/* Of the rows that match `row`. Of two middle rates the median is the higher, since faults only ever slow a
 * device: the slower of a pair is compared with the faster. */
PeerRates peers_rates(const Peers *peers, const Row *row);
