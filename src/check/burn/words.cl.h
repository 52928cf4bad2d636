/* What the host and the kernels of words.cl share. */
#pragma once

#define NO_INDEX 0xffffffffU

/* What comparisons found. One thread's own share has the same form. */
typedef struct Mismatches {
    u32 comparisons;      /* that ran */
    u32 words, bits;      /* how many 32-bit words were wrong, and every bit that was wrong in any */
    u32 first_word;       /* the lowest index of such a word, or NO_INDEX */
    u32 first_comparison; /* the lowest serial number of a comparison that had one, or NO_INDEX */
} Mismatches;

/* `difference` is the exclusive or of a word and what it should be. */
DEVICE void mismatches_note(Mismatches *own, u32 index, u32 difference) {
    own->words += difference != 0;
    own->bits |= difference;
    if (difference && index < own->first_word)
        own->first_word = index;
}

#define PATTERN_FIRST_FACTOR ((u64)0x9fb21c651e98df25UL)
#define PATTERN_SECOND_FACTOR ((u64)0xd6e8feb86659fd93UL)

/* The memory test's value for eight bytes. Each step can be undone, so no two keys have the same value. */
DEVICE u64 pattern_of(u64 key) {
    u64 bits = key * PATTERN_FIRST_FACTOR;
    bits = (bits ^ bits >> 32) * PATTERN_SECOND_FACTOR;
    return bits ^ bits >> 32;
}
