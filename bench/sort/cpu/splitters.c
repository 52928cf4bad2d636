#include "bench/sort/cpu/splitters.h"

enum {
    PLAIN_BITS = 6,
    FIRST_SAMPLES = 128,
    LEAST_SAMPLES = 512,
    MOST_SAMPLES = 2048,
    KEYS_FOR_A_SAMPLE = 64,
    MOST_UNEVENNESS = 3
};

bool splitters_are_needed(Format format, Items items, uint32_t count, int bits) {
    int shift = (int)size_max(bits, PLAIN_BITS) - PLAIN_BITS, found[1 << PLAIN_BITS] = {0};
    for (uint32_t i = 0; i < FIRST_SAMPLES; i++)
        if (++found[(items_sample(format, items, count, FIRST_SAMPLES, i) >> shift) % COUNT_OF(found)] >
            FIRST_SAMPLES / 4)
            return true;
    return false;
}

/* Gives the number of cells. */
static uint32_t count_cells(Format format, Items items, uint32_t count, uint32_t samples, int bits,
                            Digit digit, uint16_t found[]) {
    uint32_t cells = digit.by_length ? (uint32_t)bits : 1U << (bits - digit.shift);
    memset(found, 0, cells * sizeof *found);
    for (uint32_t i = 0; i < samples; i++)
        found[digit_cell(digit, digit_code(format, digit, items_sample(format, items, count, samples, i)))]++;
    return cells;
}

/* Cells in which the sample has no key share a bin with such neighbours. False if the bins are too many. */
static bool lay_out(Splitters *splitters, const uint16_t found[], uint32_t cells, int bits,
                    double bins_per_sample) {
    Digit digit = splitters->digit;
    splitters->bins = 0;
    for (uint32_t cell = 0; cell < cells; cell++) {
        int width = !digit.by_length ? digit.shift : cell ? (int)cell : 1;
        uint64_t start = !digit.by_length ? (uint64_t)cell << width : cell ? UINT64_C(1) << cell : 0;
        int cuts = found[cell]
                       ? (int)size_min(bit_length((uint64_t)(found[cell] * bins_per_sample * 0.7)), width)
                       : 0;
        splitters->bins -= cell && !found[cell] && !found[cell - 1];
        if (splitters->bins + (1U << cuts) > MOST_BINS)
            return false;
        splitters->cells[cell] =
            (Cell){splitters->bins - (uint32_t)(start >> (width - cuts)), (uint32_t)(width - cuts)};
        for (uint32_t end = splitters->bins + (1U << cuts); splitters->bins < end; splitters->bins++)
            splitters->bin_bits[splitters->bins] = (uint8_t)(found[cell] ? width - cuts : bits);
    }
    splitters->digit.bits = bit_length(size_max(splitters->bins, 2) - 1);
    return true;
}

/* Keys that are as uneven within each cell as among the cells, like those with few bits set, gain nothing. So
 * two samples may share a quarter of a bin only a few times as often as even keys would. */
static bool evens_out(const Splitters *splitters, Format format, Items items, uint32_t count,
                      uint32_t samples) {
    uint16_t found[MOST_BINS][4] = {{0}};
    uint64_t pairs = 0;
    for (uint32_t i = 0; i < samples; i++) {
        uint64_t key = items_sample(format, items, count, samples, i);
        uint32_t bin = digit_look_up(format, splitters->digit, key);
        pairs += found[bin][key >> (size_max(splitters->bin_bits[bin], 2) - 2) & 3]++;
    }
    return pairs * 4 * splitters->bins < (uint64_t)MOST_UNEVENNESS * samples * samples / 2;
}

bool splitters_choose(Splitters *splitters, Format format, KeyOrder order, Items items, uint32_t count,
                      int bits, int bin_bits) {
    int cell_bits = format.key_size == 4 ? 9 : 12; /* a float's sign and exponent */
    uint64_t code = sort_encode(format, items_key(format, items, 0), order);
    Digit *digit = &splitters->digit;
    *digit = (Digit){bits - (int)size_min(bits, cell_bits), .cells = splitters->cells, order,
                     bits < 64 ? code >> bits << bits : 0};
    uint32_t samples = (uint32_t)size_min(size_max(count / KEYS_FOR_A_SAMPLE, LEAST_SAMPLES), MOST_SAMPLES);
    uint16_t found[MOST_CELLS];
    uint32_t cells = count_cells(format, items, count, samples, bits, *digit, found);
    if (found[0] > samples / 8) {
        digit->by_length = true;
        cells = count_cells(format, items, count, samples, bits, *digit, found);
    }
    double bins_per_sample = (double)(1 << bin_bits) / samples;
    return (lay_out(splitters, found, cells, bits, bins_per_sample) ||
            lay_out(splitters, found, cells, bits, bins_per_sample / 2)) &&
           evens_out(splitters, format, items, count, samples / 2);
}
