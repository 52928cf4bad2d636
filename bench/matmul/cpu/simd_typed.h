/* The body of simd.c, included once for each type with TYPED, REAL and LANES defined. */

#define VECTOR TYPED(Vector)
#define TILE_COLUMNS (TILE_VECTORS * LANES)
#define STRIP_STRIDE (STRIP_ROW_BYTES / sizeof(REAL))
#define LINE_STEPS (SIMD_LINE / sizeof(REAL))

SIMD_VECTOR(VECTOR, REAL, SIMD_BYTES);

#include "bench/matmul/cpu/direct_typed.h"
#include "bench/matmul/cpu/dots_typed.h"
#include "bench/matmul/cpu/narrow_typed.h"
#include "bench/matmul/cpu/points_typed.h"

/* Panel p holds columns from p * TILE_COLUMNS on, row after row, padded with zeros. A few rows are read at
 * once, which keeps several streams from memory going and writes each panel in runs. */
static void TYPED(pack_block)(REAL *packed, const REAL *b, uint64_t stride, uint64_t depth, uint64_t width) {
    enum { ROWS = 8 };
    for (uint64_t first = 0; first < depth; first += ROWS) {
        for (uint64_t j = 0; j < width; j += TILE_COLUMNS) {
            for (uint64_t l = first; l < size_min(first + ROWS, depth); l++) {
                REAL *to = packed + j * depth + l * TILE_COLUMNS;
                const REAL *from = b + l * stride + j;
                if (j + TILE_COLUMNS <= width) {
                    for (uint64_t v = 0; v < TILE_VECTORS; v++) {
                        PREFETCH(from, ROWS * stride * sizeof(REAL) + v * SIMD_BYTES, TO_LEVEL_2);
                        ((VECTOR *)to)[v] = ((const VECTOR *)from)[v];
                    }
                } else {
                    memset(to, 0, TILE_COLUMNS * sizeof(REAL));
                    memcpy(to, from, (width - j) * sizeof(REAL));
                }
            }
        }
    }
}

static void TYPED(pack_strip)(REAL *strip, const REAL *a, uint64_t stride, uint64_t height, uint64_t depth) {
    for (uint64_t i = 0; i < size_round_up(height, THIRD); i++) {
        if (i < height)
            memcpy(strip + i * STRIP_STRIDE, a + i * stride, depth * sizeof(REAL));
        else
            memset(strip + i * STRIP_STRIDE, 0, depth * sizeof(REAL));
    }
}

/* Adds the outer product of one column of the strip and one row of the panel. */
SIMD_INLINE void TYPED(step)(VECTOR sums[TILE_ROWS][TILE_VECTORS], uint64_t height, const REAL *strip,
                             const VECTOR *panel) {
    for (uint64_t bytes = 0; bytes < sizeof sums[0]; bytes += SIMD_LINE)
        PREFETCH(panel, PANEL_AHEAD + bytes, TO_LEVEL_1);
#pragma GCC unroll 16
    for (uint64_t i = 0; i < height; i++)
#pragma GCC unroll 4
        for (uint64_t v = 0; v < TILE_VECTORS; v++)
            sums[i][v] += strip[i * STRIP_STRIDE] * panel[v];
}

/* `height` is a constant, so that the sums are registers. The prefetches of A and C are spread through the
 * loop, since a burst of them would stall it. */
SIMD_INLINE void TYPED(kernel)(Tile tile, uint64_t height) {
    const REAL *strip = tile.strip;
    const VECTOR *panel = tile.panel;
    VECTOR sums[TILE_ROWS][TILE_VECTORS];
#pragma GCC unroll 16
    for (uint64_t i = 0; i < height; i++)
#pragma GCC unroll 4
        for (uint64_t v = 0; v < TILE_VECTORS; v++)
            sums[i][v] = (VECTOR){0};
    for (uint64_t line = 0; line < tile.depth / LINE_STEPS; line++) {
        for (uint64_t i = 0; i < ROWS_AHEAD; i++)
            PREFETCH(tile.ahead, i * tile.ahead_stride * sizeof(REAL) + line * SIMD_LINE, TO_LEVEL_2);
        for (uint64_t bytes = 0; line < height && bytes < sizeof sums[0]; bytes += SIMD_LINE)
            PREFETCH(tile.c, line * tile.stride * sizeof(REAL) + bytes, TO_LEVEL_2);
            /* Unrolled, this makes GCC spill the sums. */
#pragma GCC unroll 1
        for (uint64_t l = 0; l < LINE_STEPS; l++, panel += TILE_VECTORS)
            TYPED(step)(sums, height, strip++, panel);
    }
#pragma GCC unroll 1
    for (uint64_t l = 0; l < tile.depth % LINE_STEPS; l++, panel += TILE_VECTORS)
        TYPED(step)(sums, height, strip++, panel);
#pragma GCC unroll 16
    for (uint64_t i = 0; i < height; i++) {
        VECTOR *row = (VECTOR *)((REAL *)tile.c + i * tile.stride);
#pragma GCC unroll 4
        for (uint64_t v = 0; v < TILE_VECTORS; v++) {
            if (tile.adds)
                sums[i][v] += row[v];
            row[v] = sums[i][v];
        }
    }
}

/* Writes whole thirds of a tile, enough to cover `height`. */
__attribute__((noinline)) static void TYPED(multiply_tile)(const Tile *tile, uint64_t height) {
    if (height > TILE_ROWS - THIRD)
        TYPED(kernel)(*tile, TILE_ROWS);
    else if (height > THIRD)
        TYPED(kernel)(*tile, TILE_ROWS - THIRD);
    else
        TYPED(kernel)(*tile, THIRD);
}

/* A tile that overhangs C is computed aside. */
static void TYPED(multiply_edge)(Tile tile, uint64_t height, uint64_t width) {
    _Alignas(SIMD_LINE) REAL whole[TILE_ROWS * TILE_COLUMNS];
    Tile aside = tile;
    aside.c = whole;
    aside.stride = TILE_COLUMNS;
    aside.adds = false;
    TYPED(multiply_tile)(&aside, height);
    for (uint64_t i = 0; i < height; i++) {
        REAL *row = (REAL *)tile.c + i * tile.stride;
        for (uint64_t j = 0; j < width; j++)
            row[j] = whole[i * TILE_COLUMNS + j] + (tile.adds ? row[j] : 0);
    }
}

/* Multiplies the strip of A at (`row`, `inner`) with the packed block of B at (`inner`, `columns`). */
static void TYPED(multiply_strip)(const Share *share, uint64_t row, Range inner, Range columns) {
    _Alignas(SIMD_LINE) REAL strip[TILE_ROWS * STRIP_STRIDE];
    uint64_t n = share->product.n, k = share->product.k, depth = inner.end - inner.begin;
    uint64_t height = size_min(share->rows.end - row, TILE_ROWS), next = height;
    const REAL *a = (const REAL *)share->a + row * k + inner.begin;
    TYPED(pack_strip)(strip, a, k, height, depth);
    for (uint64_t j = columns.begin; j < columns.end; j += TILE_COLUMNS, next += ROWS_AHEAD) {
        /* With no rows left to fetch, the prefetches are aimed at what is in the cache already. */
        bool fetches = next < height + TILE_ROWS && row + next < share->rows.end;
        Tile tile = {.strip = strip,
                     .panel = (const REAL *)share->packed + (j - columns.begin) * depth,
                     .depth = depth,
                     .c = (REAL *)share->c + row * n + j,
                     .stride = n,
                     .adds = inner.begin > 0,
                     .ahead = fetches ? a + next * k : strip,
                     .ahead_stride = fetches ? k : 0};
        uint64_t width = size_min(columns.end - j, TILE_COLUMNS);
        if (height % THIRD == 0 && width == TILE_COLUMNS)
            TYPED(multiply_tile)(&tile, height);
        else
            TYPED(multiply_edge)(tile, height, width);
    }
}

static void TYPED(multiply)(const Share *share) {
    uint64_t n = share->product.n, k = share->product.k;
    if (matmul_suits_dots(share->product, LANES)) {
        TYPED(multiply_dots)(share);
        return;
    }
    if (n < LANES) {
        bool has_points = matmul_suits_points(share->product, LANES);
        TYPED(multiply_narrow)(share, has_points ? TYPED(multiply_points)(share) : share->rows.begin);
        return;
    }
    if (TYPED(is_direct)(share)) {
        TYPED(multiply_direct)(share);
        return;
    }
    for (uint64_t l = 0; l < k; l += share->depth) {
        for (uint64_t j = share->columns.begin; j < share->columns.end; j += share->width) {
            Range inner = {l, size_min(l + share->depth, k)};
            Range columns = {j, size_min(j + share->width, share->columns.end)};
            TYPED(pack_block)
            (share->packed, (const REAL *)share->b + l * n + j, n, inner.end - l, columns.end - j);
            for (uint64_t row = share->rows.begin; row < share->rows.end; row += TILE_ROWS)
                TYPED(multiply_strip)(share, row, inner, columns);
        }
    }
}

const Packed SIMD(TYPED(matmul_packed)) = {TILE_ROWS, TILE_COLUMNS, DEPTH_BYTES / sizeof(REAL),
                                           TYPED(multiply)};

#undef VECTOR
#undef LANES
#undef TILE_COLUMNS
#undef STRIP_STRIDE
#undef LINE_STEPS
#undef TYPED
#undef REAL
