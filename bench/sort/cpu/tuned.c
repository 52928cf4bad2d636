/* The CPU's tuned sort: a stable radix sort from the top. A bucket too large for the cache is split on the
 * highest digit in which its keys differ; the rest are finished in cache (buckets.c). All threads split a
 * large bucket together, and then each takes small ones. */
#include "bench/sort/cpu/shortcuts.h"

#include "backends/threads.h"
#include "bench/sort/cpu/frequent.h"
#include "bench/sort/cpu/quick.h"
#include "bench/sort/cpu/splitters.h"

enum {
    LEAST_SPLIT_BITS = 6,
    LEAST_SAMPLED = 1 << 11,
    LEAST_FOR_SPLITTERS = 1 << 14,
    MOST_QUICKSORTED = 1 << 19,
    UNEVEN = 16, /* times the average bin */
};

typedef struct Sorter {
    const BucketSteps *steps;
    Quicksort *quicksort;
    Format format;
    KeyOrder order;
    Items output, spare;
    Workspace *workspaces;
} Sorter;

/* Items [first, first + count) of `home`, which end in the same range of the output. */
typedef struct Bucket {
    Items home;
    uint32_t first, count;
    int bits;                   /* its keys differ only in this many low bits */
    const Splitters *splitters; /* NULL to split it by a digit */
} Bucket;

typedef struct Split {
    const Sorter *sorter;
    Workspace *workspaces; /* one for each thread at work on it */
    Items from, to;
    uint64_t sample;
    int bits;
    Digit digit;
} Split;

static void survey_share(void *context, Range range, int part) {
    const Split *split = context;
    Format format = split->sorter->format;
    split->workspaces[part].bins[0] =
        split->sorter->steps->varying_bits(format, items_from(format, split->from, range.begin),
                                           range.end - range.begin, split->sample, split->bits);
}

static void count_share(void *context, Range range, int part) {
    const Split *split = context;
    Format format = split->sorter->format;
    split->sorter->steps->count(format, items_from(format, split->from, range.begin), range.end - range.begin,
                                split->digit, &split->workspaces[part]);
}

static void scatter_share(void *context, Range range, int part) {
    const Split *split = context;
    Format format = split->sorter->format;
    split->sorter->steps->scatter(format, items_from(format, split->from, range.begin),
                                  range.end - range.begin, split->to, split->digit, &split->workspaces[part]);
}

static void copy_share(void *context, Range range, int part) {
    (void)part;
    const Split *split = context;
    Format format = split->sorter->format;
    items_copy(format, items_from(format, split->to, range.begin),
               items_from(format, split->from, range.begin), range.end - range.begin);
}

/* Wide digits overflow the cache with buffers, and narrow ones take more splits. The first split aims for
 * buckets of 2^12 items. One that needs another is likely to be uneven, so that aims lower. */
static int split_bits(const Sorter *sorter, Bucket bucket) {
    bool is_first = bucket.bits == 8 * sorter->format.key_size;
    int most = MOST_DIGIT_BITS - (is_first && bucket.count >> (MOST_DIGIT_BITS - 1) < CACHED_ITEMS * 7 / 8);
    return (int)size_min(size_max(bit_length(bucket.count - 1) - (is_first ? 12 : 9), LEAST_SPLIT_BITS),
                         most);
}

/* Moves a bucket's items into smaller buckets, whose bounds go in `starts`, and gives their number: 0 if the
 * keys are all equal, and so are in the output now. */
static uint32_t split_bucket(Split *split, Bucket bucket, int threads, uint32_t starts[]) {
    const Sorter *sorter = split->sorter;
    split->from = items_from(sorter->format, bucket.home, bucket.first);
    split->sample = items_key(sorter->format, split->from, 0);
    split->bits = bucket.bits;
    threads_share(threads, bucket.count, BUFFER_ITEMS, survey_share, split);
    int bits = 0;
    for (int part = 0; part < threads; part++)
        bits = (int)size_max(bits, split->workspaces[part].bins[0]);
    if (bits == 0) {
        split->to = items_from(sorter->format, sorter->output, bucket.first);
        if (split->to.keys != split->from.keys)
            threads_share(threads, bucket.count, BUFFER_ITEMS, copy_share, split);
        return 0;
    }

    split->digit.bits = (int)size_min(split_bits(sorter, bucket), bits);
    split->digit.shift = bits - split->digit.bits;
    split->digit = bucket.splitters ? bucket.splitters->digit : split->digit;
    threads_share(threads, bucket.count, BUFFER_ITEMS, count_share, split);
    uint32_t bins = 1U << split->digit.bits, place = starts[0] = bucket.first;
    for (uint32_t rank = 0; rank < bins; starts[++rank] = place) {
        uint32_t bin = bucket.splitters
                           ? rank
                           : bin_of_rank(sorter->format, rank, split->digit, split->sample, sorter->order);
        for (int part = 0; part < threads; part++) {
            uint32_t found = split->workspaces[part].bins[bin];
            split->workspaces[part].bins[bin] = place;
            place += found;
        }
    }
    split->to = bucket.home.keys == sorter->output.keys ? sorter->spare : sorter->output;
    threads_share(threads, bucket.count, BUFFER_ITEMS, scatter_share, split);
    return bucket.splitters ? bucket.splitters->bins : bins;
}

static Bucket inner_bucket(const Split *split, Bucket outer, const uint32_t starts[], uint32_t rank) {
    return (Bucket){split->to, starts[rank], starts[rank + 1] - starts[rank],
                    outer.splitters ? outer.splitters->bin_bits[rank] : split->digit.shift};
}

static bool is_uneven(const uint32_t starts[], uint32_t bins) {
    for (uint32_t rank = 0; rank < bins; rank++)
        if ((uint64_t)(starts[rank + 1] - starts[rank]) * bins >
            (uint64_t)UNEVEN * (starts[bins] - starts[0]))
            return true;
    return false;
}

static bool quicksort_bucket(const Sorter *sorter, Bucket bucket) {
    Format format = sorter->format;
    Items other = bucket.home.keys == sorter->output.keys ? sorter->spare : sorter->output;
    /* It takes keys of one sign. */
    return bucket.bits < 8 * format.key_size &&
           sorter->quicksort(format, sorter->order, items_from(format, bucket.home, bucket.first),
                             items_from(format, other, bucket.first), bucket.count,
                             items_from(format, sorter->output, bucket.first));
}

/* `workspaces` has one for each of the `threads`, which are the whole team or one. */
// NOLINTNEXTLINE(misc-no-recursion): each level takes a digit off the keys
static void sort_bucket(const Sorter *sorter, Bucket bucket, Workspace *workspaces, int threads) {
    Format format = sorter->format;
    if (bucket.count <= CACHED_ITEMS && !bucket.splitters) {
        sorter->steps->finish(format, sorter->order, items_from(format, bucket.home, bucket.first),
                              bucket.count, items_from(format, sorter->output, bucket.first), bucket.bits,
                              workspaces);
        return;
    }
    Split split = {sorter, workspaces};
    uint32_t starts[MOST_BINS + 1] = {0}, bins = split_bucket(&split, bucket, threads, starts), taken = 0;
    /* One thread on a larger bucket than this would keep the others waiting. */
    uint64_t most_alone =
        threads == 1 ? bucket.count : size_max(bucket.count / threads / 2, 2 * CACHED_ITEMS);
    bool prefers_quicksort = is_uneven(starts, bins);
#pragma omp parallel for num_threads(threads) schedule(static, 1) if (threads > 1)
    for (int part = 0; part < threads; part++) {
        for (uint32_t rank; (rank = __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED)) < bins;) {
            Bucket inner = inner_bucket(&split, bucket, starts, rank);
            if (inner.count <= most_alone && !(prefers_quicksort && quicksort_bucket(sorter, inner)))
                sort_bucket(sorter, inner, workspaces + part, 1);
        }
    }
    for (uint32_t rank = 0; rank < bins; rank++) {
        Bucket inner = inner_bucket(&split, bucket, starts, rank);
        if (inner.count > most_alone)
            sort_bucket(sorter, inner, workspaces, threads);
    }
}

/* While the keys fit in the cache, an uneven split costs more than the few partitions that it saves, if they
 * move 16 keys at a time. */
static bool suits_quicksort(const Sorter *sorter, Bucket all, Isa isa) {
    return isa == ISA_AVX512 && sorter->format.key_size == 4 && !sorter->format.has_values &&
           all.count <= MOST_QUICKSORTED;
}

/* The quicksort takes keys of one sign, so it sorts their unsigned codes. */
static void quicksort_all(const Sorter *sorter, Bucket all) {
    const Format narrow = {sizeof(uint32_t)};
    const uint32_t *keys = all.home.keys;
    uint32_t *codes = sorter->output.keys;
    KeyOrder order = sorter->order;
    for (uint32_t i = 0; i < all.count; i++)
        codes[i] = (uint32_t)sort_encode(narrow, keys[i], order);
    sorter->quicksort(sorter->format, (KeyOrder){0}, sorter->output, sorter->spare, all.count,
                      sorter->output);
    for (uint32_t i = 0; order.always && i < all.count; i++)
        codes[i] = (uint32_t)sort_decode(narrow, codes[i], order);
}

static void sort_all(const Sorter *sorter, Bucket all, Isa isa, int threads) {
    Format format = sorter->format;
    int bits = all.count < LEAST_SAMPLED
                   ? 0
                   : sorter->steps->varying_bits(format, all.home, all.count, items_key(format, all.home, 0),
                                                 all.bits);
    bool is_crowded = bits > MOST_DIGIT_BITS && splitters_are_needed(format, all.home, all.count, bits);
    if (is_crowded && threads == 1 && suits_quicksort(sorter, all, isa)) {
        quicksort_all(sorter, all);
        return;
    }
    Splitters splitters;
    if (is_crowded && all.count >= LEAST_FOR_SPLITTERS &&
        splitters_choose(&splitters, format, sorter->order, all.home, all.count, bits,
                         split_bits(sorter, all)))
        all.splitters = &splitters;
    sort_bucket(sorter, all, sorter->workspaces, threads);
}

/* The rest are sorted into the spare array, with the output as their spare. */
static bool sort_round_frequent_keys(const Sorter *sorter, Bucket all, Isa isa, int threads) {
    Frequent frequent;
    frequent.format = sorter->format;
    frequent.order = sorter->order;
    frequent.isa = isa;
    Bucket rest = {.bits = all.bits};
    if (!frequent_set_aside(&frequent, sorter->steps, all.home, all.count,
                            (Items[]){sorter->output, sorter->spare}, &rest.home, sorter->workspaces,
                            threads))
        return false;
    Sorter swapped = *sorter;
    swapped.output = sorter->spare;
    swapped.spare = sorter->output;
    rest.count = frequent.rest_count;
    sort_all(&swapped, rest, isa, threads);
    frequent_merge(&frequent, sorter->spare, sorter->output, threads);
    return true;
}

void sort_cpu_tuned_prepare(Job *job) {
    const Problem *problem = job->problem;
    Sorter *sorter = job_state(job, sizeof *sorter);
    *sorter = (Sorter){SIMD_SELECT(sort_bucket_steps, job->isa),
                       SIMD_SELECT(sort_quick, job->isa),
                       format_of(problem),
                       sort_order(problem->type),
                       (Items){0},
                       items_scratch(job, problem->elements)};
    int threads = problem->elements > CACHED_ITEMS ? job->threads : 1;
    sorter->workspaces = span_native(job_scratch(job, threads * sizeof(Workspace)));
}

void sort_cpu_tuned_run(Job *job) {
    Sorter *sorter = job->state;
    sorter->output = items_of(job->outputs);
    Bucket all = {items_of(job->inputs), 0, (uint32_t)job->problem->elements, 8 * sorter->format.key_size};
    int threads = all.count > CACHED_ITEMS ? job->threads : 1;
    if (!SIMD_SELECT(sort_shortcuts, job->isa)(job, sorter->workspaces, threads) &&
        !sort_round_frequent_keys(sorter, all, job->isa, threads))
        sort_all(sorter, all, job->isa, threads);
}
