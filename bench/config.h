/* The configurations of a tuned variant: tile shapes, pipeline stages, radices. A variant lists them once.
 * --config forces one, every row records what ran, and `verify` runs them all. */
#pragma once

#include "backends/device.h"
#include "bench/problem.h"

enum { CONFIG_AUTO = -1 };

typedef struct CostModel CostModel;

typedef struct ConfigList {
    /* The name of candidate `index`, in letters, digits and dashes; empty past the last. Two candidates may
     * share a name if no problem allows both, as when they are for different types. */
    Label (*name)(int index);
    /* Whether the candidate gives the right answer here, however slowly. The problem has no data yet. */
    bool (*allows)(int index, const Problem *problem, const DeviceInfo *device, Isa isa);

    /* The rest is optional. These two are for `tune`. */
    const CostModel *model; /* for a variant that chooses by estimates of time; see tuning/costs.h */
    /* Makes a size that was drawn at random more like those that users have. `bits` are random too. */
    void (*adjust_size)(Shape *shape, uint64_t bits);
    /* Where each size compiles its own kernels: whether a full `verify` forces every candidate here. */
    bool (*is_verified)(const Problem *problem);
} ConfigList;

/* The candidate of this name that is allowed here, or CONFIG_AUTO if there is none. */
int config_find(const ConfigList *list, const char *name, const Problem *problem, const DeviceInfo *device,
                Isa isa);
/* Adds each distinct name. `list` may be NULL. */
void config_add_names(const ConfigList *list, Words *names);
