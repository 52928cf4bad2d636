/* The node check. Measuring gives rows and judging needs nothing else, so the rows of many nodes, from files
 * or from MPI ranks, are judged as one node's are. docs/check.md has the rules. */
#pragma once

#include "backends/device.h"
#include "src/records/reader.h"

#include <stdio.h>

typedef struct CheckPlan {
    const char *backend; /* NULL for every GPU, each under the first backend that drives it */
    const Words *only;   /* indices within the backend, as --device gives them; NULL for all */
    int expected;        /* how many devices the node should have; 0 if nobody said */
    double duration_ns;  /* of the load */
    uint64_t max_memory; /* per device; 0 for most of what is free */
    bool is_one_of_many; /* of several ranks, and so checks only the device at `place` in the list */
    size_t place;
    void (*before_load)(void); /* optional; called once if the check succeeds, even with no device */
} CheckPlan;

/* Fails with ERROR_USAGE for a name that is no backend's. */
bool check_find_backend(const char *name, BackendId *backend, Error *error);

/* Appends the row that stands for this node's check until it ends. It starts no driver. */
void check_add_unfinished(Results *results);

/* The devices that the plan's backend has here. Free `*devices`. */
bool check_list_devices(const CheckPlan *plan, DeviceInfo **devices, size_t *count, Error *error);

/* Appends a row for the node, then one for each test of each device. A faulty or missing device is a row too,
 * so this fails only for a plan that makes no sense or names an index that is not there. */
bool check_measure(const CheckPlan *plan, Results *results, Error *error);

/* From best to worst. */
typedef enum Health { HEALTH_UNJUDGED, HEALTH_PASS, HEALTH_WARN, HEALTH_FAIL } Health;

typedef struct Finding {
    const Row *row;
    Health health;
    char *reason;    /* all that was found */
    char *complaint; /* the row's own reason, and the part of that which warns or fails */
} Finding;

/* One device in one check, or the node itself, with its findings in the order of the rows. */
typedef struct Subject {
    Finding *findings;
    size_t count;
    Health health;
    bool is_node;
    Text gap; /* the evidence that it lacks, which fails it; or empty */
} Subject;

/* Borrows the rows. Subjects are in order of host, date and device. */
typedef struct Judgement {
    Finding *findings;
    Subject *subjects;
    size_t finding_count, subject_count;
} Judgement;

typedef struct Criteria {
    const Results *baseline; /* or NULL */
    int expected;            /* if not 0, it replaces what each node was told to expect */
} Criteria;

/* Compares each row with its specification, with the other devices of its model, and with the baseline. Rows
 * from `run` are judged too, by the last two. No finding is better than the verdict that its row has.
 * A timeline's rows get no finding. */
Judgement check_judge(const Row rows[], size_t count, Criteria criteria);
/* Appends the judged rows, each with its verdict and the reason for it. */
void judgement_record(const Judgement *judgement, Results *results);
void judgement_free(Judgement *judgement);

/* Every finding for a single node; for several, those that did not pass. */
void judgement_print(const Judgement *judgement, FILE *file);
/* Sets ERROR_SYSTEM if no test ran on any device. */
bool judgement_require_test(const Judgement *judgement, Error *error);
/* Sets ERROR_WRONG for a failure, or with `strict` a warning. */
void judgement_conclude(const Judgement *judgement, bool strict, Error *error);

const char *health_name(Health health);
