/* The shortcuts of shortcuts.h. Both kinds of input are the worst case for counting digits, since neighbours
 * wait on the same bin. */
#include "bench/sort/cpu/shortcuts.h"

#include "backends/threads.h"
#include "bench/sort/cpu/known.h"

enum { RISES = 1, FALLS = 2, GRAIN = 256 };

/* A tally is a hash table in a workspace: keys in `keys`, and their counts in `bins`, where 0 is a free slot.
 * It stays nearly empty, since a collision is a mispredicted branch. */
enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS, MOST_DISTINCT = SLOTS / 8 };
/* Below this, a tally that overflows would cost over a twentieth of the sort. */
enum { LEAST_TALLIED = 2 * SLOTS };

/* Equal keys in the output, up to place `end`. */
typedef struct Run {
    uint64_t key, end;
} Run;

typedef struct Task {
    Format format;
    KeyOrder order;
    Items input, output;
    uint64_t count;
    Workspace *workspaces;
    int steps; /* the kinds seen from one key to the next */
    bool overflowed;
    const Run *runs;
} Task;

/* Narrow keys are compared as such, so that twice as many fit a vector. */
SIMD_INLINE bool comes_before(Format format, KeyOrder order, uint64_t a, uint64_t b) {
    uint64_t left = sort_encode(format, a, order), right = sort_encode(format, b, order);
    return format.key_size == 4 ? (uint32_t)left < (uint32_t)right : left < right;
}

/* Stops when both kinds are seen. With values, a tie rules out reversing, so it counts as a rise. */
SIMD_INLINE int find_steps(Format format, KeyOrder order, Items items, Range range) {
    int steps = 0;
    for (uint64_t first = range.begin; first < range.end && steps != (RISES | FALLS); first += GRAIN) {
        for (uint64_t i = first; i < size_min(first + GRAIN, range.end); i++) {
            uint64_t a = items_key(format, items, i), b = items_key(format, items, i + 1);
            bool falls = comes_before(format, order, b, a);
            steps |= (format.has_values ? !falls : comes_before(format, order, a, b)) * RISES | falls * FALLS;
        }
    }
    return steps;
}

static void steps_share(void *context, Range range, int part) {
    (void)part;
    Task *task = context;
    int steps = FOR_FORMAT(task->format, find_steps, task->order, task->input, range);
    __atomic_fetch_or(&task->steps, steps, __ATOMIC_RELAXED);
}

SIMD_INLINE void reverse(Format format, Task task, Range range) {
    for (uint64_t i = range.begin; i < range.end; i++)
        items_put(format, task.output, i, items_get(format, task.input, task.count - 1 - i));
}

static void follow_share(void *context, Range range, int part) {
    (void)part;
    const Task *task = context;
    if (task->steps == FALLS)
        FOR_FORMAT(task->format, reverse, *task, range);
    else if (range.begin < range.end)
        items_copy(task->format, items_from(task->format, task->output, range.begin),
                   items_from(task->format, task->input, range.begin), range.end - range.begin);
}

/* False if the key is new and there is no `room` left. */
SIMD_INLINE bool tally_add(Workspace *tally, uint64_t key, uint32_t times, int *room) {
    uint64_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
    while (__builtin_expect(tally->keys[slot] != key, 0)) {
        if (tally->bins[slot])
            slot = (slot + 1) % SLOTS;
        else if ((*room)-- > 0)
            tally->keys[slot] = key;
        else
            return false;
    }
    tally->bins[slot] += times;
    return true;
}

SIMD_INLINE void list_keys(Format format, const Workspace *tally, Known *known) {
    uint64_t keys[MOST_DISTINCT + 1]; /* the key 0 takes no room in its own slot */
    int count = 0;
    for (int slot = 0; slot < SLOTS; slot++)
        if (tally->bins[slot])
            keys[count++] = tally->keys[slot];
    known_set(format, known, keys, count);
}

/* False, with nothing added, if the block holds a key that is not known. */
SIMD_INLINE bool tally_known(Format format, Items block, const Known *known, Workspace *tally) {
    uint32_t matches[MOST_KNOWN] = {0};
    if (!known_count(format, known, block, matches))
        return false;
    for (int i = 0, room = 0; i < known->count; i++)
        tally_add(tally, known->keys[i], matches[i], &room);
    return true;
}

SIMD_INLINE bool tally_keys(Format format, Items items, Range range, Workspace *tally) {
    memset(tally->keys, 0, SLOTS * sizeof *tally->keys);
    memset(tally->bins, 0, SLOTS * sizeof *tally->bins);
    Known known = {0};
    int room = MOST_DISTINCT;
    for (uint64_t first = range.begin; first < range.end; first += BLOCK_KEYS) {
        uint64_t end = size_min(first + BLOCK_KEYS, range.end);
        if (end - first == BLOCK_KEYS && tally_known(format, items_from(format, items, first), &known, tally))
            continue;
        int room_before = room;
#pragma GCC unroll 4
        for (uint64_t i = first; i < end; i++)
            if (!tally_add(tally, items_key(format, items, i), 1, &room))
                return false;
        if (room < room_before || first == range.begin)
            list_keys(format, tally, &known);
    }
    return true;
}

static void tally_share(void *context, Range range, int part) {
    Task *task = context;
    if (!FOR_FORMAT(task->format, tally_keys, task->input, range, task->workspaces + part))
        __atomic_store_n(&task->overflowed, true, __ATOMIC_RELAXED);
}

/* Adds every thread's tally to the first, and lists its keys in order. False if they are too many. */
static bool list_runs(const Task *task, int threads, Run runs[MOST_DISTINCT]) {
    Workspace *all = task->workspaces;
    int room = MOST_DISTINCT, count = 0;
    for (const Workspace *other = all + 1; other < all + threads; other++)
        for (int slot = 0; slot < SLOTS; slot++)
            if (other->bins[slot] && !tally_add(all, other->keys[slot], other->bins[slot], &room))
                return false;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!all->bins[slot])
            continue;
        if (count == MOST_DISTINCT)
            return false;
        int place = count++;
        for (; place && comes_before(task->format, task->order, all->keys[slot], runs[place - 1].key);
             place--)
            runs[place] = runs[place - 1];
        runs[place] = (Run){all->keys[slot], all->bins[slot]};
    }
    for (int i = 1; i < count; i++)
        runs[i].end += runs[i - 1].end;
    return true;
}

SIMD_INLINE void write_runs(Format format, const Run *runs, Items output, Range range) {
    for (uint64_t place = range.begin; place < range.end; runs++) {
        uint64_t end = size_max(size_min(runs->end, range.end), place);
        items_fill(format, output, place, end, runs->key);
        place = end;
    }
}

static void write_share(void *context, Range range, int part) {
    (void)part;
    const Task *task = context;
    FOR_FORMAT(task->format, write_runs, task->runs, task->output, range);
}

bool SIMD(sort_shortcuts)(const Job *job, Workspace *workspaces, int threads) {
    Run runs[MOST_DISTINCT];
    Task task = {.format = format_of(job->problem),
                 .order = sort_order(job->problem->type),
                 .input = items_of(job->inputs),
                 .output = items_of(job->outputs),
                 .count = job->problem->elements,
                 .workspaces = workspaces,
                 .runs = runs};
    threads_share(threads, task.count - (task.count > 0), GRAIN, steps_share, &task);
    if (task.steps != (RISES | FALLS)) {
        threads_share(threads, task.count, GRAIN, follow_share, &task);
        return true;
    }
    if (task.format.has_values || task.count < LEAST_TALLIED)
        return false;
    threads_share(threads, task.count, GRAIN, tally_share, &task);
    if (task.overflowed || !list_runs(&task, threads, runs))
        return false;
    threads_share(threads, task.count, GRAIN, write_share, &task);
    return true;
}
