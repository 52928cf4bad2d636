/* What the host's checksum and the kernel's share. */

/* Two words' share of the sum: NH, as in UMAC, with keys that follow from their place. */
DEVICE u64 checksum_term(u32 low, u32 high, u32 place) {
    return (u64)(low + (place * 0x9e3779b1U + 0x7f4a7c15U)) * (high + (place * 0x85ebca6bU + 0xc2b2ae35U));
}

DEVICE u32 flipped_word(u32 word, u32 mask) {
    return word == 0 || word == mask ? word : word ^ mask;
}
