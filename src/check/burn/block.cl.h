/* The frame of a unit's kernel. Every block does the same work, so the host works out the results of one. */

#define UNIT_PARAMETERS GLOBAL u32 *results, GLOBAL u32 *places, u32 seed, u32 steps, u32 units, u32 bad_place

/* The multiprocessor that runs this block. OpenCL does not tell, so there the blocks are dealt out in turn.
 */
DEVICE u32 place_of_block(u32 units) {
    u32 place = BLOCK_X % units;
#if IS_CUDA
    asm volatile("mov.u32 %0, %%smid;" : "=r"(place));
#endif
    return place;
}

/* Gives this thread's flaw. */
DEVICE u32 begin_block(GLOBAL u32 *places, u32 units, u32 bad_place) {
    if (THREAD_X > 0)
        return 0;
    u32 place = places[BLOCK_X] = place_of_block(units);
    return place == bad_place;
}

#define BEGIN_BLOCK() begin_block(places, units, bad_place)
#define OWN_RESULT results[BLOCK_X * THREADS_X + THREAD_X]
