/* The kernels of checksum.h. Block b takes items [b * each, (b + 1) * each). */
#include "backends/checksum.cl.h"

/* `sums` starts as zeros. The halves of the terms are summed apart, since 64-bit atomics are not portable. */
KERNEL void checksum(const GLOBAL u8 *data, u64 bytes, u64 each, GLOBAL u32 *sums) {
    SHARED u32 block_sums[2];
    if (THREAD_X == 0)
        block_sums[0] = block_sums[1] = 0;
    BARRIER();
    u64 pairs = bytes / 8, begin = BLOCK_X * each, end = begin + each < pairs ? begin + each : pairs;
    u32 low = 0, high = 0;
    for (u64 i = begin + THREAD_X; i < end; i += THREADS_X) {
        uint2 pair = ((const GLOBAL uint2 *)data)[i];
        u64 term = checksum_term(pair.x, pair.y, (u32)i);
        low += (u32)term;
        high += (u32)(term >> 32);
    }
    for (u64 i = pairs * 8; BLOCK_X == 0 && THREAD_X == 0 && i < bytes; i++)
        high += (u32)checksum_term(data[i], 0, (u32)i);
    ATOMIC_ADD(&block_sums[0], low);
    ATOMIC_ADD(&block_sums[1], high);
    BARRIER();
    if (THREAD_X == 0) {
        ATOMIC_ADD(&sums[0], block_sums[0]);
        ATOMIC_ADD(&sums[1], block_sums[1]);
    }
}

KERNEL void flip_bits(GLOBAL u32 *words, u64 count, u64 each, u32 mask) {
    u64 begin = BLOCK_X * each, end = begin + each < count ? begin + each : count;
    for (u64 i = begin + THREAD_X; i < end; i += THREADS_X)
        words[i] = flipped_word(words[i], mask);
}
