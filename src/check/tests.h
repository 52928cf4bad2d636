/* The tests that the node check gives a row each, and how far their rates may fall. */
#pragma once

#include "src/check/check.h"

typedef enum TestId {
    TEST_DEVICES,
    TEST_ANSWERS,
    TEST_MEMORY,
    TEST_READ,
    TEST_COPY,
    TEST_F32,
    TEST_F64,
    TEST_UPLOAD,
    TEST_DOWNLOAD,
    TEST_LOAD,
    TEST_CLOCK,
    TEST_PCIE,
    TEST_ECC,
    TEST_COUNT
} TestId;

/* The shares of a reference under which a rate is a warning, and a failure. Zeroes mean no comparison. */
typedef struct Margins {
    double warn, fail;
} Margins;

typedef struct Test {
    const char *name;
    const char *ceiling; /* what its row's ceiling is */
    Margins of_ceiling, of_peers;
    Health if_skipped; /* where no peer ran it either; unjudged for a test that some devices cannot take */
} Test;

extern const Test check_tests[TEST_COUNT];

static inline bool test_has_rate(const Test *test) {
    return test->of_peers.warn > 0;
}

/* TEST_COUNT for a row that is not the node check's. */
TestId test_of(const Row *row);
/* The test's name, or for another row its case. */
void test_describe(Text *text, const Row *row);
