/* Rung 4, `shared`: a whole row stays in shared memory, so it takes one pass over device memory.
 *
 * The stages are those of `registers`, but threads hand their results to each other through shared memory,
 * with a barrier in place of a launch. Rows of 4096 f32 points take 1 pass, not 3.
 *
 * A line is the points that are transformed together in one launch. A block takes LINES lines of LENGTH
 * points, and each thread holds RADIX points. A line is a whole row where one fits. A longer row takes a few
 * launches. Each is a stage of Stockham's FFT at radix LENGTH, in which a line is one butterfly: 2^24 points
 * take 3 passes at radix 256, not 6 at radix 16. */
#include "bench/fft/ladder/3_registers.cl" /* for small_fft and twiddle */

#define LINE_THREADS (LENGTH / RADIX)
#define EACH_POINT(m)                                                                                        \
    UNROLL                                                                                                   \
    for (u32 m = 0; m < RADIX; m++)

/* Where point i of a line lies. The lines are interleaved, and a gap after every 16 points keeps threads
 * that read 16 points apart out of each other's banks. */
#define AT(i) (((i) + (i) / 16) * LINES)

/* Thread t's share of one stage. Only the last can have a `radix` under RADIX, and so several butterflies. */
DEVICE void stage(LOCAL Complex *line, u32 t, u32 radix, u32 stride) {
    Complex v[RADIX];
    EACH_POINT(m) {
        u32 j = t + m / radix * LINE_THREADS, k = j % stride;
        v[m] = line[AT(radix * (j - k) + k + m % radix * stride)];
    }
    BARRIER(); /* all have read, so the line itself can be Stockham's second buffer */
    EACH_POINT(m)
        if (m % radix == 0)
            small_fft(v + m, radix);
    if (stride > 1)
        twiddle(v, t % stride, RADIX * stride);
    EACH_POINT(m)
        line[AT(t + m / radix * LINE_THREADS + m % radix * (LENGTH / radix))] = v[m];
    BARRIER();
}

/* Neighbouring threads take neighbouring lines, which in a long row lie side by side in memory. */
KERNEL void fft_shared(const GLOBAL Complex *from, GLOBAL Complex *to, u32 lines, u32 length, u32 stride) {
    SHARED Complex tile[AT(LENGTH)];
    LOCAL Complex *line = tile + THREAD_X % LINES;
    u32 t = THREAD_X / LINES, j = BLOCK_X * LINES + THREAD_X % LINES, k = j % stride, part = length / LENGTH;
    u32 source = LENGTH * (j - k) + k, target = j / part * length + j % part;

    Complex v[RADIX];
    EACH_POINT(m)
        v[m] = j < lines ? from[source + (t + m * LINE_THREADS) * stride] : COMPLEX((Real)0, (Real)0);
    EACH_POINT(m)
        line[AT(t + m * LINE_THREADS)] = v[m];
    BARRIER();

    UNROLL
    for (u32 left = LENGTH; left > 1; left /= RADIX)
        stage(line, t, left < RADIX ? left : RADIX, left < RADIX ? 1 : left / RADIX);

    EACH_POINT(m)
        v[m] = line[AT(t + m * LINE_THREADS)];
    if (stride > 1) { /* result r of a long row's butterfly takes root(r k, LENGTH * stride) */
        twiddle(v, LINE_THREADS * k, LENGTH * stride);
        EACH_POINT(m)
            v[m] = times(v[m], root(t * k, LENGTH * stride));
    }
    if (j < lines)
        EACH_POINT(m)
            to[target + (t + m * LINE_THREADS) * part] = v[m];
}
