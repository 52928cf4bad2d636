#include "bench/sort/cpu/frequent.h"

#include "backends/threads.h"

enum {
    LEAST_KEYS = 1 << 13,
    FIRST_SAMPLES = 128, /* among which 3000 equally common keys repeat LEAST_REPEATS times */
    LEAST_REPEATS = 3,
    KEYS_FOR_A_SAMPLE = 16,
    MOST_HASHED_BITS = 12,
    MOST_SAMPLES = 4 << MOST_HASHED_BITS,
    KEYS_FOR_A_DIRECT_SLOT = 64,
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

/* Small whole numbers, such as ranks and counts, can all have a slot, with no vote or hash. The table's bits
 * are 0 if under half of the keys would be in it. */
SIMD_INLINE Table direct_table(Format format, Items input, uint32_t count, Workspace *workspace) {
    int bits = (int)size_min(bit_length(count / KEYS_FOR_A_DIRECT_SLOT), MOST_FREQUENT_BITS), small = 0;
    for (uint64_t i = 0; i < FIRST_SAMPLES; i++)
        small += items_sample(format, input, count, FIRST_SAMPLES, i) >> bits == 0;
    if (2 * small < FIRST_SAMPLES)
        return (Table){0};
    Table table = table_in(workspace, bits);
    table.is_direct = true;
    return table;
}

/* Its bits are 0 if under a third of the keys would be in it. */
SIMD_INLINE Table choose_table(Format format, Items input, uint32_t count, Workspace *workspace) {
    Table table = direct_table(format, input, count, workspace);
    if (table.bits || vote(format, input, count, FIRST_SAMPLES, table_in(workspace, 9)) < LEAST_REPEATS)
        return table;
    uint32_t samples = (uint32_t)size_min(count / KEYS_FOR_A_SAMPLE, MOST_SAMPLES);
    table = table_in(workspace, (int)size_min((uint64_t)bit_length(samples), MOST_HASHED_BITS));
    return 3 * vote(format, input, count, samples, table) < samples ? (Table){0} : table;
}

typedef struct Sifting {
    Sift *sift;
    Format format;
    Items input, pieces, gathered; /* each thread leaves its rest in `pieces`, where its range starts */
    Workspace *workspaces;
    Table table;                        /* whose counts are the first thread's */
    uint32_t starts[THREADS_LIMIT + 1]; /* the pieces' lengths, from entry 1 on; then their places */
} Sifting;

static void sift_share(void *context, Range range, int part) {
    Sifting *sifting = context;
    Format format = sifting->format;
    Table table = sifting->table;
    table.counts = table_in(sifting->workspaces + part, table.bits).counts;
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
    Table table = sifting->table;
    uint32_t lengths[MOST_FREQUENT];
    uint64_t storage[MOST_FREQUENT];
    Items keys = {storage};
    memcpy(lengths, table.counts, sizeof *lengths << table.bits);
    for (int part = 1; part < threads; part++)
        for (uint32_t slot = 0; slot < 1U << table.bits; slot++)
            lengths[slot] += table_in(sifting->workspaces + part, table.bits).counts[slot];
    frequent->count = 0;
    for (uint32_t slot = 0; slot < 1U << table.bits; slot++) {
        items_put(format, keys, frequent->count, (Item){key_in(format, table, slot)});
        frequent->count += lengths[slot] > 0;
    }
    if (!table.is_direct)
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
    if (format.has_values || count < LEAST_KEYS)
        return false;
    Table table = FOR_KEYS(format, choose_table, input, count, workspaces);
    if (!table.bits)
        return false;
    Sifting sifting = {
        SIMD_SELECT(sort_sift, frequent->isa), format, input, buffers[0], buffers[1], workspaces, table};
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
        first = size_max(place, range.begin);
        place += frequent->runs[i].length;
        items_fill(format, merging->output, first, size_min(place, range.end), frequent->runs[i].key);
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
