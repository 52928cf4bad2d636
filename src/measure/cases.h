/* The case list: from what the user selected to the problems, devices and variants to run. */
#pragma once

#include "src/schedule/pipeline.h"
#include "src/schedule/ranks.h"

enum { DEFAULT_SEED = 1, CASES_LIMIT = 1000000 };

/* One value on each sweep axis: a row of the results. */
typedef struct Case {
    const Variant *variant;
    int threads; /* OpenMP only; else 0 */
    int block;   /* 0 for the variant's choice */
    Isa isa;
    bool cold;
    PipelineOptions pipeline;
    const char *config; /* as --config forces it; NULL for the variant's choice */
} Case;

/* Whether two cases, of any groups, differ at most in the state of the cache. */
bool cases_alike(const Case *a, const Case *b);

/* The devices that share one problem under --split. */
typedef struct DeviceGroup {
    DeviceInfo devices[MOST_GROUP_DEVICES];
    int count;
    char name[12 * MOST_GROUP_DEVICES]; /* as --split gives it */
} DeviceGroup;

typedef struct FixtureKind FixtureKind;

/* The cases that share one problem in one place, and so its buffers. */
typedef struct Group {
    Problem problem;          /* planned, not filled */
    char *unfit;              /* why none of the cases can run, or NULL */
    const FixtureKind *kind;  /* how they run */
    const DeviceInfo *device; /* for a device group, one that stands for all */
    Case *cases;
    size_t case_count;
    size_t number; /* its place in the list */
    /* For the kinds that have them; else NULL. */
    const DeviceGroup *device_group;
    const Ranks *ranks;
} Group;

/* The devices that this process runs the group on. */
const DeviceInfo *group_devices(const Group *group);
int group_device_count(const Group *group);
/* Whether any of them has one of these ON_ bits. */
bool group_has_backend(const Group *group, unsigned backends);
/* How many processes share its problem. */
int group_process_count(const Group *group);
/* The variant of that name for one device, or NULL if it has none for the problem. */
const Variant *variant_on_device(const Problem *problem, const DeviceInfo *device, const Variant *like);
/* Whether they have the same threads, cache state and pipeline options, so that their times compare. */
bool cases_share_conditions(const Case *a, const Case *b);

/* An option that takes a list, with the values that the user gave. */
typedef struct Selector {
    const char *name;
    Words values;
    Words offered, matched; /* filled while listing: what exists, and what made a case */
} Selector;

typedef enum Purpose { PURPOSE_RUN, PURPOSE_VERIFY, PURPOSE_VERIFY_QUICK } Purpose;

typedef struct Selection {
    Purpose purpose;
    const Workload **workloads;
    size_t workload_count;
    Selector *selectors;
    size_t selector_count;
    const char *shmoo; /* NULL for none; "" for the workload's own range */
    Words inputs;
    const char *column;
    const char *only; /* a comma list of case ids, or NULL */
    uint64_t seed;
    uint64_t max_memory; /* 0 for most of what is free */
    const Ranks *ranks;  /* or NULL */
} Selection;

/* Groups are in order of workload, device, type, settings and size. */
typedef struct CaseList {
    DeviceInfo *devices;
    size_t device_count;
    DeviceGroup *device_groups; /* under --split: what each of those stands for */
    size_t device_group_count;
    Source **sources;
    size_t source_count;
    Group *groups;
    size_t group_count, case_count;
    Words texts; /* of settings and configurations */
} CaseList;

/* Also loads the input files. Free the list whether or not this succeeds. */
bool cases_list(Selection *selection, CaseList *list, Error *error);
void cases_free(CaseList *list);
