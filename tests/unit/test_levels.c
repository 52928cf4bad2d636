/* The levels of memory, from made-up curves. */
#include "base/text.h"
#include "src/records/levels.h"
#include "tests/unit/scratch.h"

#include <math.h>
#include <string.h>

enum { K = 1 << 10, M = 1 << 20, MOST_POINTS = 64 };

typedef struct Point {
    double bytes, nanoseconds;
} Point;

typedef struct Sweep {
    Row rows[MOST_POINTS];
    const Row *all[MOST_POINTS];
    size_t count;
} Sweep;

static Row *add_row(Sweep *sweep, const char *backend, Point point, const char *flags) {
    Row *row = &sweep->rows[sweep->count];
    sweep->all[sweep->count++] = row;
    *row = row_empty();
    row->backend = backend;
    row->device_kind = strcmp(backend, "cuda") == 0 ? "gpu" : "cpu";
    row->elements = point.bytes;
    row->min_ns = row->median_ns = point.nanoseconds;
    row->flags = flags;
    return row;
}

/* In reverse, since a file may have any order. */
static Levels find(Sweep *sweep, const char *backend, const Point points[], size_t count, double cache) {
    while (count-- > 0)
        add_row(sweep, backend, points[count],
                points[count].bytes >= 2 * cache ? "latency past-caches" : "latency");
    return levels_find(sweep->all, sweep->count, sweep->all[0]);
}

static void assert_levels(const Levels *levels, const char *expected) {
    Text found = {0};
    for (const Level *level = levels->items; level < levels->items + levels->count; level++)
        text_append(&found, "%s=%.0fK ", level->name.text, isnan(level->bytes) ? 0 : level->bytes / K);
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
}

/* It has a spike at 128K, a slope where L2 ends, and a second step in memory from address translation. */
static const Point CPU[] = {
    {8 * K, 1.7},  {16 * K, 1.7},  {32 * K, 2.1},  {48 * K, 4.4},  {64 * K, 4.4},
    {128 * K, 13}, {256 * K, 4.9}, {384 * K, 6.3}, {512 * K, 8.8}, {768 * K, 12.2},
    {1 * M, 15},   {2 * M, 17},    {4 * M, 18},    {8 * M, 19},    {16 * M, 24},
    {32 * M, 70},  {64 * M, 100},  {128 * M, 110}, {256 * M, 220}, {512 * M, 240},
};

static void a_cpu_has_three_caches_and_memory(void **state) {
    (void)state;
    Levels levels = find(&(Sweep){0}, "cpu", CPU, COUNT_OF(CPU), 32 * M);
    assert_levels(&levels, "L1=32K L2=512K L3=16384K memory=0K ");
}

static void a_disturbed_median_does_not_stand_for_a_level(void **state) {
    (void)state;
    Sweep sweep = {0};
    Levels levels = find(&sweep, "cpu", CPU, COUNT_OF(CPU), 32 * M);
    sweep.rows[levels.items[2].latency - sweep.rows].median_ns = 130;
    assert_in_range(levels_find(sweep.all, sweep.count, sweep.all[0]).items[2].latency->median_ns, 15, 19);
}

static void a_short_sweep_names_nothing_that_it_did_not_reach(void **state) {
    (void)state;
    Levels levels = find(&(Sweep){0}, "cpu", CPU, 14, 32 * M);
    assert_levels(&levels, "L1=32K L2=512K past L2=0K ");
    assert_int_equal(find(&(Sweep){0}, "cpu", CPU + 3, COUNT_OF(CPU) - 3, 32 * M).count, 0);
    const Point sparse[] = {{16 * K, 1}, {256 * K, 4}, {4 * M, 16}, {256 * M, 100}};
    assert_int_equal(find(&(Sweep){0}, "cpu", sparse, COUNT_OF(sparse), 32 * M).count, 0);
}

static void a_gpu_has_close_levels(void **state) {
    (void)state;
    const Point points[] = {{16 * K, 20},   {32 * K, 20},   {64 * K, 20},  {128 * K, 21}, {192 * K, 23},
                            {256 * K, 130}, {512 * K, 145}, {1 * M, 145},  {2 * M, 145},  {4 * M, 145},
                            {8 * M, 145},   {16 * M, 145},  {24 * M, 150}, {32 * M, 250}, {48 * M, 265},
                            {64 * M, 325},  {128 * M, 338}, {256 * M, 340}};
    Levels levels = find(&(Sweep){0}, "cuda", points, COUNT_OF(points), 60 * M);
    assert_levels(&levels, "L1=192K L2=24576K far L2=49152K memory=0K ");
}

/* As on an H200, where L1 still serves some loads at twice its size. */
static void a_slow_approach_does_not_stand_for_a_level(void **state) {
    (void)state;
    const Point points[] = {{16 * K, 21},   {32 * K, 21},   {64 * K, 21},   {128 * K, 21},  {192 * K, 21},
                            {256 * K, 99},  {384 * K, 126}, {512 * K, 134}, {768 * K, 139}, {1 * M, 143},
                            {2 * M, 143},   {4 * M, 143},   {8 * M, 143},   {16 * M, 143},  {24 * M, 143},
                            {32 * M, 194},  {40 * M, 262},  {48 * M, 267},  {64 * M, 306},  {96 * M, 347},
                            {128 * M, 347}, {256 * M, 347}};
    Sweep sweep = {0};
    Levels levels = find(&sweep, "cuda", points, COUNT_OF(points), 60 * M);
    assert_levels(&levels, "L1=192K L2=32768K far L2=49152K memory=0K ");
    assert_int_equal(levels.items[1].latency->median_ns, 143);
}

static void each_thread_has_its_own_near_caches(void **state) {
    (void)state;
    Sweep sweep = {0};
    find(&sweep, "openmp", CPU, COUNT_OF(CPU), 32 * M);
    for (int power = 14; power <= 29; power++)
        add_row(&sweep, "openmp", (Point){1 << power, 1}, "bandwidth");
    for (size_t i = 0; i < sweep.count; i++)
        sweep.rows[i].threads = 4;
    add_row(&sweep, "openmp", (Point){512 * K, 1}, "latency")->threads = 1;
    Levels levels = levels_find(sweep.all, sweep.count, sweep.all[0]);
    const double expected[] = {64 * K, 1 * M, 8 * M, 512 * M};
    assert_int_equal(levels.count, COUNT_OF(expected));
    for (int i = 0; i < levels.count; i++)
        assert_int_equal(levels.items[i].bandwidth->elements, expected[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cpu_has_three_caches_and_memory),
        cmocka_unit_test(a_disturbed_median_does_not_stand_for_a_level),
        cmocka_unit_test(a_short_sweep_names_nothing_that_it_did_not_reach),
        cmocka_unit_test(a_gpu_has_close_levels),
        cmocka_unit_test(a_slow_approach_does_not_stand_for_a_level),
        cmocka_unit_test(each_thread_has_its_own_near_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
