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

/* The devices that share one problem under --split. */
typedef struct DeviceGroup {
    DeviceInfo whole; /* stands for all of them in a Group */
    DeviceInfo devices[MOST_GROUP_DEVICES];
    int count;
    char name[12 * MOST_GROUP_DEVICES]; /* as --split gives it */
} DeviceGroup;

/* The cases that share one problem on one device, and so its buffers. */
typedef struct Group {
    Problem problem; /* planned, not filled */
    char *unfit;     /* why none of the cases can run, or NULL */
    const DeviceInfo *device;
    Case *cases;
    size_t case_count;
    bool is_end_to_end;              /* its cases run from host memory to host memory */
    const DeviceGroup *device_group; /* or NULL */
    const Ranks *ranks;              /* that share the problem, or NULL */
    size_t number;                   /* its place in the list */
} Group;

/* Data that has just arrived from the host cannot be in a GPU's cache from an earlier run. */
static inline bool group_is_cold(const Group *group) {
    return group->device->is_gpu && !group->is_end_to_end;
}

/* The backend's name, or "split". */
const char *group_backend(const Group *group);
/* Such as cuda:0, or cuda:0+openmp. */
Label group_place(const Group *group);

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
    DeviceGroup *device_groups; /* in place of the devices */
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
