/* Transposes a matrix of floats. It moves the same bytes as a copy, so the copy ceiling is its limit.
 *
 *     gpubench run examples/transpose.cl
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

#include <stdio.h>

#ifndef WIDE_TILE /* try --define=WIDE_TILE=32,64 --define=WIDE_THREADS=128,256,512 */
#define WIDE_TILE 64
#endif
#ifndef WIDE_THREADS
#define WIDE_THREADS 256
#endif

static void reference(gpubench_context *context, const float *in, float *out, size_t height, size_t width) {
    for (size_t row = 0; row < height; row++)
        for (size_t column = 0; column < width; column++)
            out[column * height + row] = in[row * width + column];
}

static void blocked(gpubench_context *context, const float *in, float *out, size_t height, size_t width) {
    enum { SIDE = 16 }; /* floats in a cache line */
#pragma omp parallel for collapse(2)
    for (size_t top = 0; top < height; top += SIDE)
        for (size_t left = 0; left < width; left += SIDE)
            for (size_t column = left; column < left + SIDE && column < width; column++)
                for (size_t row = top; row < top + SIDE && row < height; row++)
                    out[column * height + row] = in[row * width + column];
}

static void naive(gpubench_context *context, const float *in, float *out, size_t height, size_t width) {
    unsigned threads = gpubench_block(context, "move_one", 256);
    gpubench_grid grid = {{(height * width + threads - 1) / threads}, {threads}};
    gpubench_launch(context, "move_one", grid, in, out, height, width);
}

static void move_tiles(gpubench_context *context, const float *in, float *out, size_t height, size_t width,
                       unsigned tile, unsigned pad, unsigned threads) {
    char kernel[64];
    snprintf(kernel, sizeof kernel, "move_tile TILE=%u PAD=%u THREADS=%u", tile, pad, threads);
    unsigned across = (width + tile - 1) / tile;
    gpubench_grid grid = {{(height + tile - 1) / tile * across}, {threads}};
    gpubench_launch(context, kernel, grid, in, out, height, width, across);
}

static void tiled(gpubench_context *context, const float *in, float *out, size_t height, size_t width) {
    move_tiles(context, in, out, height, width, 32, 0, 256);
}

static void padded(gpubench_context *context, const float *in, float *out, size_t height, size_t width) {
    move_tiles(context, in, out, height, width, 32, 1, 256);
}

static void wide(gpubench_context *context, const float *in, float *out, size_t height, size_t width) {
    move_tiles(context, in, out, height, width, WIDE_TILE, 1, WIDE_THREADS);
}

void describe(gpubench_workload *w) {
    w->summary = "a matrix's rows become its columns";
    w->tolerance = 0;
    size_t height = gpubench_size(w, "height", 8192, 2048), width = gpubench_size(w, "width", 8192, 2048);
    gpubench_input(w, "in", GPUBENCH_F32, height, width);
    gpubench_output(w, "out", GPUBENCH_F32, width, height);
    gpubench_cpu_variant(w, blocked, "squares that are a cache line wide");
    gpubench_variant(w, naive, "an element per thread: the reads are coalesced, and the writes are not");
    gpubench_variant(w, tiled, "a tile is turned in shared memory, so the writes are coalesced too");
    gpubench_variant(w, padded, "a spare column spreads each column of the tile over all the banks");
    gpubench_variant(w, wide, "a larger tile, so that each thread has more loads in flight");
}

#else
#include <gpubench_dialect.h>

KERNEL void move_one(const GLOBAL float *in, GLOBAL float *out, u64 height, u64 width) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i < height * width)
        out[i % width * height + i / width] = in[i];
}

#ifdef TILE
#define ROWS (THREADS / TILE) /* that the block moves in one step */
#define STEPS (TILE / ROWS)

KERNEL void BOUNDS(THREADS, 1) move_tile(const GLOBAL float *RESTRICT in, GLOBAL float *RESTRICT out,
                                         u64 height, u64 width, u32 tiles_across) {
    SHARED float tile[TILE][TILE + PAD];
    u32 x = THREAD_X % TILE, y = THREAD_X / TILE;
    u64 top = (u64)(BLOCK_X / tiles_across) * TILE, left = (u64)(BLOCK_X % tiles_across) * TILE;
    u32 rows = (u32)min(height - top, (u64)TILE), columns = (u32)min(width - left, (u64)TILE);

    /* Every load is issued before the first is waited for. */
    float held[STEPS];
    in += (top + y) * width + left + x;
    UNROLL
    for (u32 step = 0; step < STEPS; step++)
        held[step] = x < columns && y + step * ROWS < rows ? in[step * ROWS * width] : 0;
    UNROLL
    for (u32 step = 0; step < STEPS; step++)
        tile[y + step * ROWS][x] = held[step];
    BARRIER();

    out += (left + y) * height + top + x;
    UNROLL
    for (u32 step = 0; step < STEPS; step++)
        if (x < rows && y + step * ROWS < columns)
            out[step * ROWS * height] = tile[x][y + step * ROWS];
}
#endif

#endif
