/* Heat's tuned kernel. A thread keeps SLICE whole levels in registers, so a node costs five multiply-adds and
 * no load. A step passes only each slice's lowest and highest level through shared memory. The boundaries are
 * weights, not branches. A block is one warp, which holds as many coolings as fit.
 *
 * Thick slices exchange least; thin ones spread a small batch over more warps. SLICE is odd so that the
 * threads' 16-byte accesses fall in different banks. */
#include "bench/heat/model.cl.h"

#define WARP 32
#define LANES ((LEVELS + SLICE - 1) / SLICE) /* threads per cooling */
#define TOP ((LEVELS - 1) % SLICE) /* in the last lane's slice; the levels above it are never read */
#define PITCH 12                   /* of a level in shared memory: three float4 */

typedef struct {
    f32 ring[RINGS];
} Level;

DEVICE void level_store(LOCAL float4 *to, const Level *level) {
    to[0] = MAKE(float4)(level->ring[0], level->ring[1], level->ring[2], level->ring[3]);
    to[1] = MAKE(float4)(level->ring[4], level->ring[5], level->ring[6], level->ring[7]);
    *(LOCAL float2 *)(to + 2) = MAKE(float2)(level->ring[8], level->ring[9]);
}

DEVICE void level_load(Level *level, const LOCAL float4 *from) {
    float4 a = from[0], b = from[1];
    float2 c = *(const LOCAL float2 *)(from + 2);
    Level loaded = {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w, c.x, c.y}};
    *level = loaded;
}

/* The weights that change with time. */
typedef struct {
    Ramp side[SLICE]; /* of each surface node's own value */
    Ramp below;       /* of the level under the slice. The bottom is given itself there, and so loses heat */
    Ramp top;         /* what level TOP loses through the end: nothing, except in the last lane */
} Ramps;

DEVICE Ramp ramp_mapped(Ramp ramp, f32 factor, f32 offset) {
    Ramp mapped = {offset + factor * ramp.start, factor * ramp.slope};
    return mapped;
}

DEVICE void ramps_make(Ramps *ramps, const Model *model, const GLOBAL f32 *table, u32 interval, u32 lane) {
    UNROLL
    for (u32 k = 0; k < SLICE; k++) {
        Ramp ramp = ramp_for(model, table, interval, min(lane * SLICE + k, (u32)LEVELS - 1));
        ramps->side[k] = ramp_mapped(ramp, -model->side_loss, model->centre[RINGS - 1]);
        if (k == 0)
            ramps->below = ramp_mapped(ramp, lane ? 0 : -model->end_loss, lane ? model->axial : 0);
        if (k == TOP)
            ramps->top = ramp_mapped(ramp, lane == LANES - 1 ? -model->end_loss : 0, 0);
    }
}

/* `old` has a neighbour's level on either side of the slice. An end's one neighbour counts twice. */
DEVICE void level_step(Level *next, const Model *model, const Level *old, const Ramps *ramps, u32 k, u32 lane,
                       f32 steps) {
    bool is_bottom = k == 0 && lane == 0, is_top = k == TOP && lane == LANES - 1;
    f32 down = is_top ? 2 * model->axial : k == 0 ? ramp_at(ramps->below, steps) : model->axial;
    f32 up = is_top ? 0 : is_bottom ? 2 * model->axial : model->axial;
    const Level *here = &old[k + 1];
    UNROLL
    for (u32 i = 0; i < RINGS; i++) {
        /* The large term goes last, so that only one rounding is at full size. */
        f32 sum = k == 0 ? up * old[k + 2].ring[i] : down * old[k].ring[i];
        if (k > 0)
            sum = fma(up, old[k + 2].ring[i], sum);
        if (k == TOP)
            sum = fma(ramp_at(ramps->top, steps), here->ring[i], sum);
        if (i > 0)
            sum = fma(model->inner[i], here->ring[i - 1], sum);
        if (i < RINGS - 1)
            sum = fma(model->outer[i], here->ring[i + 1], sum);
        if (k == 0)
            sum = fma(down, old[k].ring[i], sum);
        next->ring[i] =
            fma(i < RINGS - 1 ? model->centre[i] : ramp_at(ramps->side[k], steps), here->ring[i], sum);
    }
}

/* `levels` holds the slice from index 1. `mine` is the slice's place in shared memory. */
DEVICE void slice_step(Level *levels, const Model *model, const Ramps *ramps, LOCAL float4 *mine, u32 lane,
                       f32 steps) {
    const int last = (SLICE - 1) * 3;
    level_store(mine, &levels[1]);
    level_store(mine + last, &levels[SLICE]);
    WARP_BARRIER();
    level_load(&levels[0], lane == 0 ? mine : mine - 3);
    level_load(&levels[SLICE + 1], lane == LANES - 1 || THREAD_X == WARP - 1 ? mine + last : mine + last + 3);
    Level next[SLICE];
    UNROLL
    for (u32 k = 1; k <= SLICE; k++) /* from the second, while the loads are under way */
        level_step(&next[k % SLICE], model, levels, ramps, k % SLICE, lane, steps);
    UNROLL
    for (u32 k = 0; k < SLICE; k++)
        levels[k + 1] = next[k];
    WARP_BARRIER();
}

KERNEL BOUNDS(WARP, 1) void cool_tuned(COOLING_PARAMETERS) {
    SHARED float4 slices[WARP * SLICE * 3];
    SHARED f32 misfits[WARP];
    u32 lane = THREAD_X % LANES, cooling = BLOCK_X * (WARP / LANES) + THREAD_X / LANES, step = 0, sample = 0;
    /* Spare threads go through the same steps, and write nothing out. */
    bool is_live = THREAD_X < WARP / LANES * LANES && cooling < count;
    const GLOBAL f32 *table = tables + (u64)min(cooling, count - 1) * model.heights * model.times;
    LOCAL float4 *mine = slices + THREAD_X * SLICE * 3;
    const LOCAL f32 *grid = (const LOCAL f32 *)(mine - lane * SLICE * 3);
    f32 misfit = 0;
    Level levels[SLICE + 2];
    UNROLL
    for (u32 cell = 0; cell < SLICE * RINGS; cell++)
        levels[1 + cell / RINGS].ring[cell % RINGS] = model.excess;

    for (u32 interval = 0; interval + 1 < model.times; interval++) {
        Ramps ramps;
        ramps_make(&ramps, &model, table, interval, lane);
        f32 steps = 0;
        for (u32 left = samples_per_interval(&model); left > 0; left--, sample++) {
            u32 end = steps_by_sample(&model, sample + 1);
            /* Over two steps the values can return to their registers with no moves. */
            _Pragma("unroll 2") for (; step < end; step++, steps += 1)
                slice_step(levels, &model, &ramps, mine, lane, steps);
            UNROLL
            for (u32 k = 0; k < SLICE; k++)
                level_store(mine + k * 3, &levels[k + 1]);
            WARP_BARRIER();
            NO_UNROLL
            for (u32 i = lane; is_live && i < model.probes; i += LANES)
                misfit += take_reading(&model, measured, results, cooling, sample * model.probes + i,
                                       PROBE_READ(grid, PITCH, probes[i]));
            WARP_BARRIER();
        }
    }

    misfits[THREAD_X] = misfit;
    WARP_BARRIER();
    if (is_live && !model.is_fitting) {
        for (u32 cell = lane; cell < CELLS; cell += LANES)
            grids[(u64)cooling * CELLS + cell] = grid[cell / RINGS * PITCH + cell % RINGS];
    } else if (is_live && lane == 0) {
        for (u32 i = 1; i < LANES; i++)
            misfit += misfits[THREAD_X + i];
        results[cooling] = misfit;
    }
}
