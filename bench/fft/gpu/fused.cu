/* Both passes of a large batch in one launch, so that the second finds its points in the L2 cache.
 *
 * The batch is divided into groups. The blocks go in rounds: those of one group's first pass, and then those
 * of an earlier group's second. A card starts blocks in order, as CUB's scan also assumes, so a block that
 * must wait for a first pass waits only for running ones.
 *
 * pass.cl.h is compiled twice. A define such as LENGTH=PICK(512)(256) gives both passes' values. */
#include "bench/blocks.cu.h"
#include "bench/fft/gpu/complex.cl.h"

#define KEEP(value) value
#define DROP(value)
/* Neither the input nor the output should take room in the cache. */
#define READ(pointer) PICK(__ldcs(pointer))(*(pointer))
#define WRITE(pointer, value) PICK (*(pointer) = (value))(__stcs(pointer, value))

namespace first {
#define PICK(value) value DROP
#include "bench/fft/gpu/pass.cl.h"
constexpr u32 TILE_LINES = LINES;
} // namespace first
#undef PICK
namespace second {
#define PICK(value) KEEP
#include "bench/fft/gpu/pass.cl.h"
} // namespace second

/* A group's counter counts the blocks that have ended its first pass, and then those that have begun its
 * second. The last of those leaves it at 0 for the next run. */
KERNEL BOUNDS(THREADS, BLOCKS) void fft_fused(PASS_PARAMETERS(first_), PASS_PARAMETERS(second_),
                                              u32 *counters, Rounds rounds) {
    SHARED_OPEN(Complex, tile);
    u32 blocks = rounds.blocks[0] + rounds.blocks[1], block = BLOCK_X % blocks;
    u32 group = BLOCK_X / blocks - (block < rounds.blocks[0] ? 0 : rounds.lag);
    if (group >= rounds.groups)
        return;
    if (block < rounds.blocks[0]) {
        u32 line = group * rounds.lines[0] + block * first::TILE_LINES;
        first_pass.count = min(first_pass.count, (group + 1) * rounds.lines[0]);
        if (line < first_pass.count)
            first::run_pass(PASS_ARGUMENTS(first_), tile, line);
        BARRIER();
        if (THREAD_X == 0)
            counter_raise(counters + group);
        return;
    }
    if (THREAD_X == 0) {
        counter_await(counters + group, rounds.blocks[0]);
        atomicInc(counters + group, blocks - 1);
    }
    BARRIER();
    u32 line = group * rounds.lines[1] + (block - rounds.blocks[0]) * LINES;
    second_pass.count = min(second_pass.count, (group + 1) * rounds.lines[1]);
    if (line < second_pass.count)
        second::run_pass(PASS_ARGUMENTS(second_), tile, line);
}
