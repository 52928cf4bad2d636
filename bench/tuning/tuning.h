/* Tuning tables: which configuration to run, by device, problem and size. `gpubench tune` writes them, and
 * docs/tuning.md gives the format. The built-in ones are the .json files of this folder.
 *
 * For each job, the first of these that covers its size decides:
 *
 *     the user's table, for the same model of device
 *     a built-in table, for the same model or else the same compute capability
 *     the variant's own rule; a cost model takes the first built-in table's costs, scaled to the card */
#pragma once

#include "base/file.h"
#include "bench/tuning/costs.h"
#include "bench/workload.h"

enum { TUNING_VERSION = 1 };

/* The sizes whose extents all lie between those of two. An end of rank 0 is open. */
typedef struct SizeRange {
    Shape from, to;
} SizeRange;

typedef struct Choice {
    SizeRange sizes;
    char *config; /* for a user's code, its defines */
} Choice;

typedef struct ConfigCosts {
    Label config;
    Terms costs;
} ConfigCosts;

/* For one variant, type and settings on one model of device. */
typedef struct TuningEntry {
    DeviceInfo device; /* its backend, name, capability, units and specified rates */
    Label workload, variant, settings;
    Type type;
    bool is_source;   /* the variant is a user's */
    char origin[256]; /* for people: where the numbers came from */

    Choice *choices; /* the first that covers the size and is allowed wins */
    size_t choice_count;
    const CostModel *model; /* of the costs, which decide where no choice does */
    ConfigCosts *costs;
    size_t cost_count;
    SizeRange cost_sizes;
    Words rejected; /* configurations that were wrong, or did not run */
} TuningEntry;

/* Starts zeroed. */
typedef struct Tuning {
    TuningEntry *entries;
    size_t count;
} Tuning;

/* ---- read.c. Failure is ERROR_USAGE. Free the table either way. ---- */

bool tuning_read(const char *path, Tuning *tuning, Error *error);
bool tuning_parse(const char *name, const char *text, size_t length, Tuning *tuning, Error *error);
void tuning_entry_free(TuningEntry *entry);
void tuning_free(Tuning *tuning);

/* ---- choose.c ---- */

/* Makes this the user's table for the whole process, until the next call. NULL is none. No job may be
 * preparing. */
void tuning_use(const Tuning *tuning);

/* An entry that has only what identifies it. */
TuningEntry tuning_entry_for(const Problem *problem, const DeviceInfo *device, const Variant *variant);
/* The entry of `tuning` that is identified as `like` is, or NULL. */
TuningEntry *tuning_find_same(const Tuning *tuning, const TuningEntry *like);
/* The user's entry for the problem, whatever its size; or NULL. Failing one for the problem's settings, it is
 * that for the same --op. */
const TuningEntry *tuning_find_given(const Problem *problem, const DeviceInfo *device, const char *variant);
/* The built-in entry for the problem on this very model, whatever its size; or NULL. */
const TuningEntry *tuning_find_built_in(const Problem *problem, const DeviceInfo *device,
                                        const char *variant);
/* The entry that decides for the problem, in the order above; or NULL. */
const TuningEntry *tuning_find(const Problem *problem, const DeviceInfo *device, const char *variant);

/* The candidate that a table's choices name, or CONFIG_AUTO. */
int tuning_choose(const Problem *problem, const DeviceInfo *device, const Variant *variant, Isa isa);
/* The defines that the user's table chooses for the user's own code, or NULL. */
const char *tuning_choose_defines(const Problem *problem, const DeviceInfo *device, const char *variant);

/* Whether the names of two configurations agree up to the first dash. */
bool tuning_share_family(const char *a, const char *b);
/* NULL if `entry` is, or if it has no costs for the configuration. */
const Terms *tuning_costs(const TuningEntry *entry, const char *config);
/* The costs for a device that has none of its own for the configuration. They are those of the first built-in
 * table, for it or else for one of its family, in the type of the nearest width. */
Terms tuning_borrow_costs(const Problem *problem, const DeviceInfo *device, const char *variant,
                          const char *config);
