/* Each rung's launches for a forward transform of rows. Read these beside the numbered kernel files. */
#include "bench/fft/ladder/ladder.h"

extern const Module fft_ladder_textbook_module, fft_ladder_stockham_module, fft_ladder_registers_module,
    fft_ladder_shared_module;

/* ---- 1_textbook.cl ---- */

static void textbook_rows(Ladder *ladder, uint32_t length) {
    const Module *module = &fft_ladder_textbook_module;
    Kernel *reverse = job_kernel(ladder->job, module, "fft_reverse_bits", "TYPE=%s", ladder->type);
    Kernel *join = job_kernel(ladder->job, module, "fft_butterflies", "TYPE=%s", ladder->type);
    uint32_t points = ladder->points, butterflies = points / 2;
    ladder_add(ladder, (Launch){reverse, ladder_grid(ladder, reverse, points), NUMBERS(points, length)});
    for (uint32_t stride = 1; stride < length; stride *= 2)
        ladder_add(ladder, (Launch){join, ladder_grid(ladder, join, butterflies),
                                    NUMBERS(butterflies, stride), .in_place = true});
}

void fft_textbook_prepare(Job *job) {
    ladder_prepare(job, textbook_rows);
}

/* ---- 2_stockham.cl ---- */

static void stockham_rows(Ladder *ladder, uint32_t length) {
    const Module *module = &fft_ladder_stockham_module;
    Kernel *four = job_kernel(ladder->job, module, "fft_radix_4", "TYPE=%s", ladder->type);
    Kernel *two = job_kernel(ladder->job, module, "fft_radix_2", "TYPE=%s", ladder->type);
    uint32_t quarter = ladder->points / 4, half = ladder->points / 2, left = length;
    for (; left >= 4; left /= 4)
        ladder_add(ladder,
                   (Launch){four, ladder_grid(ladder, four, quarter), NUMBERS(quarter, length, left / 4)});
    if (left == 2)
        ladder_add(ladder, (Launch){two, ladder_grid(ladder, two, half), NUMBERS(half, length)});
}

void fft_stockham_prepare(Job *job) {
    ladder_prepare(job, stockham_rows);
}

/* ---- 3_registers.cl ---- */

/* The first of the fewest radices up to `most` whose product is `left`. They are as even as they can be, so
 * 512 is 8 x 8 x 8 and not 16 x 16 x 2. */
static uint32_t next_radix(uint32_t left, uint32_t most) {
    uint64_t bits = size_log2(left), stages = size_divide_up(bits, size_log2(most));
    return 1U << size_divide_up(bits, stages);
}

static void registers_rows(Ladder *ladder, uint32_t length) {
    for (uint32_t left = length, radix; left > 1; left /= radix) {
        radix = next_radix(left, 16);
        uint32_t butterflies = ladder->points / radix;
        Kernel *kernel = job_kernel(ladder->job, &fft_ladder_registers_module, "fft_registers",
                                    "TYPE=%s RADIX=%u", ladder->type, radix);
        ladder_add(ladder, (Launch){kernel, ladder_grid(ladder, kernel, butterflies),
                                    NUMBERS(butterflies, length, left / radix)});
    }
}

void fft_registers_prepare(Job *job) {
    ladder_prepare(job, registers_rows);
}

/* ---- 4_shared.cl ---- */

/* A kernel may declare 48 KiB of shared memory, which holds a row of 32 KiB and its gaps. Shorter lines are
 * taken several at a time, to make up a tile. A long row's lines are short, so that enough lie side by side
 * for each access to use whole sectors of memory. */
enum { ROW_BYTES = 32 << 10, TILE_BYTES = 16 << 10, MOST_LINES = 64, LONG_ROW_RADIX = 256 };

static void shared_rows(Ladder *ladder, uint32_t length) {
    uint64_t point_bytes = ladder->bytes / ladder->points, row_bytes = length * point_bytes;
    bool fits = row_bytes <= ROW_BYTES && row_bytes + row_bytes / 16 < ladder->job->device->info.shared_bytes;
    for (uint32_t left = length, line_length; left > 1; left /= line_length) {
        line_length = fits ? length : next_radix(left, LONG_ROW_RADIX);
        uint32_t lines = ladder->points / line_length, radix = size_min(line_length, 16);
        uint32_t block_lines = size_min(size_divide_up(TILE_BYTES, line_length * point_bytes), MOST_LINES);
        Kernel *kernel =
            job_kernel(ladder->job, &fft_ladder_shared_module, "fft_shared",
                       "TYPE=%s RADIX=%u LENGTH=%u LINES=%u", ladder->type, radix, line_length, block_lines);
        Grid grid = {{size_divide_up(lines, block_lines)}, {block_lines * line_length / radix}};
        ladder_add(ladder, (Launch){kernel, grid, NUMBERS(lines, length, left / line_length)});
    }
}

void fft_shared_prepare(Job *job) {
    ladder_prepare(job, shared_rows);
}
