#include "src/check/reference.h"

#include "src/check/tests.h"

#include <string.h>

/* Each is from the check.txt in its folder of results/, and a test keeps the two equal. The host link's rates
 * are left out, since they belong to the server as much as to the card. */
static const struct {
    const char *model, *backend;
    double rates[TEST_COUNT];
} references[] = {
    {"NVIDIA H200",
     "cuda",
     {[TEST_READ] = 4516, [TEST_COPY] = 4288, [TEST_F32] = 66205, [TEST_F64] = 33249, [TEST_LOAD] = 650652}},
    {"NVIDIA H100 80GB HBM3",
     "cuda",
     {[TEST_READ] = 3187, [TEST_COPY] = 3050, [TEST_F32] = 66293, [TEST_F64] = 33317, [TEST_LOAD] = 651769}},
};

double reference_rate(const Row *row) {
    TestId test = test_of(row);
    for (size_t i = 0; i < COUNT_OF(references) && test != TEST_COUNT; i++)
        if (strcmp(row->device, references[i].model) == 0 && strcmp(row->backend, references[i].backend) == 0)
            return references[i].rates[test];
    return 0;
}
