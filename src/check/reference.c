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
     {[TEST_READ] = 4004, [TEST_COPY] = 3812, [TEST_F32] = 66256, [TEST_F64] = 33295, [TEST_LOAD] = 648809}},
};

double reference_rate(const Row *row) {
    TestId test = test_of(row);
    for (size_t i = 0; i < COUNT_OF(references) && test != TEST_COUNT; i++)
        if (strcmp(row->device, references[i].model) == 0 && strcmp(row->backend, references[i].backend) == 0)
            return references[i].rates[test];
    return 0;
}
