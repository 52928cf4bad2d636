#include "src/check/tests.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Healthy cards reach 75 to 95% of their memory's rated speed. What the host link gives depends on the
 * switches and sockets behind it, and clocks under load on each chip's luck, so those have more room. */
const Test check_tests[] = {
    [TEST_DEVICES] = {CHECK_DEVICES, "the expected", {1, 1}, {1, 1}, HEALTH_FAIL},
    [TEST_ANSWERS] = {"answers", .if_skipped = HEALTH_FAIL},
    [TEST_MEMORY] = {"memory", .if_skipped = HEALTH_FAIL},
    [TEST_READ] = {"read", "the specified", {0.7, 0.5}, {0.9, 0.75}, HEALTH_WARN},
    [TEST_COPY] = {"copy", "the specified", {0.65, 0.45}, {0.9, 0.75}, HEALTH_WARN},
    [TEST_F32] = {"f32", "the specified", {0.7, 0.5}, {0.9, 0.75}, HEALTH_WARN},
    [TEST_F64] = {"f64", "the specified", {0.7, 0.5}, {0.9, 0.75}},
    [TEST_UPLOAD] = {"upload", "the link's", {0.35, 0.1}, {0.7, 0.4}},
    [TEST_DOWNLOAD] = {"download", "the link's", {0.35, 0.1}, {0.7, 0.4}},
    [TEST_LOAD] = {"load", "its own first", {0.5, 0.3}, {0.85, 0.65}, HEALTH_FAIL},
    [TEST_SAG] = {"sag", "its earlier", {0.85, 0.7}, .may_be_absent = true},
    [TEST_UNITS] = {"units", .if_skipped = HEALTH_FAIL, .may_be_absent = true},
    [TEST_TRANSFERS] = {"transfers", .if_skipped = HEALTH_FAIL, .may_be_absent = true},
    [TEST_CLOCK] = {"clock", "the rated", {0.8, 0.5}, {0.85, 0.65}},
    [TEST_PCIE] = {"pcie", "the link's", {0.99, 0.2}, {0.99, 0.2}},
    [TEST_NETWORK] = {"network", .of_peers = {0.7, 0.4}, .may_be_absent = true},
    [TEST_ECC] = {"ecc"},
};

TestId test_of(const Row *row) {
    TestId test = row_is_check(row) ? 0 : TEST_COUNT;
    while (test < TEST_COUNT && strcmp(check_tests[test].name, row->variant) != 0)
        test++;
    return test;
}

double test_date_seconds(const Row *row) {
    struct tm parts = {0};
    const char *end = strptime(row->date, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return end && !*end ? (double)timegm(&parts) : NAN;
}

void test_describe(Text *text, const Row *row) {
    if (test_of(row) != TEST_COUNT) {
        text_append(text, "%s", row->variant);
        return;
    }
    text_append(text, "%s %s %s %s%s%s", row->workload, row->variant, row->type, row->size,
                *row->params ? " " : "", row->params);
    if (!isnan(row->threads))
        text_append(text, " threads=%.0f", row->threads);
    if (!isnan(row->block))
        text_append(text, " block=%.0f", row->block);
    if (*row->pipeline)
        text_append(text, " pipeline=%s", row->pipeline);
}

const char *health_name(Health health) {
    static const char *const names[] = {"-", "pass", "warn", "fail"};
    return names[health];
}

Label label_duration(double seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"d", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    seconds = round(seconds);
    for (size_t i = 0; i + 1 < COUNT_OF(units); i++) {
        double whole = floor(seconds / units[i].seconds);
        double rest = floor(fmod(seconds, units[i].seconds) / units[i + 1].seconds);
        if (whole >= 1)
            return rest >= 1 ? label_printf("%.0f %s %.0f %s", whole, units[i].name, rest, units[i + 1].name)
                             : label_printf("%.0f %s", whole, units[i].name);
    }
    return label_printf("%.0f s", seconds);
}
