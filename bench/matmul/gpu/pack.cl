/* Copies a `rows` x `columns` matrix, or its transpose, into a `height` x `pitch` one, with zeros for the
 * rest. A block writes one square of the result. */

#if BYTES == 1
typedef u8 Element;
#elif BYTES == 2
typedef u16 Element;
#elif BYTES == 4
typedef u32 Element;
#else
typedef u64 Element;
#endif

enum { THREADS = 128, SQUARE = 32, LINES = THREADS / SQUARE }; /* operand.c agrees */

#define PARAMETERS                                                                                           \
    GLOBAL const Element *RESTRICT from, GLOBAL Element *RESTRICT to, u64 rows, u64 columns, u64 height,     \
        u64 pitch

KERNEL BOUNDS(THREADS, 1) void matmul_pad(PARAMETERS) {
    u32 across = (u32)((pitch + SQUARE - 1) / SQUARE);
    u64 top = (u64)(BLOCK_X / across) * SQUARE + THREAD_X / SQUARE;
    u64 column = (u64)(BLOCK_X % across) * SQUARE + THREAD_X % SQUARE;
    Element values[SQUARE / LINES];
    UNROLL
    for (u32 y = 0; y < SQUARE; y += LINES)
        values[y / LINES] = top + y < rows && column < columns ? from[(top + y) * columns + column] : 0;
    UNROLL
    for (u32 y = 0; y < SQUARE; y += LINES)
        if (top + y < height && column < pitch)
            to[(top + y) * pitch + column] = values[y / LINES];
}

KERNEL BOUNDS(THREADS, 1) void matmul_transpose(PARAMETERS) {
    SHARED Element square[SQUARE][SQUARE + 1];
    u32 across = (u32)((pitch + SQUARE - 1) / SQUARE), x = THREAD_X % SQUARE, line = THREAD_X / SQUARE;
    u64 top = (u64)(BLOCK_X / across) * SQUARE, left = (u64)(BLOCK_X % across) * SQUARE;
    UNROLL
    for (u32 i = 0; i < SQUARE; i += LINES) {
        u32 y = line + i;
        square[y][x] = left + y < rows && top + x < columns ? from[(left + y) * columns + top + x] : 0;
    }
    BARRIER();
    UNROLL
    for (u32 i = 0; i < SQUARE; i += LINES) {
        u32 y = line + i;
        if (top + y < height && left + x < pitch)
            to[(top + y) * pitch + left + x] = square[x][y];
    }
}
