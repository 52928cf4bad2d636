/* One device while it is checked. */
#pragma once

#include "backends/nvml.h"
#include "src/check/tests.h"
#include "src/measure/sampler.h"

typedef struct Exam {
    DeviceInfo info;
    Machine *machine;
    Words *strings; /* keeps the rows' text */
    Row rows[TEST_COUNT];
} Exam;

const char *exam_keep(Exam *exam, const char *string);
/* Gives the test's row the status and the reason of `failure`, which may be none. Returns true for none. */
bool exam_settle(Exam *exam, TestId test, const Error *failure);
/* Lists the workload's tuned variant at one size on the device, as the only case of the only group. `type` is
 * NULL for the default. Free the list whether or not this succeeds. */
bool exam_plan(const Exam *exam, const char *workload, const char *type, const char *size, CaseList *list,
               Error *error);

/* alone.c: the tests from TEST_ANSWERS to TEST_DOWNLOAD. */
void exam_alone(Exam *exam);
/* load.c: the rest, on all the devices at once. */
void exam_under_load(Exam exams[], size_t count, double duration_ns);

/* sensors.c: fills the rows that rest on readings taken under load. There may be none. */
void exam_read_sensors(Exam *exam, const Sensors readings[], size_t count);
