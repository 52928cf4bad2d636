/* The node check. Measuring gives rows and judging needs nothing else, so the rows of many nodes, from files
 * or from MPI ranks, are judged as one node's are. docs/check.md has the rules. */
#pragma once

#include "backends/device.h"
#include "src/measure/rehearsal.h"
#include "src/records/reader.h"

#include <stdio.h>

/* A process's link to other hosts. */
typedef struct Network {
    double rate; /* in GB/s; 0 if it was not measured */
    Label partner;
    Error fault;
} Network;

/* Follows a check as it runs. Each call is optional, and comes from the thread that began the check. */
typedef struct CheckObserver {
    void *context;
    /* Often. `left_ns` is what remains of the load. */
    void (*tell)(void *context, const char *doing, double left_ns);
    /* A row that is known before the end, such as a point of the timeline. */
    void (*point)(void *context, const Row *row);
    /* Once if the check succeeds, even with no device. It may measure the network. */
    void (*before_load)(void *context, Network *network);
} CheckObserver;

typedef struct CheckPlan {
    const char *backend; /* NULL for every GPU, each under the first backend that drives it */
    const Words *only;   /* indices within the backend, as --device gives them; NULL for all */
    int expected;        /* how many devices the node should have; 0 if nobody said */
    double duration_ns;  /* of the load */
    uint64_t max_memory; /* per device; 0 for most of what is free */
    bool is_one_of_many; /* of several ranks, and so checks only the device at `place` in the list */
    size_t place;
    CheckObserver observer;
} CheckPlan;

/* Fails with ERROR_USAGE for a name that is no backend's. */
bool check_find_backend(const char *name, BackendId *backend, Error *error);

/* Appends the row that stands for this node's check until it ends. It starts no driver. */
void check_add_unfinished(Results *results);

/* The devices that the plan would check here. Free `*devices`. */
bool check_list_devices(const CheckPlan *plan, DeviceInfo **devices, size_t *count, Error *error);

/* Appends a row for the node, then one for each test of each device, then the timelines. A faulty or missing
 * device is a row too, so this fails only for a plan that makes no sense or names an index that is not there.
 */
bool check_measure(const CheckPlan *plan, Results *results, Error *error);

/* Injects faults on each of the plan's devices, and prints what became of them. One that is missed is
 * ERROR_WRONG. */
bool check_self_test(const CheckPlan *plan, FILE *file, Error *error);

/* Adds the CUDA kernels that only the check uses. */
void check_rehearse(Rehearsal *rehearsal, const DeviceInfo *card);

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
    size_t host_count;
    Health of_host_count; /* against Criteria.expected_nodes */
    Label host_count_reason;
} Judgement;

typedef struct Criteria {
    const Results *baseline; /* or NULL */
    int expected;            /* if not 0, it replaces what each node was told to expect */
    int expected_nodes;      /* or 0 */
    double max_age_s;        /* of a check, from its start; or 0 */
} Criteria;

/* Compares each row with its specification, with the other devices of its model, and with the baseline. Rows
 * from `run` are judged too, by the last two. No finding is better than the verdict that its row has.
 * A timeline's rows get no finding. */
Judgement check_judge(const Row rows[], size_t count, Criteria criteria);
/* Appends the judged rows, each with its verdict and the reason for it. */
void judgement_record(const Judgement *judgement, Results *results);
void judgement_free(Judgement *judgement);

/* HEALTH_PASS at best. */
Health judgement_verdict(const Judgement *judgement);
/* The end of the subjects that have the host of `first`. */
const Subject *judgement_end_of_host(const Judgement *judgement, const Subject *first);
Health subjects_verdict(const Subject *first, const Subject *end);

/* As a table: every finding for a single node; for several, those that did not pass. */
void judgement_print(const Judgement *judgement, FILE *file);
/* The verdict and its first causes, short enough for a scheduler's reason to drain a node. */
void judgement_print_line(const Judgement *judgement, FILE *file);
void judgement_print_json(const Judgement *judgement, FILE *file);
void judgement_print_prometheus(const Judgement *judgement, FILE *file);
/* Sets ERROR_SYSTEM if no test ran on any device. */
bool judgement_require_test(const Judgement *judgement, Error *error);
/* Sets ERROR_WRONG for a failure, or with `strict` a warning. */
void judgement_conclude(const Judgement *judgement, bool strict, Error *error);

const char *health_name(Health health);
/* 45 s, 4 min 10 s, 2 h 5 min, 3 d 4 h */
Label label_duration(double seconds);
