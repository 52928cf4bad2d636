/* The portable tests of a device's execution units. */
#include "src/check/burn/block.cl.h"
#include "src/check/burn/units.cl.h"

KERNEL void unit_f32(UNIT_PARAMETERS) {
    OWN_RESULT = work_f32(seed + THREAD_X, steps, BEGIN_BLOCK());
}

#if HAS_FP64
KERNEL void unit_f64(UNIT_PARAMETERS) {
    OWN_RESULT = work_f64(seed + THREAD_X, steps, BEGIN_BLOCK());
}
#endif

KERNEL void unit_integer(UNIT_PARAMETERS) {
    OWN_RESULT = work_integer(seed + THREAD_X, steps, BEGIN_BLOCK());
}

/* `steps` counts the words of shared memory. A thread reads words that others wrote. */
KERNEL void unit_shared(UNIT_PARAMETERS SHARED_PARAMETER(u32, words)) {
    SHARED_OPEN(u32, words);
    u32 flaw = BEGIN_BLOCK(), hash = 0;
    for (u32 pass = 0; pass < 2; pass++) {
        for (u32 i = THREAD_X; i < steps; i += THREADS_X) {
            words[i] = shared_word(seed, i, pass) ^ flaw;
            flaw = 0;
        }
        BARRIER();
        for (u32 i = THREAD_X; i < steps; i += THREADS_X)
            hash = fold(hash, words[steps - 1 - i]);
        BARRIER();
    }
    OWN_RESULT = hash;
}
