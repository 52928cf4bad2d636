/* One device while it is checked. */
#pragma once

#include "backends/nvml.h"
#include "src/check/tests.h"
#include "src/measure/sampler.h"

typedef struct DeviceTest {
    DeviceInfo info;
    Machine *machine;
    Words *strings; /* keeps the rows' text */
    const CheckPlan *plan;
    bool is_unsupported; /* by this program, so no test runs on it */
    Row rows[TEST_COUNT];
    Row *points; /* its timeline */
    size_t point_count;
    Network network;
} DeviceTest;

void check_tell(const CheckPlan *plan, const char *doing, double left_ns);
/* The same for a step on one device, before the load. */
void device_test_tell(const DeviceTest *tested, const char *step);
/* Opens it the first time. */
Device *device_test_device(const DeviceTest *tested);
const char *device_test_keep(DeviceTest *tested, const char *string);
/* Gives the test's row the status and the reason of `failure`, which may be none. Returns true for none. */
bool device_test_settle(DeviceTest *tested, TestId test, const Error *failure);
/* Lists the workload's tuned variant at one size on the device, as the only case of the only group. `type` is
 * NULL for the default. Free the list whether or not this succeeds. */
bool device_test_plan(const DeviceInfo *info, const char *workload, const char *type, const char *size,
                      CaseList *list, Error *error);

/* alone.c: the tests from TEST_ANSWERS to TEST_DOWNLOAD. */
void device_test_alone(DeviceTest *tested);
/* How much the memory test tries to cover. */
uint64_t device_test_memory_bytes(const DeviceTest *tested);
/* load.c: the rest, on all the devices at once. */
void device_test_under_load(DeviceTest tested_devices[], size_t count, const CheckPlan *plan);

typedef struct SelfTestCount {
    size_t caught, failed;
} SelfTestCount;

/* self_test.c */
void device_test_self(DeviceTest *tested, FILE *file, SelfTestCount *count);

/* sensors.c: the host link's rate that a sound card of this model may have, or 0. */
double device_test_link_rate(const DeviceTest *tested);
/* Fills the rows that rest on readings taken under load. There may be none. */
void device_test_read_sensors(DeviceTest *tested, const Sensors readings[], size_t count);
