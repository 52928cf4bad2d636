/* An inclusive prefix sum: out[i] = in[0] + ... + in[i], in 32 bits that wrap round.
 *
 *     gpubench run examples/scan.cl
 */
#ifndef THREADS /* try --define=THREADS=128,256,512 --define=VECTORS=4,8,16 */
#define THREADS 256
#endif
#ifndef VECTORS
#define VECTORS 8 /* of four numbers, for each thread */
#endif
#define TILE (THREADS * VECTORS * 4) /* the numbers that a block scans */

#ifdef GPUBENCH_HOST
#include <gpubench.h>

#include <omp.h>

static void reference(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    uint32_t sum = 0;
    for (size_t i = 0; i < n; i++)
        out[i] = sum += in[i];
}

static void ranges(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    uint32_t *totals = gpubench_scratch(context, context->threads * sizeof *totals);
#pragma omp parallel num_threads(context->threads)
    {
        size_t me = omp_get_thread_num(), all = omp_get_num_threads();
        size_t first = n * me / all, end = n * (me + 1) / all;
        uint32_t sum = 0;
        for (size_t i = first; i < end && me + 1 < all; i++)
            sum += in[i];
        totals[me] = sum;
#pragma omp barrier
        sum = 0;
        for (size_t other = 0; other < me; other++)
            sum += totals[other];
        for (size_t i = first; i < end; i++)
            out[i] = sum += in[i];
    }
}

static gpubench_grid covering(size_t items, size_t each_block) {
    return (gpubench_grid){{(items + each_block - 1) / each_block}, {THREADS}};
}

/* Hillis and Steele's scan. The passes go back and forth between two buffers, and end in `out`. */
static void doubling(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    uint32_t *buffers[] = {out, gpubench_scratch(context, n * sizeof *out)};
    int passes = 1;
    while ((size_t)1 << passes < n)
        passes++;
    for (int pass = 0; pass < passes; pass++) {
        uint32_t *to = buffers[(passes - 1 - pass) % 2];
        gpubench_launch(context, "add_earlier", covering(n, THREADS), in, to, n, (size_t)1 << pass);
        in = to;
    }
}

/* Reduce, then scan. The tiles' totals are scanned in the same way. */
static void two_passes(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    gpubench_grid grid = covering(n, TILE);
    uint32_t *totals = gpubench_scratch(context, grid.blocks[0] * sizeof *totals);
    if (n > TILE) {
        gpubench_launch(context, "sum_tile", grid, in, totals, n);
        two_passes(context, totals, totals, grid.blocks[0]);
    }
    gpubench_launch(context, "scan_tile", grid, in, out, n, totals);
}

/* Merrill and Garland's decoupled look-back. Here a whole block looks back, where theirs uses a warp. */
static void look_back(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    gpubench_grid grid = covering(n, TILE);
    uint64_t *notes = gpubench_scratch(context, grid.blocks[0] * sizeof *notes);
    uint32_t *tickets = gpubench_scratch(context, sizeof *tickets);
    gpubench_launch(context, "clear", covering(grid.blocks[0], THREADS), notes, tickets, grid.blocks[0]);
    gpubench_launch(context, "scan_looking_back", grid, in, out, n, notes, tickets);
}

void describe(gpubench_workload *w) {
    w->summary = "an inclusive prefix sum";
    size_t n = gpubench_size(w, "elements", 1 << 26, 1 << 21);
    gpubench_input(w, "in", GPUBENCH_U32, n);
    gpubench_output(w, "out", GPUBENCH_U32, n);
    gpubench_cpu_variant(w, ranges, "each thread sums a range, and then scans it");
    gpubench_variant(w, doubling, "log n passes, each adding the number twice as far back");
    gpubench_variant(w, two_passes, "one pass sums each tile, and a second scans it");
    gpubench_variant(w, look_back, "one pass, in which a tile reads the sums that earlier ones publish");
    gpubench_library(w, "cub", "cub/scan.cu", "cub::DeviceScan::InclusiveSum");
}

#else
#include <gpubench_dialect.h>

KERNEL void add_earlier(const GLOBAL u32 *in, GLOBAL u32 *out, u64 n, u64 distance) {
    u64 i = (u64)BLOCK_X * THREADS + THREAD_X;
    if (i < n)
        out[i] = in[i] + (i >= distance ? in[i - distance] : 0);
}

/* ---- One tile. Vector v of thread t is the tile's vector v * THREADS + t, so loads are coalesced. ---- */

#define PADDED(i) ((i) + (i) / 32) /* so that threads which read VECTORS apart use different banks */
#define VECTOR(v) ((v)*THREADS + THREAD_X)

DEVICE void load_tile(const GLOBAL u32 *in, u64 left, uint4 held[VECTORS]) {
    UNROLL
    for (u32 v = 0; v < VECTORS; v++) {
        u32 i = 4 * VECTOR(v);
        if (left >= TILE)
            held[v] = ((const GLOBAL uint4 *)in)[VECTOR(v)];
        else
            held[v] = MAKE(uint4)(i < left ? in[i] : 0, i + 1 < left ? in[i + 1] : 0,
                                  i + 2 < left ? in[i + 2] : 0, i + 3 < left ? in[i + 3] : 0);
    }
}

/* Leaves in `before` the sum of all that comes before each vector of the tile, and returns the tile's total.
 */
DEVICE u32 sum_vectors(const uint4 held[VECTORS], LOCAL u32 *before, LOCAL u32 *totals) {
    UNROLL
    for (u32 v = 0; v < VECTORS; v++)
        before[PADDED(VECTOR(v))] = held[v].x + held[v].y + held[v].z + held[v].w;
    BARRIER();
    /* Each thread now takes VECTORS neighbouring sums, and the block scans the threads' totals by doubling.
     */
    u32 own = 0;
    UNROLL
    for (u32 v = 0; v < VECTORS; v++)
        own += before[PADDED(THREAD_X * VECTORS + v)];
    u32 sum = own, side = 0;
    UNROLL
    for (u32 distance = 1; distance < THREADS; distance *= 2, side = THREADS - side) {
        totals[side + THREAD_X] = sum;
        BARRIER();
        sum += THREAD_X >= distance ? totals[side + THREAD_X - distance] : 0;
    }
    totals[side + THREAD_X] = sum;
    sum -= own;
    UNROLL
    for (u32 v = 0; v < VECTORS; v++) {
        u32 next = before[PADDED(THREAD_X * VECTORS + v)];
        before[PADDED(THREAD_X * VECTORS + v)] = sum;
        sum += next;
    }
    BARRIER();
    return totals[side + THREADS - 1];
}

DEVICE void store_tile(GLOBAL u32 *out, u64 left, const uint4 held[VECTORS], const LOCAL u32 *before,
                       u32 start) {
    UNROLL
    for (u32 v = 0; v < VECTORS; v++) {
        u32 x = start + before[PADDED(VECTOR(v))] + held[v].x, y = x + held[v].y, z = y + held[v].z;
        u32 sums[4] = {x, y, z, z + held[v].w};
        if (left >= TILE) {
            ((GLOBAL uint4 *)out)[VECTOR(v)] = MAKE(uint4)(sums[0], sums[1], sums[2], sums[3]);
            continue;
        }
        UNROLL
        for (u32 i = 0; i < 4; i++)
            if (4 * VECTOR(v) + i < left)
                out[4 * VECTOR(v) + i] = sums[i];
    }
}

/* ---- Two passes ---- */

KERNEL void BOUNDS(THREADS, 1) sum_tile(const GLOBAL u32 *in, GLOBAL u32 *tile_totals, u64 n) {
    SHARED u32 before[PADDED(THREADS * VECTORS)], totals[2 * THREADS];
    u64 first = (u64)BLOCK_X * TILE;
    uint4 held[VECTORS];
    load_tile(in + first, n - first, held);
    u32 total = sum_vectors(held, before, totals);
    if (THREAD_X == 0)
        tile_totals[BLOCK_X] = total;
}

KERNEL void BOUNDS(THREADS, 1)
    scan_tile(const GLOBAL u32 *in, GLOBAL u32 *out, u64 n, const GLOBAL u32 *scanned_totals) {
    SHARED u32 before[PADDED(THREADS * VECTORS)], totals[2 * THREADS];
    u64 first = (u64)BLOCK_X * TILE;
    uint4 held[VECTORS];
    load_tile(in + first, n - first, held);
    sum_vectors(held, before, totals);
    store_tile(out + first, n - first, held, before, BLOCK_X ? scanned_totals[BLOCK_X - 1] : 0);
}

/* ---- One pass ---- */

/* A tile's note is 0 at first. Then it is a sum, and above that a flag that says what the sum covers. One
 * store writes both, so no fence is needed. */
#define OF_ONE_TILE ((u64)1 << 32)
#define FROM_THE_START ((u64)2 << 32)

KERNEL void clear(GLOBAL u64 *notes, GLOBAL u32 *tickets, u64 tiles) {
    u64 i = (u64)BLOCK_X * THREADS + THREAD_X;
    if (i < tiles)
        notes[i] = 0;
    if (i == 0)
        *tickets = 0;
}

/* Adds to `start` the notes before the tile, back to the nearest that sums from the start. A thread reads
 * one. */
DEVICE void look_back(const volatile GLOBAL u64 *notes, u32 tile, LOCAL u32 *nearest, LOCAL u32 *start) {
    for (u32 distance = THREAD_X + 1, is_done = 0; !is_done; distance += THREADS) {
        u64 note = distance > tile ? FROM_THE_START : 0;
        while (!note)
            note = notes[tile - distance];
        if (note & FROM_THE_START)
            ATOMIC_MIN(nearest, distance);
        BARRIER();
        if (distance <= *nearest)
            ATOMIC_ADD(start, (u32)note);
        is_done = *nearest != ~0u;
        BARRIER();
    }
}

KERNEL void BOUNDS(THREADS, 1) scan_looking_back(const GLOBAL u32 *in, GLOBAL u32 *out, u64 n,
                                                 volatile GLOBAL u64 *notes, GLOBAL u32 *tickets) {
    SHARED u32 before[PADDED(THREADS * VECTORS)], totals[2 * THREADS], ticket, nearest, start;
    /* Tiles go to blocks in the order that those start, so a block waits only for blocks that are running. */
    if (THREAD_X == 0) {
        ticket = ATOMIC_ADD(tickets, 1u);
        nearest = ~0u;
        start = 0;
    }
    BARRIER();
    u32 tile = ticket;
    u64 first = (u64)tile * TILE;
    uint4 held[VECTORS];
    load_tile(in + first, n - first, held);
    u32 total = sum_vectors(held, before, totals);
    if (THREAD_X == 0)
        notes[tile] = OF_ONE_TILE | total;
    look_back(notes, tile, &nearest, &start);
    if (THREAD_X == 0)
        notes[tile] = FROM_THE_START | (start + total);
    store_tile(out + first, n - first, held, before, start);
}

#endif
