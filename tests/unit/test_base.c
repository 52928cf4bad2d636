#include "backends/threads.h"
#include "base/random.h"
#include "base/size.h"
#include "base/statistics.h"
#include "tests/unit/scratch.h"

static void sizes_are_read_in_every_form(void **state) {
    (void)state;
    static const struct {
        const char *text, *decimal;
    } cases[] = {{"0", "0"},
                 {"1000003", "1000003"},
                 {"2^20", "1048576"},
                 {"2^32+1", "4294967297"},
                 {"2^10-1", "1023"},
                 {"3*2^10", "3072"},
                 {"64M", "67108864"},
                 {"1k", "1024"},
                 {"2GiB", "2147483648"},
                 {"1e6", "1000000"},
                 {"640x480", "640x480"},
                 {"1Kx2^3X7", "1024x8x7"},
                 {"2^48", "281474976710656"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Shape shape;
        assert_true(shape_parse(cases[i].text, &shape, &(Error){0}));
        assert_string_equal(label_shape(shape).text, cases[i].decimal);
    }
}

static void bad_sizes_are_refused(void **state) {
    (void)state;
    static const char *const cases[] = {"",       "-1",      "1.5",       "2^",     "x",
                                        "4x",     "1x2x3x4", "1 ",        "1Ki",    "1-2",
                                        "2^49",   "2^64",    "2^30x2^30", "0x2^60", "99999999999999999999999",
                                        "2^60-1", "1e99"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error error = {0};
        assert_false(shape_parse(cases[i], &(Shape){0}, &error));
        assert_int_equal(error.kind, ERROR_USAGE);
    }
}

static void durations_are_read_or_refused(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double seconds;
    } good[] = {{"0", 0}, {"0.5", 0.5}, {"90s", 90}, {"10m", 600}, {"1.5h", 5400}, {"1d", 86400}};
    static const char *const bad[] = {"", "s", "-1", "nan", "inf", "5ms", "1h30m", "1,5", "1 h", "25h"};
    double seconds;
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(duration_parse(good[i].text, 86400, &seconds) && seconds == good[i].seconds);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(duration_parse(bad[i], 86400, &seconds));
}

static void labels_read_back_as_their_shapes(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 2000; i++) {
        Shape shape = {(int)(1 + i % 3)}, again;
        for (int d = 0; d < shape.rank; d++)
            shape.extent[d] =
                i % 2 ? random_bits(i, (uint64_t)d) % 65536 : UINT64_C(1) << random_bits(i, (uint64_t)d) % 16;
        assert_true(shape_parse(label_shape_short(shape).text, &again, &(Error){0}));
        assert_string_equal(label_shape(again).text, label_shape(shape).text);
    }
}

static void parts_tile_their_range(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 2000; i++) {
        uint64_t count = random_bits(i, 0) >> (24 + i % 40), grain = 1 + random_bits(i, 1) % 5000, next = 0;
        int parts = (int)(1 + random_bits(i, 2) % 70);
        for (int part = 0; part < parts; part++) {
            Range range = range_part(count, grain, part, parts);
            assert_int_equal(range.begin, next);
            assert_true(range.begin <= range.end && (range.end == count || range.end % grain == 0));
            assert_true(range.end - range.begin <= count / (uint64_t)parts + 2 * grain);
            next = range.end;
        }
        assert_int_equal(next, count);
    }
}

static void quartiles_interpolate(void **state) {
    (void)state;
    Summary four = statistics_summarise((double[]){40, 10, 30, 20}, 4),
            one = statistics_summarise((double[]){7}, 1);
    assert_true(four.least == 10 && four.q1 == 17.5 && four.median == 25 && four.q3 == 32.5);
    assert_true(one.least == 7 && one.q1 == 7 && one.q3 == 7);
    assert_true(statistics_uncertainty(four, 400) * 10 == statistics_uncertainty(four, 4));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_are_read_in_every_form),  cmocka_unit_test(bad_sizes_are_refused),
        cmocka_unit_test(durations_are_read_or_refused), cmocka_unit_test(labels_read_back_as_their_shapes),
        cmocka_unit_test(parts_tile_their_range),        cmocka_unit_test(quartiles_interpolate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
