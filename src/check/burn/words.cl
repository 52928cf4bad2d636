/* Compares memory with other memory, or with the memory test's pattern. Block b takes the 16-byte vectors
 * [b * each, (b + 1) * each). */
#include "src/check/burn/words.cl.h"

#if IS_CUDA
#define atomic_or atomicOr
#endif

DEVICE u32 end_of_block(u32 vectors, u32 each) {
    return (BLOCK_X + 1) * each < vectors ? (BLOCK_X + 1) * each : vectors;
}

DEVICE void compare_vector(Mismatches *own, u32 index, uint4 found, uint4 expected) {
    u32 x = found.x ^ expected.x, y = found.y ^ expected.y;
    u32 z = found.z ^ expected.z, w = found.w ^ expected.w;
    if (x | y | z | w) {
        mismatches_note(own, 4 * index, x);
        mismatches_note(own, 4 * index + 1, y);
        mismatches_note(own, 4 * index + 2, z);
        mismatches_note(own, 4 * index + 3, w);
    }
}

DEVICE void publish(GLOBAL Mismatches *all, Mismatches own, u32 serial) {
    if (BLOCK_X + 1 == BLOCKS_X && THREAD_X == 0)
        ATOMIC_ADD(&all->comparisons, 1U);
    if (own.bits) {
        ATOMIC_ADD(&all->words, own.words);
        atomic_or(&all->bits, own.bits);
        ATOMIC_MIN(&all->first_word, own.first_word);
        ATOMIC_MIN(&all->first_comparison, serial);
    }
}

/* Vector i should be expected[i & mask]. */
KERNEL void compare_words(const GLOBAL uint4 *RESTRICT found, u32 vectors, u32 each,
                          const GLOBAL uint4 *RESTRICT expected, u32 mask, GLOBAL Mismatches *all,
                          u32 serial) {
    Mismatches own = {0, 0, 0, NO_INDEX, NO_INDEX};
    for (u32 i = BLOCK_X * each + THREAD_X, end = end_of_block(vectors, each); i < end; i += THREADS_X)
        compare_vector(&own, i, found[i], expected[i & mask]);
    publish(all, own, serial);
}

DEVICE uint4 pattern_vector(u64 first_key, u64 flip, u32 index) {
    u64 low = pattern_of(first_key + 2 * index) ^ flip, high = pattern_of(first_key + 2 * index + 1) ^ flip;
    return MAKE(uint4)((u32)low, (u32)(low >> 32), (u32)high, (u32)(high >> 32));
}

KERNEL void write_pattern(GLOBAL uint4 *memory, u32 vectors, u32 each, u64 first_key, u64 flip) {
    for (u32 i = BLOCK_X * each + THREAD_X, end = end_of_block(vectors, each); i < end; i += THREADS_X)
        memory[i] = pattern_vector(first_key, flip, i);
}

KERNEL void compare_pattern(const GLOBAL uint4 *memory, u32 vectors, u32 each, u64 first_key, u64 flip,
                            GLOBAL Mismatches *all, u32 serial) {
    Mismatches own = {0, 0, 0, NO_INDEX, NO_INDEX};
    for (u32 i = BLOCK_X * each + THREAD_X, end = end_of_block(vectors, each); i < end; i += THREADS_X)
        compare_vector(&own, i, memory[i], pattern_vector(first_key, flip, i));
    publish(all, own, serial);
}
