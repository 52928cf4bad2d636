/* A first split for uneven keys, such as floats, most of which share their top digit. The keys' range is cut
 * into cells: by the top bits, which for floats are the sign and the exponent, or by the bit length, for
 * integers that crowd towards 0. A sample tells how full each cell is, and a full one is cut evenly into many
 * bins. So a key finds its bin with one look-up, where a search among arbitrary splitters would take ten. */
#pragma once

#include "bench/sort/cpu/buckets.h"

enum { MOST_CELLS = 4096 };

typedef struct Splitters {
    Digit digit; /* for counting and scattering; its bins are in rising order */
    uint32_t bins;
    uint8_t bin_bits[MOST_BINS]; /* each bin's keys differ only in this many low bits */
    Cell cells[MOST_CELLS];
} Splitters;

/* Whether a sample of the keys, which differ only in their low `bits`, crowds one bin of a plain split. */
bool splitters_are_needed(Format format, Items items, uint32_t count, int bits);
/* Aims for 2^`bin_bits` bins. False if that would leave the bins uneven. */
bool splitters_choose(Splitters *splitters, Format format, KeyOrder order, Items items, uint32_t count,
                      int bits, int bin_bits);
