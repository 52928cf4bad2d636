/* The kernel of one pass. */
#include "bench/fft/gpu/complex.cl.h"

#include "bench/fft/gpu/pass.cl.h"

KERNEL BOUNDS(THREADS, BLOCKS) void fft_pass(PASS_PARAMETERS() SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    AWAIT_EARLIER_KERNEL();
    run_pass(PASS_ARGUMENTS(), tile, (pass.backwards ? BLOCKS_X - 1 - BLOCK_X : BLOCK_X) / FOLD * LINES);
}
