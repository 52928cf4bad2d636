/* Counts how often each value of a byte occurs.
 *
 *     gpubench run examples/histogram.cl --data=uniform,skewed
 *     gpubench run examples/histogram.cl --input=book.txt --output=counts.txt
 */
#define BINS 256

#ifdef GPUBENCH_HOST
#include <gpubench.h>

#include <string.h>

#ifndef THREADS /* try --define=THREADS=256,512,1024 */
#define THREADS 512
#endif

enum { UNIFORM, SKEWED, EQUAL };

static void reference(gpubench_context *context, const uint8_t *in, uint32_t *counts, size_t n) {
    for (size_t i = 0; i < n; i++)
        counts[in[i]]++;
}

/* Skewed bytes crowd towards 0, so that threads meet on the same counts. */
static void shape_bytes(uint8_t *in, size_t n, size_t data) {
    for (size_t i = 0; i < n && data != UNIFORM; i++)
        in[i] = data == EQUAL ? 7 : BINS / (in[i] + 1) - 1;
}

static void per_thread(gpubench_context *context, const uint8_t *in, uint32_t *counts, size_t n) {
    memset(counts, 0, BINS * sizeof *counts);
#pragma omp parallel for reduction(+ : counts[:BINS])
    for (size_t i = 0; i < n; i++)
        counts[in[i]]++;
}

/* Launches as many blocks as run at once, or fewer if each would have little to count. */
static void count_with(gpubench_context *context, const char *kernel, const uint8_t *in, uint32_t *counts,
                       size_t n) {
    gpubench_launch(context, "clear", ((gpubench_grid){{BINS / 32}, {32}}), counts);
    unsigned threads = gpubench_block(context, kernel, THREADS);
    size_t wave = gpubench_wave(context, kernel, threads, 0), useful = n / (64 * threads) + 1;
    gpubench_launch(context, kernel, ((gpubench_grid){{wave < useful ? wave : useful}, {threads}}), in,
                    counts, n);
}

static void atomics(gpubench_context *context, const uint8_t *in, uint32_t *counts, size_t n) {
    count_with(context, "count_in_place", in, counts, n);
}

static void per_block(gpubench_context *context, const uint8_t *in, uint32_t *counts, size_t n) {
    count_with(context, "count_per_block", in, counts, n);
}

static void per_lane(gpubench_context *context, const uint8_t *in, uint32_t *counts, size_t n) {
    count_with(context, "count_per_lane", in, counts, n);
}

void describe(gpubench_workload *w) {
    w->summary = "how often each of the 256 bytes occurs";
    size_t n = gpubench_size(w, "bytes", 1 << 28, 1 << 22);
    gpubench_choice(w, "data", "uniform,skewed,equal", "all bytes alike, mostly small ones, or just one");
    gpubench_require(w, n <= UINT32_MAX, "a count has 32 bits");
    gpubench_input(w, "in", GPUBENCH_U8, n);
    gpubench_make(w, shape_bytes);
    gpubench_output(w, "counts", GPUBENCH_U32, BINS);
    gpubench_cpu_variant(w, per_thread, "each thread has its own counts, which are added at the end");
    gpubench_variant(w, atomics, "an atomic addition in device memory for each byte");
    gpubench_variant(w, per_block, "each block has its own counts, in shared memory");
    gpubench_variant(w, per_lane,
                     "each lane of a warp has its own counts, in its own bank; loads of 16 bytes");
    gpubench_library(w, "cub", "cub/histogram.cu", "cub::DeviceHistogram::HistogramEven");
}

#else
#include <gpubench_dialect.h>

#define THREAD ((u64)BLOCK_X * THREADS_X + THREAD_X)
#define ALL_THREADS ((u64)BLOCKS_X * THREADS_X)
#define LANES 32

KERNEL void clear(GLOBAL u32 *counts) {
    counts[THREAD] = 0;
}

KERNEL void count_in_place(const GLOBAL u8 *in, GLOBAL u32 *counts, u64 n) {
    for (u64 i = THREAD; i < n; i += ALL_THREADS)
        ATOMIC_ADD(&counts[in[i]], 1u);
}

KERNEL void count_per_block(const GLOBAL u8 *in, GLOBAL u32 *counts, u64 n) {
    SHARED u32 own[BINS];
    for (u32 bin = THREAD_X; bin < BINS; bin += THREADS_X)
        own[bin] = 0;
    BARRIER();
    for (u64 i = THREAD; i < n; i += ALL_THREADS)
        ATOMIC_ADD(&own[in[i]], 1u);
    BARRIER();
    for (u32 bin = THREAD_X; bin < BINS; bin += THREADS_X)
        ATOMIC_ADD(&counts[bin], own[bin]);
}

DEVICE void count_word(LOCAL u32 *lane, u32 word) {
    UNROLL
    for (u32 shift = 0; shift < 32; shift += 8)
        ATOMIC_ADD(&lane[(word >> shift & 255) * LANES], 1u);
}

/* Lane l's counts are all in bank l, so a warp's 32 additions never conflict, whatever the data. */
KERNEL void count_per_lane(const GLOBAL u8 *in, GLOBAL u32 *counts, u64 n) {
    SHARED u32 own[BINS * LANES];
    for (u32 i = THREAD_X; i < BINS * LANES; i += THREADS_X)
        own[i] = 0;
    BARRIER();

    LOCAL u32 *lane = own + THREAD_X % LANES;
    const GLOBAL uint4 *vectors = (const GLOBAL uint4 *)in;
    u64 whole = n / 16;
    uint4 next = THREAD < whole ? vectors[THREAD] : MAKE(uint4)(0, 0, 0, 0);
    for (u64 i = THREAD; i < whole; i += ALL_THREADS) {
        /* The next load is in flight while these bytes are counted. */
        uint4 bytes = next;
        if (i + ALL_THREADS < whole)
            next = vectors[i + ALL_THREADS];
        count_word(lane, bytes.x);
        count_word(lane, bytes.y);
        count_word(lane, bytes.z);
        count_word(lane, bytes.w);
    }
    for (u64 i = whole * 16 + THREAD; i < n; i += ALL_THREADS)
        ATOMIC_ADD(&lane[in[i] * LANES], 1u);
    BARRIER();

    for (u32 bin = THREAD_X; bin < BINS; bin += THREADS_X) {
        u32 sum = 0;
        for (u32 l = 0; l < LANES; l++)
            sum += own[bin * LANES + (bin + l) % LANES]; /* neighbours start in different banks */
        ATOMIC_ADD(&counts[bin], sum);
    }
}

#endif
