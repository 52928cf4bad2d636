/* Keeps a queue busy without touching memory. The store never happens; the compiler cannot know. */
KERNEL void delay(GLOBAL u32 *never, u32 steps, u32 zero) {
    u32 state = steps | 1;
    NO_UNROLL
    for (u32 step = 0; step < steps; step++)
        state = (state ^ state >> 7) * 0x9e3779b1U;
    if (state == zero)
        *never = state;
}
