/* Tells the code that reads results what the workloads know. */
#include "src/cli/commands.h"

#include "bench/workload.h"
#include "src/records/query/catalogue.h"

#include <string.h>

static bool has_backend(const Variant *variant, const Row *row) {
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if ((variant->backends & 1U << backend) && strcmp(backend_name(backend), row->backend) == 0)
            return true;
    return false;
}

static Rung rung_of(const Row *row) {
    const Workload *workload = *row->source ? NULL : workload_find(row->workload);
    for (const Variant *variant = workload ? workload->variants : NULL; variant && variant->name; variant++)
        if (strcmp(variant->name, row->variant) == 0 && has_backend(variant, row))
            return (Rung){variant->idea, variant->flags & (VARIANT_STEP_BACK | VARIANT_APART),
                          variant->flags & VARIANT_APART,
                          variant->flags & VARIANT_LIBRARY ? 0 : (int)(variant - workload->variants) + 1};
    return (Rung){""};
}

static const char *fallback_of(const Row *row, const char *key) {
    /* Only end-to-end runs that copy to a device have these two. */
    if (strcmp(key, "host-memory") == 0 && *row->pipeline && row->upload_ns >= 0)
        return "pinned";
    if (strcmp(key, "order") == 0 && strcmp(row->pipeline, "on") == 0 && row->upload_ns >= 0)
        return "depth";
    const Workload *workload = workload_find(row->workload);
    for (const Parameter *parameter = workload ? workload->parameters : NULL; parameter && parameter->name;
         parameter++)
        if (strcmp(parameter->name, key) == 0)
            return parameter->fallback                       ? parameter->fallback
                   : parameter->choices && !parameter->sweep ? parameter->choices[0]
                                                             : "";
    return "";
}

void catalogue_start(void) {
    catalogue_install((Catalogue){rung_of, fallback_of});
}
