/* The lower rungs of heat. All give a thread one node.
 *
 *     global    a launch per step, between two grids in device memory
 *     shared    a block per cooling, which keeps both grids in shared memory for all the steps
 *     grouped   the same, with threads dealt out so that a warp's nodes share one formula */
#include "bench/heat/model.cl.h"

DEFINE_NODE_NEXT(next_from_global, GLOBAL)
DEFINE_NODE_NEXT(next_from_shared, LOCAL)

KERNEL void start_global(GLOBAL f32 *grids, u64 cells, f32 excess) {
    u64 index = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (index < cells)
        grids[index] = excess;
}

/* `steps` counts from the start of the interval. */
KERNEL void step_global(const Model model, const GLOBAL Model *stored, const GLOBAL f32 *tables,
                        const GLOBAL f32 *from, GLOBAL f32 *to, u32 count, u32 interval, u32 steps) {
    u32 index = BLOCK_X * THREADS_X + THREAD_X, cooling = index / CELLS, cell = index % CELLS;
    if (cooling >= count)
        return;
    Node node = node_at(stored, cell % RINGS, cell / RINGS);
    Ramp ramp = {0, 0};
    if (node_is_wet(node))
        ramp = ramp_for(&model, tables + (u64)cooling * model.heights * model.times, interval, node.level);
    to[index] = next_from_global(&model, from + (u64)cooling * CELLS, node, ramp, (f32)steps);
}

/* A thread per cooling. */
KERNEL void read_global(COOLING_PARAMETERS, u32 sample) {
    u32 cooling = BLOCK_X * THREADS_X + THREAD_X;
    if (cooling >= count)
        return;
    const GLOBAL f32 *grid = grids + (u64)cooling * CELLS;
    f32 misfit = 0;
    for (u32 i = 0; i < model.probes; i++)
        misfit += take_reading(&model, measured, results, cooling, sample * model.probes + i,
                               PROBE_READ(grid, RINGS, probes[i]));
    if (model.is_fitting)
        results[cooling] = misfit + (sample ? results[cooling] : 0);
}

/* Between the ends there are 32 levels. Their inner nodes fill eight warps, the axis the ninth and the side
 * the tenth, which leaves the two ends to the last. */
DEVICE Node grouped_node(const GLOBAL Model *model, u32 thread) {
    u32 warp = thread / 32, lane = thread % 32;
    if (warp < 8) /* eight rings of four levels that lie four apart: 32 different banks */
        return node_at(model, 1 + lane % 8, 1 + warp / 4 * 16 + warp % 4 + lane / 8 * 4);
    if (warp < 10)
        return node_at(model, warp == 8 ? 0 : RINGS - 1, 1 + lane);
    return node_at(model, lane % RINGS, lane < RINGS ? 0 : LEVELS - 1);
}

/* Nodes for each thread: 2 on a device whose blocks cannot have CELLS threads. */
#ifndef EACH
#define EACH 1
#endif

/* Both `shared` and `grouped`, with CELLS / EACH threads a block. */
KERNEL void cool_shared(COOLING_PARAMETERS, u32 is_grouped) {
    SHARED f32 both[2 * CELLS];
    u32 cooling = BLOCK_X, thread = THREAD_X, step = 0, sample = 0, from = 0, cells[EACH];
    Node nodes[EACH];
    for (u32 i = 0, slot = thread; i < EACH; i++, slot += CELLS / EACH) {
        nodes[i] = is_grouped ? grouped_node(stored, slot) : node_at(stored, slot % RINGS, slot / RINGS);
        cells[i] = nodes[i].level * RINGS + nodes[i].ring;
        both[cells[i]] = model.excess;
    }
    const GLOBAL f32 *table = tables + (u64)cooling * model.heights * model.times;
    f32 misfit = 0;
    BARRIER();

    for (u32 interval = 0; interval + 1 < model.times; interval++) {
        Ramp ramps[EACH];
        for (u32 i = 0; i < EACH; i++)
            ramps[i] = ramp_for(&model, table, interval, nodes[i].level);
        f32 steps = 0;
        for (u32 left = samples_per_interval(&model); left > 0; left--, sample++) {
            for (u32 end = steps_by_sample(&model, sample + 1); step < end; step++) {
                for (u32 i = 0; i < EACH; i++)
                    both[CELLS - from + cells[i]] =
                        next_from_shared(&model, both + from, nodes[i], ramps[i], steps);
                from = CELLS - from;
                steps += 1;
                BARRIER();
            }
            if (thread < model.probes)
                misfit += take_reading(&model, measured, results, cooling, sample * model.probes + thread,
                                       PROBE_READ(both + from, RINGS, probes[thread]));
        }
    }

    LOCAL f32 *misfits = both + (CELLS - from);
    misfits[thread] = misfit;
    BARRIER();
    if (!model.is_fitting) {
        for (u32 i = 0, slot = thread; i < EACH; i++, slot += CELLS / EACH)
            grids[(u64)cooling * CELLS + slot] = both[from + slot];
    } else if (thread == 0) {
        for (u32 i = 1; i < model.probes; i++)
            misfit += misfits[i];
        results[cooling] = misfit;
    }
}
