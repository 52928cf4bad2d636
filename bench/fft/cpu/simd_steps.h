/* The steps of a plan, over a range of their tasks. Included once for each type, with TYPED, Real, Whole and
 * LANES defined. */
#include "bench/fft/cpu/simd_line.h"
#include "bench/fft/cpu/simd_move.h"

/* With fewer tasks than threads, there is work space only for the threads that have one. */
static Point *TYPED(work_space)(const Step *step, Range range, int part) {
    return (Point *)step->work + size_min((uint64_t)part, range.begin) * step->room;
}

#include "bench/fft/cpu/simd_row.h"
#include "bench/fft/cpu/simd_sums.h"

/* Point `k` of a vector of lines, times its roots between the halves of a row's transform. */
SIMD_INLINE Point TYPED(turned)(const Step *step, uint64_t group, uint64_t k, Point a) {
    const Real *group_root = (const Real *)step->group_roots + 2 * (group * step->line->length + k);
    Point root = TYPED(times)(((const Point *)step->lane_roots)[k], group_root);
    return (Point){a.re * root.re - a.im * root.im, a.re * root.im + a.im * root.re};
}

static void TYPED(apply_long_roots)(const Step *step, uint64_t group, Point *points, const uint32_t *order) {
    Step own = *step; /* which no store to the points can change */
    for (uint64_t k = 0, length = own.line->length; k < length; k++)
        points[order[k]] = TYPED(turned)(&own, group, k, points[order[k]]);
}

/* Copies the stopped bins of the columns from `first` on, scaled, and zeroes the rest. */
static void TYPED(keep_stopped)(const Step *step, uint64_t first, const Point *from, Point *to) {
    Mask columns = {0};
    for (uint64_t lane = 0; lane < LANES; lane++)
        columns[lane] = (Whole)(first + fft_line_of_lane(lane, LANES));
    Mask scale = (Mask)((Vector){0} + (Real)step->scale);
    for (uint64_t k = 0; k < step->line->length; k++) {
        Vector factor = (Vector)(scale & (Mask)(columns < (Whole)step->reach[k]));
        const Point *bin = &from[step->line->forward[k]];
        to[k] = (Point){bin->re * factor, bin->im * factor};
    }
}

/* The vector of lines after the one at `from`. */
SIMD_INLINE Upcoming TYPED(upcoming)(const Step *step, const Real *from) {
    return (Upcoming){from + 2 * LANES * step->in.line,
                      step->in.line == 1 ? step->in.point * sizeof(Real[2]) : sizeof(Point),
                      step->line->length};
}

static void TYPED(lines)(void *context, Range range, int part) {
    const Step *step = context;
    const Line *line = step->line;
    const uint32_t *order = step->is_inverse ? line->backward : line->forward;
    uint64_t groups = size_divide_up(step->lines, LANES), length = line->length;
    Point *points = TYPED(work_space)(step, range, part);
    for (uint64_t task = range.begin; task < range.end; task++) {
        uint64_t outer = task / groups, first = task % groups * LANES,
                 count = size_min(step->lines - first, LANES);
        const Real *from = (const Real *)step->from + 2 * (outer * step->in.outer + first * step->in.line);
        Real *to = (Real *)step->to + 2 * (outer * step->out.outer + first * step->out.line);
        if (step->in.line == 1)
            TYPED(read_columns)(points, from, 2 * step->in.point, count, length, step->from == step->to);
        else
            TYPED(read_rows)((Vector *)points, 1, from, 2 * step->in.line, count, 2 * length);
        bool has_next = step->prefetches && task + 1 < range.end && first + LANES < step->lines;
        TYPED(transform)(line, points, has_next ? TYPED(upcoming)(step, from) : (Upcoming){0});
        if (step->lane_roots)
            TYPED(apply_long_roots)(step, first / LANES, points, order);
        if (step->kind == STEP_LOW_COLUMNS) {
            Point *low = points + line->room;
            TYPED(keep_stopped)(step, first, points, low);
            TYPED(transform)(line, low, (Upcoming){0});
            TYPED(write_columns)(to, 2 * step->out.point, count, low, line->backward, length, 1);
        } else if (step->out.line == 1) {
            TYPED(write_columns)(to, 2 * step->out.point, count, points, order, length, (Real)step->scale);
        } else {
            TYPED(write_rows)(to, 2 * step->out.line, count, points, order, length, (Real)step->scale);
        }
    }
}

/* The filter transforms two real rows at once, as the real and imaginary parts of one. These are the rows of
 * a task that make one of the two parts; there may be none. */
static Range TYPED(paired_rows)(const Step *step, uint64_t task, uint64_t half) {
    uint64_t first = (2 * task + half) * LANES;
    return (Range){size_min(first, step->lines), size_min(first + LANES, step->lines)};
}

static void TYPED(low_rows)(void *context, Range range, int part) {
    const Step *step = context;
    const Line *line = step->line;
    uint64_t width = line->length, bins = step->bins;
    Point *points = TYPED(work_space)(step, range, part), *low = points + line->room;
    for (uint64_t task = range.begin; task < range.end; task++) {
        for (uint64_t half = 0; half < 2; half++) {
            Range rows = TYPED(paired_rows)(step, task, half);
            const Real *from = (const Real *)step->from + rows.begin * width;
            TYPED(read_rows)((Vector *)points + half, 2, from, width, rows.end - rows.begin, width);
        }
        TYPED(transform)(line, points, (Upcoming){0});
        for (uint64_t k = 0; k < bins; k++) {
            Point bin = points[line->forward[k]], mirror = points[line->backward[k]];
            low[k] = (Point){bin.re + mirror.re, bin.im - mirror.im};
            low[bins + k] = (Point){bin.im + mirror.im, mirror.re - bin.re};
        }
        for (uint64_t half = 0; half < 2; half++) {
            Range rows = TYPED(paired_rows)(step, task, half);
            Real *to = (Real *)step->to + 2 * rows.begin * bins;
            TYPED(write_rows)(to, 2 * bins, rows.end - rows.begin, low + half * bins, NULL, bins, (Real)0.5);
        }
    }
}

static void TYPED(subtract_rows)(void *context, Range range, int part) {
    const Step *step = context;
    const Line *line = step->line;
    uint64_t width = line->length, bins = step->bins;
    Point *points = TYPED(work_space)(step, range, part), *low = points + line->room;
    for (uint64_t task = range.begin; task < range.end; task++) {
        for (uint64_t half = 0; half < 2; half++) {
            Range rows = TYPED(paired_rows)(step, task, half);
            const Real *from = (const Real *)step->from + 2 * rows.begin * bins;
            TYPED(read_rows)
            ((Vector *)(low + half * bins), 1, from, 2 * bins, rows.end - rows.begin, 2 * bins);
        }
        memset(points, 0, width * sizeof *points);
        for (uint64_t k = 0; k < bins; k++) {
            Point a = low[k], b = low[bins + k];
            points[k ? width - k : 0] = (Point){a.re + b.im, b.re - a.im};
            points[k] = (Point){a.re - b.im, a.im + b.re};
        }
        TYPED(transform)(line, points, (Upcoming){0});
        for (uint64_t half = 0; half < 2; half++) {
            Range rows = TYPED(paired_rows)(step, task, half);
            Real *to = (Real *)step->to + rows.begin * width;
            const Real *image = (const Real *)step->image + rows.begin * width;
            const Vector *values = (const Vector *)points + half;
            TYPED(write_differences)(to, image, rows.end - rows.begin, values, line->backward, width);
        }
    }
}

static void TYPED(multiply)(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    const Real *restrict factors = step->factors, scale = (Real)step->scale;
    uint64_t length = step->out.outer;
    for (uint64_t row = range.begin / length; row * length < range.end; row++) {
        const Real *restrict from = (const Real *)step->from + 2 * row * step->in.outer;
        Real *restrict to = (Real *)step->to + 2 * row * length;
        uint64_t j = size_max(range.begin, row * length) - row * length;
        uint64_t end = size_min(range.end - row * length, length);
        for (uint64_t last = size_min(end, step->bins); j < last; j++) {
            to[2 * j] = (from[2 * j] * factors[2 * j] - from[2 * j + 1] * factors[2 * j + 1]) * scale;
            to[2 * j + 1] = (from[2 * j] * factors[2 * j + 1] + from[2 * j + 1] * factors[2 * j]) * scale;
        }
        memset(to + 2 * j, 0, 2 * (end - j) * sizeof *to);
    }
}

static void TYPED(widen)(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    const Real *restrict from = step->from;
    Real *restrict to = step->to;
    for (uint64_t i = range.begin; i < range.end; i++) {
        to[2 * i] = from[i];
        to[2 * i + 1] = 0;
    }
}

static void TYPED(mask)(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    Transform transform = *step->transform;
    Real *data = step->to;
    for (uint64_t row = range.begin / transform.width; row * transform.width < range.end; row++) {
        uint64_t start = row * transform.width, end = size_min(start + transform.width, range.end);
        for (uint64_t i = size_max(start, range.begin); i < end; i++)
            if (fft_is_stopped(&transform, i - start, row % transform.height))
                data[2 * i] = data[2 * i + 1] = 0;
    }
}

static void TYPED(narrow)(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    const Real *restrict from = step->from;
    Real *restrict to = step->to;
    for (uint64_t i = range.begin; i < range.end; i++)
        to[i] = from[2 * i];
}

static const StepKernels TYPED(kernels) = {
    LANES,
    {
        [STEP_LINES] = TYPED(lines),
        [STEP_SHORT_ROWS] = TYPED(short_rows),
        [STEP_SUMS] = TYPED(sums),
        [STEP_LOW_ROWS] = TYPED(low_rows),
        [STEP_LOW_COLUMNS] = TYPED(lines),
        [STEP_SUBTRACT_ROWS] = TYPED(subtract_rows),
        [STEP_MULTIPLY] = TYPED(multiply),
        [STEP_PAIR] = TYPED(pair),
        [STEP_MIRROR] = TYPED(mirror),
        [STEP_WIDEN] = TYPED(widen),
        [STEP_MASK] = TYPED(mask),
        [STEP_NARROW] = TYPED(narrow),
    },
};

#undef TYPED
#undef Real
#undef Whole
#undef LANES
