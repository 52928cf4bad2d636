/* The packed product of one thread's rectangle, in vectors. It is Goto's algorithm, as in BLIS, except
 * that each thread packs its own operands and so waits for no other.
 *
 * A block of B is packed into panels one tile wide, and stays in the second-level cache. Each strip of A, one
 * tile high, is copied to the first level and multiplied with every panel in turn, while the next strip is
 * prefetched. A tile of C stays in registers for the block's whole depth. */
#include "bench/matmul/cpu/cpu.h"
#include "bench/shuffle.h"

#include <string.h>

/* The tile takes three quarters of the registers: 24 of AVX-512's 32, and 12 of the others' 16. */
enum { TILE_ROWS = SIMD_BYTES == 64 ? 12 : 6, TILE_VECTORS = 2 };
/* The last strip may be one or two thirds of a tile high. */
enum { THIRD = TILE_ROWS / 3 };
/* A row of the strip. The extra line puts the rows in different cache sets. */
enum { DEPTH_BYTES = 2048, STRIP_ROW_BYTES = DEPTH_BYTES + SIMD_LINE };
/* Each tile prefetches this many rows of the next strip, and its panel this many bytes ahead. */
enum { ROWS_AHEAD = 3, PANEL_AHEAD = 512 };
/* Up to this size, B is read where it lies, by tiles of another shape. */
enum { DIRECT_BYTES = 64 << 10, DIRECT_ROWS = 6, DIRECT_VECTORS = SIMD_BYTES == 64 ? 4 : 2 };
/* So is any B for one such tile's rows of A, or for a few tiles' if their C stays in the cache. */
enum { FEW_ROWS = 3 * DIRECT_ROWS, CACHED_C_BYTES = 512 << 10 };
/* It is then read in bands of this many rows or bytes, whichever is more. */
enum { STREAMS = 16, STREAMED_BYTES = 16 << 10 };
/* Tiles for a B that is narrower than a vector have 8, 4, 2 or 1 rows. Two units that take four cycles for a
 * multiply-add need eight sums. */
enum { NARROW_ROWS = 8, NARROW_HEIGHTS = 4 };
/* A tile of dot products, and the band of B that stays in the first-level cache for them. */
enum { DOTS_ROWS = 4, DOTS_COLUMNS = 3, DOTS_BAND_BYTES = 16 << 10 };

enum { TO_LEVEL_2 = 2, TO_LEVEL_1 = 3 };
#define PREFETCH(base, bytes, level) __builtin_prefetch(simd_address_after(base, bytes), 0, level)

/* One call of the kernel. Strides count elements. */
typedef struct Tile {
    const void *strip, *panel;
    uint64_t depth;
    void *c;
    uint64_t stride;
    bool adds;         /* to C, and does not overwrite it */
    const void *ahead; /* the rows of A to prefetch */
    uint64_t ahead_stride;
} Tile;

#define TYPED(name) name##_f32
#define REAL float
#define LANES LANES_OF_F32
#include "bench/matmul/cpu/simd_typed.h"

#define TYPED(name) name##_f64
#define REAL double
#define LANES LANES_OF_F64
#include "bench/matmul/cpu/simd_typed.h"
