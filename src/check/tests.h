/* The tests that the node check gives a row each, and how far their rates may fall. */
#pragma once

#include "src/check/check.h"

/* Codes in the `flags` column. */
#define FLAG_UNSUPPORTED                                                                                     \
    "unsupported" /* a test that was skipped because the card is too old for this program */
#define FLAG_INTEGRATED "integrated" /* a node whose only GPUs are part of its CPU */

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
    TEST_SAG,
    TEST_UNITS,
    TEST_TRANSFERS,
    TEST_CLOCK,
    TEST_PCIE,
    TEST_NETWORK,
    TEST_ECC, /* the last, and never absent, so a file that is cut short lacks it */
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
    Health if_skipped;  /* where no peer ran it either; unjudged for a test that some devices cannot take */
    bool may_be_absent; /* from older files, or from a check of one host */
} Test;

extern const Test check_tests[TEST_COUNT];

static inline bool test_has_rate(const Test *test) {
    return test->of_peers.warn > 0 || test->of_ceiling.warn > 0;
}

static inline const Row *subject_row(const Subject *subject) {
    return subject->findings[0].row;
}

/* TEST_COUNT for a row that is not the node check's. */
TestId test_of(const Row *row);
/* The row's date in seconds since 1970, or NAN. */
double test_date_seconds(const Row *row);
/* The test's name, or for another row its case. */
void test_describe(Text *text, const Row *row);
