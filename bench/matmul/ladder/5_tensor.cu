/* Rung 5, `tensor`: a warp multiplies small matrices, called fragments, on the tensor cores.
 *
 * In `registers`, an instruction gives each thread one multiply-add. Here one mma.sync instruction adds the
 * product of a 16 x 8 fragment of A and an 8 x 8 fragment of B to 16 x 8 sums. That is the work of 32 of a
 * warp's plain multiply-add instructions, and twice that for bf16. The rest is `registers` again: tiles pass
 * through shared memory, and a warp keeps 4 x 4 fragments of C in registers.
 *
 * The price is precision: A and B are tf32, f16 or bf16, with 10, 10 or 7 bits of fraction where f32 has 23.
 * Lengths along K count 32-bit words here. A word holds one tf32 or two 16-bit values, so the same layout
 * serves all three. */
// cuda: 80

enum { THREADS = 256, TILE = 128, TILE_K = 16, SIDE = 4 }; /* 2 x 4 warps, each with 64 x 32 entries */

/* word_at gives the word at place `l` along a row of A or a column of B, with zeros past its end. */
#if TYPE == BF16
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32"
#endif
#if TYPE == F16
#define MMA "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#endif
#if TYPE != TF32
typedef u16 Element;
DEVICE u32 word_at(const Element *line, u64 stride, u64 l, u64 k) {
    u32 low = l < k ? line[l * stride] : 0, high = l + 1 < k ? line[(l + 1) * stride] : 0;
    return low | high << 16;
}
#else
typedef f32 Element;
#define MMA "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32"
DEVICE u32 word_at(const Element *line, u64 stride, u64 l, u64 k) {
    u32 rounded;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(l < k ? line[l * stride] : 0.0f));
    return rounded;
}
#endif
enum { PER_WORD = 4 / sizeof(Element) };

/* The fragments are spread over the warp's registers. With y = lane / 4 and x = lane % 4, a thread holds
 * words x and x + 4 of A's rows y and y + 8, the same words of B's column y, and columns 2 x and 2 x + 1 of
 * the sums' rows y and y + 8. */
DEVICE void multiply_add(f32 sums[4], const u32 a[4], const u32 b[2]) {
    asm(MMA " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

KERNEL BOUNDS(THREADS, 2) void matmul_tensor(const Element *RESTRICT a, const Element *RESTRICT b,
                                             f32 *RESTRICT c, u64 m, u64 n, u64 k, u64 first_block) {
    SHARED u32 a_tile[TILE][TILE_K + 4], b_tile[TILE_K][TILE + 8]; /* padded against bank conflicts */
    u64 tile = first_block + BLOCK_X, tiles_across = (n + TILE - 1) / TILE;
    u64 top = tile / tiles_across * TILE, left = tile % tiles_across * TILE;
    u32 warp = THREAD_X / 32, warp_top = warp / 4 * 64, warp_left = warp % 4 * 32;
    u32 y = THREAD_X % 32 / 4, x = THREAD_X % 4;

    f32 sums[SIDE][SIDE][4] = {};
    for (u64 done = 0; done < k; done += TILE_K * PER_WORD) {
        /* Past the edge of C, the last row or column stands in. Its sums are never stored. */
        UNROLL
        for (u32 i = 0; i < TILE; i += THREADS / TILE_K) {
            u32 row = i + THREAD_X / TILE_K, word = THREAD_X % TILE_K;
            a_tile[row][word] = word_at(a + min(top + row, m - 1) * k, 1, done + word * PER_WORD, k);
        }
        UNROLL
        for (u32 i = 0; i < TILE_K; i += THREADS / TILE) {
            u32 word = i + THREAD_X / TILE, column = THREAD_X % TILE;
            b_tile[word][column] = word_at(b + min(left + column, n - 1), n, done + word * PER_WORD, k);
        }
        BARRIER();
        UNROLL
        for (u32 l = 0; l < TILE_K; l += 8) {
            u32 from_a[SIDE][4], from_b[SIDE][2];
            for (u32 i = 0; i < SIDE; i++) {
                for (u32 r = 0; r < 4; r++)
                    from_a[i][r] = a_tile[warp_top + i * 16 + y + r % 2 * 8][l + x + r / 2 * 4];
                for (u32 r = 0; r < 2; r++)
                    from_b[i][r] = b_tile[l + x + r * 4][warp_left + i * 8 + y];
            }
            for (u32 i = 0; i < SIDE; i++)
                for (u32 j = 0; j < SIDE; j++)
                    multiply_add(sums[i][j], from_a[i], from_b[j]);
        }
        BARRIER();
    }
    UNROLL
    for (u32 i = 0; i < SIDE; i++) {
        UNROLL
        for (u32 j = 0; j < SIDE; j++) {
            for (u32 r = 0; r < 4; r++) {
                u64 row = top + warp_top + i * 16 + y + r / 2 * 8;
                u64 column = left + warp_left + j * 8 + 2 * x + r % 2;
                if (row < m && column < n)
                    c[row * n + column] = sums[i][j][r];
            }
        }
    }
}
