/* The order in which a chase visits the lines of its footprint, for the host and the kernels alike. The first
 * word of each line holds the index of the next line's first word. */

#define LINE_WORDS 16

/* The line at a position of the chain: a permutation of [0, lines) in which no prefetcher finds a pattern.
 * Each step permutes the next power of two, and is repeated until the result is in range. */
DEVICE u32 chain_line(u32 position, u32 lines, u32 key) {
    u32 mask = lines - 1;
    mask |= mask >> 1, mask |= mask >> 2, mask |= mask >> 4, mask |= mask >> 8, mask |= mask >> 16;
    u32 shift = (u32)POPCOUNT(mask) / 2 + 1, line = position;
    do {
        line = (line * 0x9e3779b1U + key) & mask;
        line = ((line ^ line >> shift) * 0x85ebca6bU) & mask;
        line = ((line ^ line >> shift) * 0xc2b2ae35U) & mask;
        line ^= line >> shift;
    } while (line >= lines);
    return line;
}
