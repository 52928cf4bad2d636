/* The tables of the host's `tuned` rung, all worked out in fp64 and rounded once. */
#include "bench/fft/cpu/plan.h"

#include "base/memory.h"

#include <stdlib.h>

static void *scratch(Job *job, uint64_t bytes) {
    Span span = job_scratch(job, bytes);
    return job_ok(job) ? span_native(span) : NULL;
}

void *fft_plan_memory(const Plan *plan, uint64_t complex_count) {
    return scratch(plan->job, complex_count * 2 * type_size(plan->type));
}

static Complex directed_root(uint64_t k, uint64_t n, bool is_inverse) {
    return fft_root(is_inverse ? n - k % n : k, n);
}

/* 0 if the only factors left are too large. */
static uint64_t next_radix(uint64_t length) {
    if (length % 2 == 0) {
        int twos = __builtin_ctzll(length);
        uint64_t odd = length % 5 == 0 ? 5 : length % 3 == 0 ? 3 : 1;
        if (twos % 3 == 2 && odd == 3)
            return 12;
        return twos == 1 || (twos % 3 == 1 && odd > 1) ? 2 * odd : twos % 3 ? 4 : 8;
    }
    if (length % 9 == 0)
        return 9;
    for (uint64_t radix = 3; radix <= LARGEST_RADIX; radix += 2)
        if (length % radix == 0)
            return radix;
    return 0;
}

int fft_stage_count(uint64_t length) {
    int count = 0;
    for (; next_radix(length); count++)
        length /= next_radix(length);
    return length == 1 ? count : 0;
}

uint64_t fft_padded_length(uint64_t length) {
    uint64_t best = UINT64_MAX;
    for (uint64_t odd = 1; odd <= 5; odd += 2) {
        uint64_t padded = odd;
        while (padded < 2 * length - 1)
            padded *= 2;
        best = size_min(best, padded);
    }
    return best;
}

const void *fft_plan_chirp(const Plan *plan, uint64_t length, bool is_inverse) {
    void *chirp = fft_plan_memory(plan, length);
    for (uint64_t j = 0; chirp && j < length; j++)
        fft_set_complex(plan->type, chirp, j, directed_root(j * j, 2 * length, is_inverse));
    return chirp;
}

const void *fft_plan_response(const Plan *plan, uint64_t length, bool is_inverse) {
    uint64_t padded = fft_padded_length(length);
    void *response = fft_plan_memory(plan, padded);
    Complex *taps = response ? memory_bulk(2 * padded * sizeof *taps) : NULL;
    if (!taps) {
        job_skip(plan->job, "too little memory for Bluestein's tables");
        return NULL;
    }
    for (uint64_t j = 0; j <= padded / 2; j++)
        taps[j] = taps[(padded - j) % padded] =
            j < length ? directed_root(j * j, 2 * length, !is_inverse) : (Complex){0};
    Complex *spectrum = taps + padded;
    fft_plan_transform_now(plan, taps, spectrum, padded);
    for (uint64_t k = 0; job_ok(plan->job) && k < padded; k++)
        fft_set_complex(plan->type, response, k,
                        (Complex){spectrum[k].re / (double)padded, spectrum[k].im / (double)padded});
    free(taps);
    return response;
}

static void add_stages(const Plan *plan, Line *line, bool is_tiny, bool is_inverse) {
    /* The twiddles of all stages come to one less than the length. */
    void *table = fft_plan_memory(plan, line->padded + size_min(line->padded, MOST_STAGES * LARGEST_RADIX));
    uint64_t used = 0, size = 2 * type_size(plan->type);
    for (uint64_t block = line->padded; table && next_radix(block);) {
        uint64_t radix = is_tiny ? block : next_radix(block), span = block / radix;
        line->stages[line->stage_count++] =
            (Stage){radix, span, (char *)table + used * size, (char *)table + (used + radix) * size};
        for (uint64_t q = 0; q < radix; q++)
            fft_set_complex(plan->type, table, used++, fft_root(q, radix));
        for (uint64_t j = 0; j < span; j++)
            for (uint64_t q = 1; q < radix; q++)
                fft_set_complex(plan->type, table, used++, directed_root(j * q, block, is_inverse));
        block = span;
    }
}

static void add_orders(const Plan *plan, Line *line) {
    uint64_t length = line->length, padded = line->padded;
    uint32_t *scrambled = scratch(plan->job, (padded + 2 * length) * sizeof *scrambled);
    if (!scrambled)
        return;
    uint32_t *forward = scrambled + padded, *backward = forward + length;
    for (uint64_t k = 0; k < padded; k++) {
        uint64_t digits = k, point = 0;
        for (const Stage *stage = line->stages; stage->radix; digits /= stage++->radix)
            point += digits % stage->radix * stage->span;
        scrambled[k] = (uint32_t)point;
    }
    /* A convolution ends with an inverse transform in the second half of the work space. */
    for (uint64_t k = 0; k < length; k++)
        forward[k] = backward[k ? length - k : 0] =
            padded == length ? scrambled[k] : (uint32_t)padded + scrambled[k ? padded - k : 0];
    line->scrambled = scrambled;
    line->forward = forward;
    line->backward = backward;
}

static Line *new_line(const Plan *plan, uint64_t length) {
    Line *line = memory_new(1, sizeof *line);
    job_defer(plan->job, free, line);
    *line = (Line){length, length, length};
    return line;
}

const Line *fft_plan_side(const Plan *plan, uint64_t length, uint64_t lanes, bool is_inverse) {
    Line *line = new_line(plan, length);
    add_stages(plan, line, fft_is_tiny(length, lanes), is_inverse);
    return line;
}

const Line *fft_plan_line(const Plan *plan, uint64_t length) {
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (step->line && step->kind != STEP_SHORT_ROWS && step->line->length == length)
            return step->line;
    Line *line = new_line(plan, length);
    if (length > 1 && !fft_stage_count(length)) {
        line->padded = fft_padded_length(length);
        line->room = 2 * line->padded;
        if (line->room > UINT32_MAX)
            job_skip(plan->job, "a side with a large prime factor is too long");
        line->chirp = fft_plan_chirp(plan, length, false);
        line->response = fft_plan_response(plan, length, false);
    }
    add_stages(plan, line, false, false);
    add_orders(plan, line);
    return line;
}

const void *fft_plan_pair_factors(const Plan *plan, uint64_t bins, bool is_inverse) {
    void *factors = fft_plan_memory(plan, bins + 1);
    for (uint64_t k = 0; factors && k <= bins; k++) {
        Complex root = fft_root(k, 2 * bins);
        fft_set_complex(plan->type, factors, k,
                        (Complex){(1 + root.im) / 2, (is_inverse ? root.re : -root.re) / 2});
    }
    return factors;
}

void fft_plan_short_roots(const Plan *plan, Step *step) {
    uint64_t points = step->kernels->lanes / 2, height = step->line->length,
             width = step->second_line->length;
    uint64_t count = size_round_up(width, points) * height;
    void *roots = fft_plan_memory(plan, count);
    for (uint64_t i = 0; roots && i < count; i++) {
        uint64_t x = size_min(i / points / height * points, width - points) + i % points;
        Complex root = directed_root(x * (i / points % height), width * height, step->is_inverse);
        fft_set_complex(plan->type, roots, i, (Complex){root.re * step->scale, root.im * step->scale});
    }
    step->lane_roots = roots;
}

void fft_plan_sum_roots(const Plan *plan, Step *step) {
    uint64_t lanes = step->kernels->lanes, length = step->in.outer, half = length / 2 + 1;
    uint64_t count = size_round_up(half, lanes) * half;
    void *roots = fft_plan_memory(plan, count);
    for (uint64_t i = 0; roots && i < count; i++) {
        uint64_t lane = i % lanes, j = i / lanes % half, k = i / lanes / half * lanes + lane;
        /* A point that is its own mirror is added twice. */
        double scale = step->scale * (2 * j % length ? 1 : 0.5);
        Complex root = directed_root(j * k, length, step->is_inverse);
        fft_set_value(plan->type, roots, 2 * i - lane, root.re * scale);
        fft_set_value(plan->type, roots, 2 * i - lane + lanes, root.im * scale);
    }
    step->lane_roots = roots;
}

void fft_plan_long_roots(const Plan *plan, Step *step) {
    uint64_t lanes = plan->kernels->lanes, groups = size_divide_up(step->lines, lanes);
    uint64_t length = step->line->length, whole = length * step->lines;
    void *group_roots = fft_plan_memory(plan, groups * length);
    void *lane_roots = fft_plan_memory(plan, length * lanes);
    for (uint64_t k = 0; lane_roots && k < length; k++) {
        for (uint64_t group = 0; group < groups; group++)
            fft_set_complex(plan->type, group_roots, group * length + k,
                            directed_root(group * lanes * k, whole, step->is_inverse));
        for (uint64_t lane = 0; lane < lanes; lane++) {
            Complex root = directed_root(fft_line_of_lane(lane, lanes) * k, whole, step->is_inverse);
            fft_set_value(plan->type, lane_roots, 2 * k * lanes + lane, root.re);
            fft_set_value(plan->type, lane_roots, (2 * k + 1) * lanes + lane, root.im);
        }
    }
    step->group_roots = group_roots;
    step->lane_roots = lane_roots;
}
