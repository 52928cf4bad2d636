/* Chooses a pass's radices, and how many lines a block takes. */
#include "bench/fft/gpu/plan.h"

#include <math.h>

enum {
    SECTOR_BYTES = 32,
    CACHE_LINE_BYTES = 128,
    BANK_BYTES = 128, /* of all the banks together */
    WARP = 32,
    /* A multiprocessor has four schedulers, with this many registers for each lane of each. */
    LANE_REGISTERS = 512,
    /* Up to this many points, a thread needs only 64 registers in f32. */
    USUAL_POINTS = 16,
    /* Small blocks wait less at barriers, and some of them are always loading. But strided lines must lie
     * abreast. Two large tiles share a multiprocessor's registers, and the largest takes them all. */
    LEAST_TILE_BYTES = 8 << 10,
    ROW_TILE_BYTES = 16 << 10,
    COLUMN_TILE_BYTES = 32 << 10,
    LARGE_TILE_BYTES = 64 << 10,
    LARGEST_TILE_BYTES = 128 << 10,
    MOST_LINES = 256,
    ROW_THREADS = 160, /* the most in a block of short rows */
};

typedef struct Search {
    const Plan *plan;
    Factor factor;
    unsigned length;
    unsigned lines;                     /* 0 is as many as the threads allow */
    unsigned most_points, most_threads; /* of a thread, and of a block */
    double wide_cost;                   /* of holding MOST_RADIX points, and not USUAL_POINTS */
    Tile best;
} Search;

static unsigned power_of_two_up_to(uint64_t value) {
    return value ? 1U << size_log2(value) : 0;
}

/* Room for the gaps between runs, in the stages' order or its reverse. */
static uint64_t line_room(const Tile *tile, uint64_t banks, bool is_reversed) {
    uint64_t room = tile->length;
    for (uint64_t i = 0, before = 1; i < MOST_STAGES; i++) {
        uint64_t radix = tile->radices[is_reversed ? MOST_STAGES - 1 - i : i], run = before * radix;
        if (radix > 1 && run < tile->length)
            room = size_max(room, tile->length / run * (run + RUN_GAP(before, radix, banks)));
        before = run;
    }
    return room;
}

/* Each line starts just past the banks that a warp's threads take in the line before. */
static unsigned pitch_of(const Search *search, const Tile *tile) {
    uint64_t banks = BANK_BYTES / plan_point_bytes(search->plan), pitch = line_room(tile, banks, false);
    if (search->factor.action != ACTION_TRANSFORM)
        pitch = size_max(pitch, line_room(tile, banks, true));
    uint64_t step =
        tile->config->is_strided ? size_divide_up(banks, tile->lines) : tile->line_threads % banks;
    uint64_t period = step && size_is_power_of_two(step) ? size_min(2 * step, banks) : banks;
    while (tile->lines > 1 && pitch % period != step % period)
        pitch++;
    return (unsigned)pitch;
}

/* How many blocks a multiprocessor's registers hold, if a thread has twice what its points take. */
static unsigned blocks_of(const Plan *plan, const Tile *tile) {
    uint64_t registers = size_max(tile->points, USUAL_POINTS) * plan_point_bytes(plan) / 2;
    uint64_t warps = 4 * (LANE_REGISTERS / size_min(size_round_up(registers, 8), 256));
    return (unsigned)size_min(warps / size_divide_up((uint64_t)tile->lines * tile->line_threads, WARP), 16);
}

static bool is_short_row(const Search *search) {
    return factor_read_stride(search->factor) == 1 && search->length >= 64 && search->length <= 1024;
}

/* A stage costs as if every thread had a butterfly in each round, and idle registers keep fewer loads in
 * flight. Of equal tiles, the one that holds more points has fewer threads to wait for. */
static void set_threads_and_cost(const Search *search, Tile *tile, unsigned most_points) {
    const unsigned *radices = tile->radices;
    tile->line_threads = tile->points = 1;
    for (int i = 0; i < MOST_STAGES && radices[i] > 1; i++)
        tile->line_threads = (unsigned)size_max(
            tile->line_threads, size_divide_up(tile->length / radices[i], most_points / radices[i]));
    double share = (double)tile->line_threads / tile->length;
    for (int i = 0; i < MOST_STAGES && radices[i] > 1; i++) {
        uint64_t points = radices[i] * size_divide_up(tile->length / radices[i], tile->line_threads);
        tile->points = (unsigned)size_max(tile->points, points);
        tile->cost += share * (double)points;
        /* A large prime needs twice its registers unless its results go straight to shared memory. */
        tile->cost += i > 0 && radices[i] > USUAL_POINTS && radices[i] % 2 ? 0.3 : 0;
    }
    tile->cost +=
        (share - 1e-4) * tile->points + search->wide_cost * fdim(tile->points, USUAL_POINTS) / USUAL_POINTS;
    /* A row's threads load side by side, so a few of them waste much of each cache line. */
    if (is_short_row(search))
        tile->cost += 20.0 / tile->line_threads + fdim(tile->points, USUAL_POINTS) / USUAL_POINTS;
    /* Gaps after runs that fill only some of the banks put the readers of two runs in one bank. */
    tile->cost += radices[1] > 1 && radices[0] % 2 == 0 && radices[0] % USUAL_POINTS ? 0.2 : 0;
}

static void consider(Search *search, Tile tile, unsigned most_points) {
    const Plan *plan = search->plan;
    const Axis *axis = &search->factor.axis;
    bool is_strided = factor_read_stride(search->factor) > 1;
    set_threads_and_cost(search, &tile, most_points);
    tile.lines = search->lines ? search->lines : power_of_two_up_to(search->most_threads / tile.line_threads);
    while (search->lines && is_short_row(search) && tile.lines > 1 &&
           tile.lines * tile.line_threads > ROW_THREADS)
        tile.lines /= 2;
    unsigned threads = tile.lines * tile.line_threads;
    if (tile.cost >= search->best.cost || !threads || threads > search->most_threads)
        return;
    tile.config = fft_config_find(is_strided, tile.points, threads);
    tile.blocks = blocks_of(plan, &tile);
    if (!tile.config || !tile.blocks)
        return;
    tile.pitch = pitch_of(search, &tile);
    bool is_plain = search->factor.action == ACTION_TRANSFORM && !axis->from.form && !axis->to.form &&
                    !axis->from.factors.bytes && !axis->to.factors.bytes && !axis->to.subtracts &&
                    !axis->fold;
    tile.is_staged = !is_strided && is_plain && tile.line_threads * plan_point_bytes(plan) < SECTOR_BYTES;
    /* A block that is alone on its multiprocessor would leave the memory idle while it computes. */
    uint64_t abreast = tile.lines * plan_point_bytes(plan);
    if (is_strided && is_plain && plan->device->backend == BACKEND_CUDA && abreast >= CACHE_LINE_BYTES / 2 &&
        abreast * tile.length > LARGEST_TILE_BYTES * 3 / 4)
        tile.ahead = (unsigned)plan->device->units / 2;
    if ((uint64_t)tile.lines * tile.pitch * plan_point_bytes(plan) < plan->device->shared_bytes)
        search->best = tile;
}

/* Tries every way to take what is `left` of the length in the stages from `stage` on. */
// NOLINTNEXTLINE(misc-no-recursion): a level for each stage
static void try_radices(Search *search, Tile tile, int stage, unsigned left, unsigned largest) {
    static const unsigned limits[] = {32, 24, 20, 16, 8};
    for (size_t i = 0; left == 1 && i < COUNT_OF(limits); i++)
        if (limits[i] >= largest && limits[i] <= search->most_points &&
            (limits[i] >= USUAL_POINTS || is_short_row(search) || limits[i] == search->most_points))
            consider(search, tile, limits[i]);
    for (unsigned radix = search->most_points; stage < MOST_STAGES && radix > 1; radix--) {
        tile.radices[stage] = radix;
        if (left % radix == 0)
            try_radices(search, tile, stage + 1, left / radix, (unsigned)size_max(largest, radix));
    }
}

static Tile best_tile(Search search) {
    search.best.cost = INFINITY;
    search.most_threads = (unsigned)size_min(search.most_threads, (uint64_t)search.plan->device->max_block);
    try_radices(&search, (Tile){search.length, {1, 1, 1, 1}}, 0, search.length, 1);
    return search.best;
}

/* Wide threads save a stage. That pays where a tile is large, but the largest is better off with many. */
static Tile tile_of_lines(Search search, unsigned lines) {
    uint64_t bytes = (uint64_t)lines * search.length * plan_point_bytes(search.plan);
    bool is_large = bytes > COLUMN_TILE_BYTES && (bytes <= LARGE_TILE_BYTES || lines <= 2);
    search.lines = lines;
    search.wide_cost = search.plan->problem->type == TYPE_F64 ? 2.5 : is_large ? 0 : 1.1;
    return best_tile(search);
}

/* Strided lines lie abreast up to a cache line, in a large tile. Lines so long that half a cache line of them
 * would nearly fill the largest tile get that. */
static uint64_t column_tile_bytes(uint64_t length) {
    if (length * CACHE_LINE_BYTES / 2 > LARGEST_TILE_BYTES * 3 / 4)
        return LARGEST_TILE_BYTES;
    return size_max(size_min(length * CACHE_LINE_BYTES, LARGE_TILE_BYTES), COLUMN_TILE_BYTES);
}

/* A pass that transforms twice is bound by its arithmetic, so it is content with whole sectors. */
static unsigned wanted_lines(const Search *search) {
    uint64_t length = search->length;
    uint64_t tile_bytes = factor_read_stride(search->factor) == 1 ? ROW_TILE_BYTES
                          : search->factor.action == ACTION_TRANSFORM
                              ? column_tile_bytes(length)
                              : size_max(length * SECTOR_BYTES, LEAST_TILE_BYTES);
    return power_of_two_up_to(
        size_min(size_max(tile_bytes / (length * plan_point_bytes(search->plan)), 1), MOST_LINES));
}

/* A plain strided pass must use whole sectors of memory, since it could as well be two shorter passes. */
static unsigned least_lines(const Search *search) {
    if (factor_read_stride(search->factor) == 1 || search->factor.action != ACTION_TRANSFORM)
        return 1;
    return power_of_two_up_to(
        size_min(SECTOR_BYTES / plan_point_bytes(search->plan), (uint64_t)search->plan->device->max_block));
}

/* Whether most multiprocessors get a block, with more than a warp for each of their four schedulers. */
static bool fills_device(const Search *search, const Tile *tile) {
    uint64_t blocks = factor_lines(search->factor) / tile->lines,
             units = (uint64_t)search->plan->device->units;
    return 4 * blocks >= 3 * units && blocks * tile->lines * tile->line_threads >= 192 * units;
}

/* A small problem gets smaller tiles, and then threads that hold fewer points. */
static Tile own_tile(Search search) {
    Tile best = {0};
    uint64_t line_bytes = search.length * plan_point_bytes(search.plan);
    for (unsigned lines = wanted_lines(&search); lines >= least_lines(&search); lines /= 2) {
        if (best.length && lines * line_bytes < LEAST_TILE_BYTES)
            break;
        Tile tile = tile_of_lines(search, lines);
        best = tile.length ? tile : best;
        if (tile.length && fills_device(&search, &tile))
            return tile;
    }
    search.most_points = USUAL_POINTS / 2;
    Tile light = best.length && search.length >= 128 ? tile_of_lines(search, best.lines) : (Tile){0};
    return light.length && light.radices[MOST_STAGES - 1] == 1 ? light : best;
}

static Tile tile_of_length(const Plan *plan, Factor factor, uint64_t length) {
    const FftConfig *forced = plan->forced;
    if (length * plan_point_bytes(plan) > LARGEST_TILE_BYTES)
        return (Tile){0};
    Search search = {plan, factor, (unsigned)length, .most_points = MOST_RADIX, .most_threads = UINT32_MAX};
    Tile tile = {0};
    if (forced && forced->is_strided == (factor_read_stride(factor) > 1))
        tile = best_tile((Search){plan, factor, search.length, 0, forced->points, forced->threads});
    tile.config = forced;
    return tile.length ? tile : own_tile(search);
}

/* A convolution may be of any length from twice the line's, less one. These are in 32nds of a power of two.
 */
Tile tile_choose(const Plan *plan, Factor factor) {
    static const uint64_t paddings[] = {32, 30, 28, 27, 25, 24, 21, 20, 18};
    if (factor.action != ACTION_CONVOLVE)
        return tile_of_length(plan, factor, factor.length);
    uint64_t unit = (UINT64_C(2) << size_log2(2 * factor.length - 2)) / 32;
    Tile best = {0};
    for (size_t i = 0; i < COUNT_OF(paddings) && paddings[i] * unit >= 2 * factor.length - 1; i++) {
        Tile tile = tile_of_length(plan, factor, paddings[i] * unit);
        bool is_forced = tile.config == plan->forced, was_forced = best.config == plan->forced;
        if (tile.length && (!best.length || is_forced > was_forced ||
                            (is_forced == was_forced && tile.cost * tile.length < best.cost * best.length)))
            best = tile;
    }
    return best;
}
