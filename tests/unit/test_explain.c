/* The figures and sentences of `explain`, from made-up counters. */
#include "backends/occupancy.h"
#include "src/explain/metrics.h"
#include "src/explain/sentence.h"
#include "tests/unit/scratch.h"

#include <math.h>
#include <string.h>

typedef struct Made {
    Row row;
    Rung rung;
} Made;

/* `counters` is as in the results file. */
static const Rung *make(Made *made, const char *name, double nanoseconds, const char *counters) {
    made->row = row_empty();
    made->row.variant = name;
    made->row.median_ns = nanoseconds;
    made->row.q1_ns = 0.99 * nanoseconds;
    made->row.q3_ns = 1.01 * nanoseconds;
    made->row.samples = 50;
    made->rung = (Rung){&made->row, figures_decode(counters)};
    return &made->rung;
}

#define RUNG(...) make(&(Made){.rung.row = NULL}, __VA_ARGS__)

static void assert_says(const Rung *rung, const Rung *below, const Rung *const ladder[], size_t count,
                        const char *expected) {
    Text text = {0};
    sentence_write(&text, rung, below, ladder, count);
    assert_string_equal(text.data, expected);
    text_free(&text);
}

static void a_step_names_what_changed_most(void **state) {
    (void)state;
    const Rung *k0 =
        RUNG("k0", 300, "instructions=261504 bank_conflicts=0 conflict_share=0 active_threads=31.8");
    const Rung *k1 =
        RUNG("k1", 200, "instructions=146816 bank_conflicts=13440 conflict_share=0.3 active_threads=31.7");
    const Rung *k2 =
        RUNG("k2", 160, "instructions=114048 bank_conflicts=0 conflict_share=0 issue_busy=0.7 l1_busy=0.4");
    assert_says(k1, k0, NULL, 0,
                "1.50x as fast as k0: instructions fell from 262k to 147k, although bank conflicts rose from "
                "0 to 13.4k. "
                "Limited by bank conflicts: 13.4k of them take 30% of the cycles.");
    assert_says(
        k2, k1, NULL, 0,
        "1.25x as fast as k1: bank conflicts fell from 13.4k to 0 and instructions fell from 147k to 114k. "
        "Limited by instruction issue: its 114k instructions fill 70% of the slots.");
    assert_says(RUNG("slow", 400, "instructions=300000"), k1, NULL, 0,
                "0.50x as fast as k1: instructions rose from 147k to 300k. No one limit stands out.");
    assert_says(
        RUNG("few", 100, "threads=512"), RUNG("many", 200, "threads=1024"), NULL, 0,
        "2.00x as fast as many, while threads launched fell from 1024 to 512. Its limit needs counters.");
    assert_says(RUNG("same", 200, "instructions=100000 of_memory=0.9"), k1, NULL, 0,
                "As fast as k1, although instructions fell from 147k to 100k. "
                "Limited by memory bandwidth: it runs at 90% of that ceiling.");
}

static void wide_loads_and_stray_conflicts_explain_nothing(void **state) {
    (void)state;
    const Rung *narrow = RUNG(
        "narrow", 200,
        "instructions=1000 sectors_per_request=4 sectors_per_line=4 bank_conflicts=90 conflict_share=0.001");
    const Rung *wide =
        RUNG("wide", 100,
             "instructions=1000 sectors_per_request=16 sectors_per_line=4 sector_rate=1 local_share=0 "
             "bank_conflicts=2 conflict_share=0");
    assert_says(wide, narrow, NULL, 0, "2.00x as fast as narrow. No one limit stands out.");
    assert_says(
        RUNG("rare", 100,
             "instructions=9 sectors_per_request=8 sectors_per_line=1 sector_rate=0.04 local_share=0.5"),
        NULL, NULL, 0, "No one limit stands out.");
}

/* An H200's counts for a vector sum of 2^24 elements. */
static void small_blocks_are_limited_by_their_number(void **state) {
    (void)state;
    assert_says(
        RUNG("plain", 319, "blocks=524288 block=32 cores=132 active_cycles=81700000 load_wait=0.75"), NULL,
        NULL, 0,
        "Limited by too many blocks: the device cannot start 524k of them any faster, with 32 threads each.");
    assert_says(RUNG("plain", 60, "blocks=65536 block=256 cores=132 active_cycles=14500000 load_wait=0.75"),
                NULL, NULL, 0, "Limited by memory latency: warps spend 75% of their time waiting for loads.");
}

#define COALESCED "sectors_per_request=4 sectors_per_line=4 sector_rate=0.5 "
#define SCATTERED "sectors_per_request=16.5 sectors_per_line=1 sector_rate=0.9 local_share=0"

static void a_spoiled_kernel_gets_its_cause_and_a_rung(void **state) {
    (void)state;
    const Rung *const ladder[] = {
        RUNG("naive", 900, SCATTERED),
        RUNG("uncounted", 500, ""),
        RUNG("coalesced", 400, COALESCED "local_share=0 conflict_share=0 bank_conflicts=0"),
        RUNG("tuned", 50, COALESCED "local_share=0 conflict_share=0 bank_conflicts=7"),
    };
    assert_says(
        RUNG("mine", 1000, SCATTERED), NULL, ladder, 4,
        "Limited by uncoalesced accesses: a warp's request takes 16.5 sectors, where consecutive words take "
        "4. "
        "The rung 'coalesced' removes that limit: it has 4.00 sectors a request, and is 2.50x as fast.");
    assert_says(
        RUNG("mine", 200, COALESCED "local_share=0 bank_conflicts=5000000 conflict_share=0.8 l1_busy=0.9"),
        NULL, ladder, 4,
        "Limited by bank conflicts: 5.00M of them take 80% of the cycles. "
        "The rung 'tuned' removes that limit: it has 7 bank conflicts, and is 4.00x as fast.");
    assert_says(
        RUNG("mine", 40, COALESCED "local_share=0.75 local_bytes=512 load_wait=0.9"), NULL, ladder, 4,
        "Limited by register spills: 75% of its loads and stores go to local memory, 512 B a thread.");
    assert_says(RUNG("mine", 99, "local_bytes=512"), NULL, NULL, 0,
                "Limited by register spills, it seems: each thread has 512 B of local memory.");
    assert_says(RUNG("mine", 99, "of_memory=0.02 of_arithmetic=0.3"), NULL, ladder, 4,
                "It runs at 30% of the arithmetic ceiling. Its limit needs counters.");
}

static void a_gpus_counts_become_figures(void **state) {
    (void)state;
    static const struct {
        const char *part;
        double value;
    } counts[] = {{"smsp__inst_executed", 1000},
                  {"thread_inst", 24000},
                  {"conflicts", 150},
                  {"t_requests", 10},
                  {"t_sectors_pipe_lsu_mem_global", 80},
                  {"set_accesses", 40},
                  {"mem_local", 20},
                  {"hit_rate", 25},
                  {"dram__", 4096},
                  {"sm__cycles_active", 1000}};
    double values[GPU_METRIC_COUNT];
    for (size_t i = 0; i < GPU_METRIC_COUNT; i++) {
        values[i] = NAN;
        for (size_t j = 0; j < COUNT_OF(counts); j++)
            values[i] = strstr(gpu_metrics[i], counts[j].part) ? counts[j].value : values[i];
    }
    Figures figures = figures_unknown();
    figures.occupancy_limit = label_printf("shared memory");
    metrics_from_gpu(&figures, values, 2, 1024);
    Text text = {0};
    figures_encode(&text, &figures);
    assert_string_equal(
        text.data, "instructions=500 active_threads=24 bank_conflicts=150 requests=10 sectors_per_request=8 "
                   "sectors_per_line=2 l1_hits=0.25 l2_hits=0.25 memory_bytes=4096 traffic=4 "
                   "active_cycles=500 conflict_share=0.3 "
                   "sector_rate=0.2 local_share=0.2 occupancy_limit=shared%20memory");
    assert_string_equal(figures_decode(text.data).occupancy_limit.text, "shared memory");
    text_free(&text);
}

static void a_cpus_counts_become_sentences(void **state) {
    (void)state;
    const double naive[PERF_EVENT_COUNT] = {2e6, 2e6, 4e6, 10, 1e6, 5e5, 0};
    const double branchy[PERF_EVENT_COUNT] = {1e6, 2e6, 2e6, 1e5, 1e6, 2e3, 0};
    Made a, b;
    make(&a, "naive", 2e6, "cores=1");
    make(&b, "branchy", 1e6, "cores=1");
    metrics_from_cpu(&a.rung.figures, naive, 1, 1e6, 2e6);
    metrics_from_cpu(&b.rung.figures, branchy, 1, 1e6, 1e6);
    assert_says(&a.rung, NULL, NULL, 0,
                "Limited by cache misses: only 50% of loads hit L1, and 0.50 instructions finish a cycle.");
    assert_says(&b.rung, &a.rung, NULL, 0,
                "2.00x as fast as naive: L1 misses fell from 500k to 2000, although mispredicted branches "
                "rose from 10 to 100k. "
                "Limited by mispredicted branches: 100k of them take about 75% of the cycles.");
}

static void occupancy_has_four_limits(void **state) {
    (void)state;
    const Multiprocessor hopper = {2048, 32, 65536, 228 << 10, 1024};
    static const struct {
        uint64_t blocks, threads, shared;
        int registers, warps;
        const char *limit;
    } cases[] = {{9999, 256, 0, 32, 64, ""},          {9999, 256, 0, 33, 48, "registers"},
                 {9999, 128, 0, 255, 8, "registers"}, {9999, 256, 57 << 10, 32, 24, "shared memory"},
                 {9999, 32, 0, 16, 32, "block size"}, {9999, 768, 0, 16, 48, "block size"},
                 {264, 256, 0, 32, 16, "grid size"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Launched launch = {.blocks = cases[i].blocks, cases[i].threads, cases[i].shared};
        Occupancy found = occupancy_find(&launch, (KernelNeeds){cases[i].registers}, hopper, 132);
        assert_int_equal(64 * found.share, cases[i].warps);
        assert_string_equal(found.limit ? found.limit : "", cases[i].limit);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_names_what_changed_most),
        cmocka_unit_test(wide_loads_and_stray_conflicts_explain_nothing),
        cmocka_unit_test(small_blocks_are_limited_by_their_number),
        cmocka_unit_test(a_spoiled_kernel_gets_its_cause_and_a_rung),
        cmocka_unit_test(a_gpus_counts_become_figures),
        cmocka_unit_test(a_cpus_counts_become_sentences),
        cmocka_unit_test(occupancy_has_four_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
