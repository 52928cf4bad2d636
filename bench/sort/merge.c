/* A sort divides into runs, which the host's threads merge: each finds its own stretch of the output in every
 * run, and plays a tournament among them. Equal keys leave in the order of their runs, which keeps it stable.
 */
#include "bench/sort/items.h"

#include "backends/threads.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct Merge {
    Format format;
    KeyOrder order;
    const ChunkResult *runs;
    size_t count;
    Items output;
} Merge;

static bool divide(const Problem *whole, Division *division, Error *why) {
    (void)why;
    *division = (Division){whole->elements, .grain = 4096, .most_chunks = 4, .merged = {true, true}};
    return true;
}

static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.shape.extent[0] = chunk->count;
    chunk->input_offsets[0] = chunk->first * type_size(whole->type);
    chunk->input_offsets[1] = sort_has_values(whole) ? chunk->first * sizeof(uint32_t) : 0;
}

static Items items_of_run(const ChunkResult *run) {
    return (Items){(void *)run->outputs[0], (void *)run->outputs[1]};
}

/* How many of the run's keys have a code under `code`, or with `inclusive` up to it. */
static uint64_t rank_in(const Merge *merge, const ChunkResult *run, uint64_t code, bool inclusive) {
    uint64_t low = 0, high = run->count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t found =
            sort_encode(merge->format, items_key(merge->format, items_of_run(run), middle), merge->order);
        if (found < code || (inclusive && found == code))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many items each run gives to the first `rank` of the output. */
static void cut_runs(const Merge *merge, uint64_t rank, uint64_t cuts[]) {
    uint64_t code = 0, left = rank;
    for (int bit = 8 * merge->format.key_size; bit-- > 0;) {
        uint64_t trial = code | UINT64_C(1) << bit, below = 0;
        for (size_t i = 0; i < merge->count; i++)
            below += rank_in(merge, &merge->runs[i], trial, false);
        code = below <= rank ? trial : code;
    }
    for (size_t i = 0; i < merge->count; i++)
        left -= cuts[i] = rank_in(merge, &merge->runs[i], code, false);
    for (size_t i = 0; i < merge->count; i++) {
        uint64_t equal = size_min(rank_in(merge, &merge->runs[i], code, true) - cuts[i], left);
        cuts[i] += equal;
        left -= equal;
    }
}

/* A run's next item. One that has run out has the largest code and a number past all the runs'. */
typedef struct Player {
    uint64_t code, run;
} Player;

SIMD_INLINE bool beats(Player a, Player b) {
    return (a.code < b.code) | ((a.code == b.code) & (a.run < b.run));
}

SIMD_INLINE Player next_of(Format format, const Merge *merge, uint64_t run, uint64_t position) {
    const ChunkResult *result = &merge->runs[run];
    if (position == result->count)
        return (Player){UINT64_MAX, merge->count + run};
    return (Player){sort_encode(format, items_key(format, items_of_run(result), position), merge->order),
                    run};
}

/* Node i of the tree has children 2i and 2i + 1, and keeps the loser of their match; run r is leaf count + r.
 */
SIMD_INLINE void play(Format format, const Merge *merge, Range range, uint64_t positions[], Player losers[]) {
    uint64_t count = merge->count;
    Player *winners = losers + count;
    for (uint64_t run = 0; run < count; run++)
        winners[count + run] = next_of(format, merge, run, positions[run]);
    for (uint64_t node = count - 1; node > 0; node--) {
        bool right_wins = beats(winners[2 * node + 1], winners[2 * node]);
        winners[node] = winners[2 * node + right_wins];
        losers[node] = winners[2 * node + !right_wins];
    }
    Player best = winners[1];
    for (uint64_t place = range.begin; place < range.end; place++) {
        uint64_t run = best.run;
        items_put(format, merge->output, place,
                  items_get(format, items_of_run(&merge->runs[run]), positions[run]));
        best = next_of(format, merge, run, ++positions[run]);
        for (uint64_t node = (count + run) / 2; node > 0; node /= 2) {
            Player held = losers[node];
            uint64_t swaps = -(uint64_t)beats(held, best); /* no branch, which would be a coin toss */
            Player change = {(held.code ^ best.code) & swaps, (held.run ^ best.run) & swaps};
            losers[node] = (Player){held.code ^ change.code, held.run ^ change.run};
            best = (Player){best.code ^ change.code, best.run ^ change.run};
        }
    }
}

static void merge_range(void *context, Range range, int part) {
    (void)part;
    enum { PADDING = 16 }; /* keeps the threads' arrays in different cache lines */
    const Merge *merge = context;
    uint64_t *positions = memory_new(merge->count + PADDING, sizeof *positions);
    Player *players = memory_new(3 * merge->count + PADDING, sizeof *players);
    cut_runs(merge, range.begin, positions);
    FOR_FORMAT(merge->format, play, merge, range, positions, players);
    free(positions);
    free(players);
}

static void merge_runs(const Problem *whole, const ChunkResult results[], size_t count,
                       void *const outputs[]) {
    Merge merge = {format_of(whole), sort_order(whole->type), results, count, {outputs[0], outputs[1]}};
    threads_share(whole->elements > 1 << 14 ? threads_team() : 1, whole->elements, 64, merge_range, &merge);
}

const Splitting sort_splitting = {divide, split, .merge = merge_runs};
