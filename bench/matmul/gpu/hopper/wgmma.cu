/* The tuned product by Hopper's warp-group instructions: a persistent, warp-specialised kernel.
 *
 * One block stays on each multiprocessor and works through tiles of C. One of its threads, the producer,
 * keeps a ring of stages full by tensor copies (TMA), which read zeros past the edges. Two groups of four
 * warps, the consumers, each multiply 64 rows. The blocks of a cluster have tiles one above the other, so
 * each loads a part of their common tile of B for all. Sums leave through shared memory, by tensor copies
 * too.
 *
 * The tf32 and 8-bit instructions want both operands contiguous in K, so for them B comes transposed. */
// cuda: 90a

#include "bench/matmul/gpu/hopper.cu.h"
#include "bench/matmul/gpu/tensor.cu.h"

#define IS_B_TRANSPOSED (TYPE == TF32 || IS_8_BIT)

/* wgmma.c agrees. */
enum {
    GROUP = 128, /* threads */
    CONSUMER_WARPS = 8,
    SUMS = 64 * TILE_N / GROUP,
    ROW_BYTES = TILE_K * sizeof(Element),
    STEPS = ROW_BYTES / 32,
    BOX_N = 64, /* B is copied this many columns at a time */
    BOX_BYTES = BOX_N * ROW_BYTES,
    A_BYTES = TILE_M * ROW_BYTES,
    PIECE_BYTES = A_BYTES + TILE_N * ROW_BYTES,
    STAGE_BYTES = PIECES * PIECE_BYTES,
    STAGING_N = 32, /* each consumer warp has two staging buffers, for 16 rows of sums on their way out */
    STAGING_BYTES = 16 * STAGING_N * sizeof(f32),
    STAGING_START = STAGES * STAGE_BYTES,
    BARRIERS_START = STAGING_START + 2 * CONSUMER_WARPS * STAGING_BYTES,
};
static_assert(TILE_M == 128 && THREADS == 3 * GROUP, "two consumers of 64 rows, and a producer");
static_assert(ROW_BYTES == (PIECES == 1 ? 128 : 64), "a row of a stage is one swizzle wide");

/* A place in the ring. A stage is full when its copies have landed, and empty when every consumer warp of the
 * cluster has done with it. */
struct Ring {
    u32 base, stage, parity;

    __device__ u32 data() const {
        return base + stage * STAGE_BYTES;
    }
    __device__ u32 full() const {
        return base + BARRIERS_START + stage * 16;
    }
    __device__ u32 empty() const {
        return full() + 8;
    }
    __device__ void advance() {
        stage = stage + 1 == STAGES ? 0 : stage + 1;
        parity ^= stage == 0;
    }
};

/* This block's tiles. A cluster's count as one. */
struct Tiles {
    u32 index, down, across;

    __device__ bool remain() const {
        return index < down * across;
    }
    /* The next one's first column and row. */
    __device__ uint2 take() {
        uint2 tile = tile_at(index, down, across, 16 / CLUSTER);
        index += BLOCKS_X / CLUSTER;
        return make_uint2(tile.x * TILE_N, (tile.y * CLUSTER + BLOCK_X % CLUSTER) * TILE_M);
    }
};

/* A's box has just its `rows` if they are less than a tile, since reading zeros is slow. What the other rows
 * of the stage hold reaches only sums that are never stored. */
DEVICE void load_stage(Ring ring, const TensorMap *a, const TensorMap *b, uint2 corner, u32 rows, u32 done) {
    barrier_wait(ring.empty(), ring.parity ^ 1);
    barrier_expect(ring.full(), PIECES * (rows + TILE_N) * ROW_BYTES);
    UNROLL
    for (u32 piece = 0; piece < PIECES; piece++) {
        u32 to = ring.data() + piece * PIECE_BYTES;
        box_load(to, a, done, corner.y, piece, ring.full());
        UNROLL
        for (u32 i = 0; i < TILE_N / BOX_N; i += CLUSTER) {
            u32 box = i + BLOCK_X % CLUSTER, column = corner.x + box * BOX_N;
            u32 x = IS_B_TRANSPOSED ? done : column, y = IS_B_TRANSPOSED ? column : done;
            if (CLUSTER == 1)
                box_load(to + A_BYTES + box * BOX_BYTES, b, x, y, piece, ring.full());
            else if (box < TILE_N / BOX_N)
                box_broadcast(to + A_BYTES + box * BOX_BYTES, b, x, y, piece, ring.full(),
                              (1 << CLUSTER) - 1);
        }
    }
}

/* Describes swizzled rows of 64 or 128 bytes, with `leap` bytes to the next box if one row is not enough. */
DEVICE u64 describe(u32 address, u32 row_bytes, u32 leap) {
    u64 swizzle = row_bytes == 128 ? 1 : 2, eight_rows = 8 * row_bytes;
    return (address & 0x3ffff) >> 4 | leap >> 4 << 16 | eight_rows >> 4 << 32 | swizzle << 62;
}

#define FIRST_32                                                                                             \
    "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27," \
    "%28,%29,%30,%31"
#define FIRST_64                                                                                             \
    FIRST_32 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54," \
             "%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define FIRST_96                                                                                             \
    FIRST_64 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86," \
             "%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define FIRST_128                                                                                            \
    FIRST_96 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114,%" \
             "115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#if TYPE == I8
#define SUM_REGISTER "r"
#define SUM_TYPE "s32"
#else
#define SUM_REGISTER "f"
#define SUM_TYPE "f32"
#endif
#define SUM(i) "+" SUM_REGISTER(d[i])
#define SUMS_4(i) SUM(i), SUM((i) + 1), SUM((i) + 2), SUM((i) + 3)
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16((i) + 16)

#if TILE_N == 64
#define ALL_SUMS SUMS_32(0)
#define SHAPE "m64n64"
#define OPERANDS "{" FIRST_32 "}, %32, %33"
#define ADDS "%34"
#elif TILE_N == 128
#define ALL_SUMS SUMS_32(0), SUMS_32(32)
#define SHAPE "m64n128"
#define OPERANDS "{" FIRST_64 "}, %64, %65"
#define ADDS "%66"
#elif TILE_N == 192
#define ALL_SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64)
#define SHAPE "m64n192"
#define OPERANDS "{" FIRST_96 "}, %96, %97"
#define ADDS "%98"
#else
#define ALL_SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96)
#define SHAPE "m64n256"
#define OPERANDS "{" FIRST_128 "}, %128, %129"
#define ADDS "%130"
#endif

/* After the operands: whether to add to the sums, the signs of A and B, and whether each is contiguous in M
 * or N instead of K. */
#if TYPE == TF32
#define INSTRUCTION SHAPE "k8.f32.tf32.tf32 " OPERANDS ", adds, 1, 1"
#elif TYPE == E4M3
#define INSTRUCTION SHAPE "k32.f32.e4m3.e4m3 " OPERANDS ", adds, 1, 1"
#elif TYPE == I8
#define INSTRUCTION SHAPE "k32.s32.s8.s8 " OPERANDS ", adds"
#elif TYPE == F16
#define INSTRUCTION SHAPE "k16.f32.f16.f16 " OPERANDS ", adds, 1, 1, 0, 1"
#else
#define INSTRUCTION SHAPE "k16.f32.bf16.bf16 " OPERANDS ", adds, 1, 1, 0, 1"
#endif

/* Starts this group's products for one stage. Unless it `adds`, they replace the sums. */
DEVICE void multiply_stage(Sum (&d)[SUMS], u32 stage, u32 group, bool adds) {
    u64 a = describe(stage + group * 64 * ROW_BYTES, ROW_BYTES, 16);
    u64 b = describe(stage + A_BYTES, 128, IS_B_TRANSPOSED ? 16 : BOX_BYTES);
    constexpr int A_STEP = 32, B_STEP = IS_B_TRANSPOSED ? 32 : 16 * 128;
    asm volatile("wgmma.fence.sync.aligned;" : ALL_SUMS::"memory");
    UNROLL
    for (int rank = PIECES - 1; rank >= 0; rank--) {
        UNROLL
        for (int i = 0; i < (rank + 1) * STEPS; i++) {
            int piece = i / STEPS, step = i % STEPS;
            asm volatile("{\n.reg .pred adds;\nsetp.ne.u32 adds, " ADDS ", 0;\n"
                         "wgmma.mma_async.sync.aligned." INSTRUCTION ";\n}"
                         : ALL_SUMS
                         : "l"(a + (piece * PIECE_BYTES + step * A_STEP) / 16),
                           "l"(b + ((rank - piece) * PIECE_BYTES + step * B_STEP) / 16), "r"((u32)adds)
                         : "memory");
            adds = true;
        }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

DEVICE void finish_products(Sum (&d)[SUMS]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_SUMS::"memory");
}

DEVICE void release(u32 empty) {
    if (THREAD_X % 32 < CLUSTER)
        barrier_arrive(empty, THREAD_X % 32);
}

DEVICE void multiply_tile(Sum (&sums)[SUMS], Ring &ring, u32 group, u32 k) {
#if HAS_PARTIAL_SUMS
    f32 partial[SUMS] = {};
    NO_UNROLL
    for (u32 done = 0; done < k; done += TILE_K, ring.advance()) {
        barrier_wait(ring.full(), ring.parity);
        multiply_stage(partial, ring.data(), group, false);
        finish_products(partial);
        release(ring.empty());
        UNROLL
        for (int i = 0; i < SUMS; i++)
            sums[i] += partial[i];
    }
#else
    u32 last = 0; /* a stage is released once the next one's products are under way */
    NO_UNROLL
    for (u32 done = 0; done < k; done += TILE_K, ring.advance()) {
        barrier_wait(ring.full(), ring.parity);
        multiply_stage(sums, ring.data(), group, done > 0);
        asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
        if (done > 0)
            release(last);
        last = ring.empty();
    }
    finish_products(sums);
    release(last);
#endif
}

/* Sends off a warp's 16 rows. In a staging buffer, each row's 16-byte parts are swizzled by its number. */
DEVICE void send_sums(const TensorMap *c, u32 top, u32 left, u32 buffers, const Sum (&sums)[SUMS]) {
    u32 lane = THREAD_X % 32, row = lane / 4;
    UNROLL
    for (int part = 0; part < TILE_N / STAGING_N; part++) {
        u32 buffer = buffers + part % 2 * STAGING_BYTES;
        if (lane == 0)
            box_wait_stores<1>();
        __syncwarp();
        UNROLL
        for (int i = 0; i < 16; i += 2) {
            u32 offset = (row + i % 4 * 4) * 128 + ((i / 4 * 32 + lane % 4 * 8) ^ row * 16);
            asm volatile("st.shared.v2." SUM_TYPE " [%0], {%1, %2};" ::"r"(buffer + offset),
                         SUM_REGISTER(sums[part * 16 + i]), SUM_REGISTER(sums[part * 16 + i + 1])
                         : "memory");
        }
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncwarp();
        if (lane == 0)
            box_store(c, left + part * STAGING_N, top, BLOCK_Y, buffer);
    }
}

/* `c_map` is used if C is `mapped`, which takes rows of whole 16-byte vectors. BLOCK_Y is the split of K
 * (split_k.cl). */
KERNEL BOUNDS(THREADS, 1) void matmul_wgmma(const __grid_constant__ TensorMap a_map,
                                            const __grid_constant__ TensorMap b_map,
                                            const __grid_constant__ TensorMap c_map, Sum *c, u32 m, u32 n,
                                            u32 k, u32 split_length, u32 mapped) {
    SHARED_OPEN(u8, shared);
    Ring ring = {(shared_address(shared) + 1023) & ~1023U}; /* swizzles repeat every 1024 bytes */
    Tiles tiles = {BLOCK_X / CLUSTER, (m - 1) / (CLUSTER * TILE_M) + 1, (n - 1) / TILE_N + 1};
    u32 begin = BLOCK_Y * split_length, end = min(begin + split_length, k);
    if (THREAD_X < STAGES) {
        Ring own = {ring.base, THREAD_X};
        barrier_create(own.full(), 1);
        barrier_create(own.empty(), CLUSTER * CONSUMER_WARPS);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    cluster_barrier();

    /* The shuffle tells the compiler that the whole warp agrees. */
    u32 warp = __shfl_sync(~0U, THREAD_X / 32, 0);
    if (warp >= CONSUMER_WARPS) {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
        while (THREAD_X == 32 * CONSUMER_WARPS && tiles.remain()) {
            uint2 corner = tiles.take();
            for (u32 done = begin; done < end; done += TILE_K, ring.advance())
                load_stage(ring, &a_map, &b_map, corner, min(m, (u32)TILE_M), done);
        }
    } else {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
        while (tiles.remain()) {
            uint2 corner = tiles.take();
            u32 top = corner.y + warp * 16;
            Sum sums[SUMS] = {};
            multiply_tile(sums, ring, warp / 4, end - begin);
            if (mapped) {
                send_sums(&c_map, top, corner.x, ring.base + STAGING_START + warp * 2 * STAGING_BYTES, sums);
            } else {
                UNROLL
                for (int i = 0; i < SUMS; i += 4)
                    store_sums(c + (u64)BLOCK_Y * m * n, m, n, top + THREAD_X % 32 / 4,
                               corner.x + 2 * i + THREAD_X % 4 * 2, sums + i);
            }
        }
        box_wait_stores<0>();
    }
    /* A block's shared memory must outlive the others' arrivals at its barriers. */
    __syncwarp();
    cluster_barrier();
}
