/* The kernels that go before and after `emulated`'s product, which is the scheme known as bf16x6. Three times
 * eight bits hold all of an f32's 24, so three bf16 pieces add up to a value exactly, unless they underflow.
 * So a line, which is a row of A or a column of B, is scaled by a power of two if its values are far from 1:
 *
 *     matmul_split          splits A and B as they are, and notes each line's range of magnitudes
 *     matmul_split_scaled   splits again the tiles that have a line to scale
 *     matmul_unscale        scales C back, and sums directly the entries for which no scale would do
 *
 * On ordinary data the last two read only the ranges. */
// cuda: 80

enum { PIECES = 3, LANES = 8 }; /* a thread writes 16 bytes of each piece */
/* emulation.c agrees. A warp has WARP_ROWS whole rows of a tile. */
enum {
    THREADS = 256,
    WARPS = THREADS / 32,
    WARP_ROWS = 4,
    TILE_ROWS = WARP_ROWS * WARPS,
    TILE_COLUMNS = 32 * LANES
};

/* Binary exponents. */
enum {
    HIGHEST = 46,          /* 2^33 products of such values add up without overflow */
    LOWEST_VALUE = -110,   /* whose last bit a bf16 holds */
    LOWEST_PRODUCT = -102, /* whose last bit an f32 holds */
    SPARE_BITS = 8,        /* scaled up by this, a product loses less to underflow than it would in f32 */
    NOT_FINITE = 128,
};

/* The bits of a line's largest magnitude, and the negated bits of its least but for 0. Both grow from 0. */
struct __align__(8) Range {
    u32 largest, negated_least;
};

DEVICE int top_of(Range range) {
    return (int)(range.largest >> 23) - 127;
}

DEVICE int bottom_of(Range range) {
    return range.largest ? (int)(-range.negated_least >> 23) - 127 : 0;
}

DEVICE bool is_ordinary(Range range) {
    return top_of(range) <= HIGHEST && 2 * bottom_of(range) >= LOWEST_PRODUCT;
}

DEVICE int shift_of(Range range) {
    return is_ordinary(range) ? 0 : HIGHEST - top_of(range);
}

DEVICE Range including(Range range, f32 value) {
    u32 bits = __float_as_uint(fabsf(value));
    return {max(range.largest, bits), max(range.negated_least, -bits)};
}

DEVICE void widen(Range *range, Range by) {
    atomicMax(&range->largest, by.largest);
    atomicMax(&range->negated_least, by.negated_least);
}

/* A block's tile of a `rows` x `columns` matrix, whose pieces are padded with zeros to whole LANES. */
struct Tile {
    const f32 *from;
    uint4 *to;
    Range *ranges; /* of the matrix's lines */
    u64 rows, columns, top, left;
    bool is_b;

    __device__ u64 row(int y) const {
        return top + y * WARPS + THREAD_X / 32;
    }
    __device__ u64 column(int lane) const {
        return left + THREAD_X % 32 * LANES + lane;
    }
};

/* The first `a_tiles` blocks are A's. The ranges of A's rows come first too. */
#define SPLIT_PARAMETERS                                                                                     \
    const f32 *a, const f32 *b, uint4 *a_pieces, uint4 *b_pieces, Range *ranges, u64 m, u64 n, u64 k,        \
        u32 a_tiles
#define OWN_TILE                                                                                             \
    (BLOCK_X < a_tiles ? place({a, a_pieces, ranges, m, k}, BLOCK_X, false)                                  \
                       : place({b, b_pieces, ranges + m, k, n}, BLOCK_X - a_tiles, true))

DEVICE Tile place(Tile tile, u32 index, bool is_b) {
    u32 across = (u32)((tile.columns - 1) / TILE_COLUMNS + 1);
    tile.top = (u64)(index / across) * TILE_ROWS;
    tile.left = (u64)(index % across) * TILE_COLUMNS;
    tile.is_b = is_b;
    return tile;
}

typedef f32 Values[WARP_ROWS][LANES];

DEVICE void load(const Tile &tile, Values &values) {
    if (tile.columns % 4 == 0) {
        UNROLL
        for (int i = 0; i < WARP_ROWS * LANES; i += 4) {
            u64 row = tile.row(i / LANES), column = tile.column(i % LANES);
            float4 four = {};
            if (row < tile.rows && column < tile.columns)
                four = __ldg((const float4 *)(tile.from + row * tile.columns + column));
            f32 *to = &values[i / LANES][i % LANES];
            to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
        }
        return;
    }
    UNROLL
    for (int i = 0; i < WARP_ROWS * LANES; i++) {
        u64 row = tile.row(i / LANES), column = tile.column(i % LANES);
        values[i / LANES][i % LANES] =
            row < tile.rows && column < tile.columns ? __ldg(tile.from + row * tile.columns + column) : 0;
    }
}

/* Takes the nearest bf16 out of each of two values. */
DEVICE u32 take_pieces(f32 *rest) {
    u32 both;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(rest[1]), "f"(rest[0]));
    rest[0] -= __uint_as_float(both << 16);
    rest[1] -= __uint_as_float(both & 0xffff0000);
    return both;
}

DEVICE void store_pieces(const Tile &tile, Values &values) {
    u64 across = (tile.columns - 1) / LANES + 1;
    UNROLL
    for (int i = 0; i < WARP_ROWS * PIECES; i++) {
        u64 row = tile.row(i / PIECES);
        f32 *rest = values[i / PIECES];
        uint4 piece = {take_pieces(rest), take_pieces(rest + 2), take_pieces(rest + 4),
                       take_pieces(rest + 6)};
        if (row < tile.rows && tile.column(0) < tile.columns)
            tile.to[(i % PIECES * tile.rows + row) * across + tile.column(0) / LANES] = piece;
    }
}

DEVICE void widen_rows(const Tile &tile, const Values &values) {
    UNROLL
    for (int y = 0; y < WARP_ROWS; y++) {
        Range range = {};
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            range = including(range, values[y][lane]);
        range = {__reduce_max_sync(~0U, range.largest), __reduce_max_sync(~0U, range.negated_least)};
        if (THREAD_X % 32 == 0 && tile.row(y) < tile.rows)
            widen(tile.ranges + tile.row(y), range);
    }
}

DEVICE void widen_columns(const Tile &tile, const Values &values) {
    SHARED Range own[LANES][32];
    own[THREAD_X / 32][THREAD_X % 32] = {};
    BARRIER();
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
        Range range = {};
        UNROLL
        for (int y = 0; y < WARP_ROWS; y++)
            range = including(range, values[y][lane]);
        widen(&own[lane][THREAD_X % 32], range);
    }
    BARRIER();
    if (tile.left + THREAD_X < tile.columns)
        widen(tile.ranges + tile.left + THREAD_X, own[THREAD_X % LANES][THREAD_X / LANES]);
}

/* The ranges start zeroed. */
KERNEL BOUNDS(THREADS, 3) void matmul_split(SPLIT_PARAMETERS) {
    Tile tile = OWN_TILE;
    Values values;
    load(tile, values);
    if (tile.is_b)
        widen_columns(tile, values);
    else
        widen_rows(tile, values);
    store_pieces(tile, values);
}

/* Past the matrix's edge it gives the last line's. */
DEVICE Range range_at(const Tile &tile, u64 row, u64 column) {
    return tile.ranges[tile.is_b ? min(column, tile.columns - 1) : min(row, tile.rows - 1)];
}

KERNEL BOUNDS(THREADS, 3) void matmul_split_scaled(SPLIT_PARAMETERS) {
    Tile tile = OWN_TILE;
    if (__syncthreads_and(is_ordinary(range_at(tile, tile.top + THREAD_X % TILE_ROWS, tile.left + THREAD_X))))
        return;
    Values values;
    load(tile, values);
    UNROLL
    for (int i = 0; i < WARP_ROWS * LANES; i++) {
        f32 &value = values[i / LANES][i % LANES];
        value = ldexpf(value, shift_of(range_at(tile, tile.row(i / LANES), tile.column(i % LANES))));
    }
    store_pieces(tile, values);
}

/* Whether the pieces of two scaled lines, and their products, kept every bit that f32 would. */
DEVICE bool pieces_suffice(Range a, Range b) {
    int a_bottom = bottom_of(a) + shift_of(a), b_bottom = bottom_of(b) + shift_of(b);
    return max(top_of(a), top_of(b)) < NOT_FINITE && min(a_bottom, b_bottom) >= LOWEST_VALUE &&
           (a_bottom + b_bottom >= LOWEST_PRODUCT || shift_of(a) + shift_of(b) >= SPARE_BITS);
}

/* A block has a tile of C, and a thread one of its columns. */
KERNEL BOUNDS(THREADS, 4) void matmul_unscale(const f32 *RESTRICT a, const f32 *RESTRICT b, f32 *RESTRICT c,
                                              const Range *RESTRICT ranges, u64 m, u64 n, u64 k) {
    u32 across = (u32)((n - 1) / TILE_COLUMNS + 1);
    u64 top = (u64)(BLOCK_X / across) * TILE_ROWS, end = min(top + TILE_ROWS, m);
    u64 column = (u64)(BLOCK_X % across) * TILE_COLUMNS + THREAD_X;
    Range down = ranges[m + min(column, n - 1)], one_row = ranges[min(top + THREAD_X, end - 1)];
    if (__syncthreads_and(is_ordinary(down) && is_ordinary(one_row)) || column >= n)
        return;
    for (u64 row = top; row < end; row++) {
        Range along = ranges[row];
        f32 *entry = c + row * n + column;
        if (pieces_suffice(along, down)) {
            *entry = ldexpf(*entry, -shift_of(along) - shift_of(down));
            continue;
        }
        f64 sum = 0;
        for (u64 l = 0; l < k; l++)
            sum += (f64)a[row * k + l] * b[l * n + column];
        *entry = (f32)sum;
    }
}
