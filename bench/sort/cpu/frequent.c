#include "bench/sort/cpu/frequent.h"

#include "backends/threads.h"

enum {
    LEAST_KEYS = 1 << 13,
    FIRST_SAMPLES = 128, /* among which 3000 equally common keys repeat LEAST_REPEATS times */
    LEAST_REPEATS = 3,
    KEYS_FOR_A_SAMPLE = 16,
    MOST_SAMPLES = 4 * MOST_FREQUENT,
    GRAIN = 256,
};

static Table table_in(Workspace *workspace, int bits) {
    return (Table){{workspace->keys}, workspace->values + GRAIN, bits};
}

/* Each slot keeps the majority of the keys that fall in it, by Boyer and Moore's vote. Returns how many of
 * the samples were repeats of a kept key. Keys that were seen only once are dropped. */
SIMD_INLINE uint32_t vote(Format format, Items input, uint32_t count, uint32_t samples, Table table) {
    memset(table.keys.keys, 0, (size_t)format.key_size << table.bits);
    memset(table.counts, 0, sizeof *table.counts << table.bits);
    for (uint64_t i = 0; i < samples; i++) {
        uint64_t key = items_sample(format, input, count, samples, i);
        uint32_t slot = slot_of(format, table, key), votes = table.counts[slot];
        uint64_t holder = votes ? items_key(format, table.keys, slot) : key;
        items_put(format, table.keys, slot, (Item){holder});
        table.counts[slot] = holder == key ? votes + 1 : votes - 1;
    }
    uint32_t repeats = 0;
    for (uint32_t slot = 0; slot < 1U << table.bits; slot++) {
        uint32_t votes = table.counts[slot];
        repeats += votes - (votes > 0);
        items_put(format, table.keys, slot, (Item){votes > 1 ? items_key(format, table.keys, slot) : 0});
    }
    return repeats;
}

/* Gives the table's bits, or 0 if under a third of the keys would be in it. */
SIMD_INLINE int choose_keys(Format format, Items input, uint32_t count, Workspace *workspace) {
    if (vote(format, input, count, FIRST_SAMPLES, table_in(workspace, 9)) < LEAST_REPEATS)
        return 0;
    uint32_t samples = (uint32_t)size_min(count / KEYS_FOR_A_SAMPLE, MOST_SAMPLES);
    int bits = (int)size_min((uint64_t)bit_length(samples), MOST_FREQUENT_BITS);
    return 3 * vote(format, input, count, samples, table_in(workspace, bits)) < samples ? 0 : bits;
}

typedef struct Sifting {
    Sift *sift;
    Format format;
    Items input, pieces, gathered; /* each thread leaves its rest in `pieces`, where its range starts */
    Workspace *workspaces;
    int bits;
    uint32_t starts[THREADS_LIMIT + 1]; /* the pieces' lengths, from entry 1 on; then their places */
} Sifting;

static void sift_share(void *context, Range range, int part) {
    Sifting *sifting = context;
    Format format = sifting->format;
    Table table = table_in(sifting->workspaces + part, sifting->bits);
    table.keys = table_in(sifting->workspaces, sifting->bits).keys;
    memset(table.counts, 0, sizeof *table.counts << table.bits);
    sifting->starts[part + 1] =
        sifting->sift(format, table, items_from(format, sifting->input, range.begin), range.end - range.begin,
                      items_from(format, sifting->pieces, range.begin));
}

static void gather_share(void *context, Range range, int part) {
    const Sifting *sifting = context;
    Format format = sifting->format;
    items_copy(format, items_from(format, sifting->gathered, sifting->starts[part]),
               items_from(format, sifting->pieces, range.begin),
               sifting->starts[part + 1] - sifting->starts[part]);
}

static void list_runs(Frequent *frequent, const BucketSteps *steps, const Sifting *sifting, int threads) {
    Format format = {frequent->format.key_size};
    Table table = table_in(sifting->workspaces, sifting->bits);
    uint32_t lengths[MOST_FREQUENT] = {0};
    uint64_t storage[MOST_FREQUENT];
    Items keys = {storage};
    for (int part = 0; part < threads; part++)
        for (uint32_t slot = 0; slot < 1U << table.bits; slot++)
            lengths[slot] += table_in(sifting->workspaces + part, table.bits).counts[slot];
    frequent->count = 0;
    for (uint32_t slot = 0; slot < 1U << table.bits; slot++) {
        items_put(format, keys, frequent->count, items_get(format, table.keys, slot));
        frequent->count += lengths[slot] > 0;
    }
    steps->finish(format, frequent->order, keys, frequent->count, keys, 8 * format.key_size,
                  sifting->workspaces);
    for (uint32_t i = 0; i < frequent->count; i++) {
        frequent->runs[i].key = items_key(format, keys, i);
        frequent->runs[i].length = lengths[slot_of(format, table, frequent->runs[i].key)];
    }
}

bool frequent_set_aside(Frequent *frequent, const BucketSteps *steps, Items input, uint32_t count,
                        const Items buffers[2], Items *rest, Workspace *workspaces, int threads) {
    Format format = frequent->format;
    int bits =
        format.has_values || count < LEAST_KEYS ? 0 : FOR_KEYS(format, choose_keys, input, count, workspaces);
    if (!bits)
        return false;
    Sifting sifting = {
        SIMD_SELECT(sort_sift, frequent->isa), format, input, buffers[0], buffers[1], workspaces, bits};
    threads_share(threads, count, GRAIN, sift_share, &sifting);
    for (int part = 0; part < threads; part++)
        sifting.starts[part + 1] += sifting.starts[part];
    frequent->rest_count = sifting.starts[threads];
    if (threads > 1)
        threads_share(threads, count, GRAIN, gather_share, &sifting);
    *rest = buffers[threads > 1];
    list_runs(frequent, steps, &sifting, threads);
    return true;
}

/* ---- Merging ---- */

typedef struct Merging {
    const Frequent *frequent;
    Items rest, output;
} Merging;

/* How many of the rest come before the key, given that `known` do. It doubles its step, since runs lie close.
 */
static uint32_t count_before(const Frequent *frequent, Items rest, uint64_t key, uint64_t known) {
    Format format = frequent->format;
    uint64_t code = sort_encode(format, key, frequent->order), step = 1;
    for (bool is_growing = true; step; step = is_growing ? 2 * step : step / 2) {
        bool is_before =
            known + step <= frequent->rest_count &&
            sort_encode(format, items_key(format, rest, known + step - 1), frequent->order) < code;
        known += is_before ? step : 0;
        is_growing &= is_before;
    }
    return (uint32_t)known;
}

/* The output is a stretch of the rest and then a run, again and again. */
SIMD_INLINE void merge(Format format, const Merging *merging, Range range) {
    const Frequent *frequent = merging->frequent;
    for (uint64_t i = 0, place = 0, taken = 0; place < range.end; i++) {
        bool is_run = i < frequent->count;
        uint64_t stretch = (is_run ? frequent->runs[i].rest_before : frequent->rest_count) - taken;
        uint64_t first = size_max(place, range.begin), end = size_min(place + stretch, range.end);
        if (first < end)
            items_copy(format, items_from(format, merging->output, first),
                       items_from(format, merging->rest, taken + first - place), end - first);
        taken += stretch;
        place += stretch;
        if (!is_run)
            return;
        Item item = {frequent->runs[i].key};
        first = size_max(place, range.begin);
        place += frequent->runs[i].length;
        for (end = size_min(place, range.end); first < end; first++)
            items_put(format, merging->output, first, item);
    }
}

static void merge_share(void *context, Range range, int part) {
    (void)part;
    const Merging *merging = context;
    FOR_KEYS(merging->frequent->format, merge, merging, range);
}

void frequent_merge(Frequent *frequent, Items rest, Items output, int threads) {
    uint64_t total = frequent->rest_count;
    for (uint32_t i = 0, before = 0; i < frequent->count; i++) {
        before = frequent->runs[i].rest_before = count_before(frequent, rest, frequent->runs[i].key, before);
        total += frequent->runs[i].length;
    }
    threads_share(threads, total, GRAIN, merge_share, &(Merging){frequent, rest, output});
}
