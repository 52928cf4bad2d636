#include "src/measure/device_groups.h"

#include "base/memory.h"
#include "src/measure/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads BACKEND or BACKEND:INDEX. */
static bool read_device(const char *text, DeviceInfo *device, Error *error) {
    size_t length = strcspn(text, ":");
    const char *digits = text[length] ? text + length + 1 : "0";
    BackendId backend = 0;
    while (backend < BACKEND_COUNT &&
           (strlen(backend_name(backend)) != length || strncmp(backend_name(backend), text, length) != 0))
        backend++;
    if (backend == BACKEND_COUNT || !*digits || strlen(digits) > 4 || digits[strspn(digits, "0123456789")])
        return error_set(error, ERROR_USAGE,
                         "--split: '%s' is no device; write it like cuda:0+opencl:1+openmp", text);
    Error why = {0};
    int count = backend_count(backend, &why), index = (int)strtol(digits, NULL, 10);
    if (count == 0)
        return error_set(error, ERROR_SYSTEM, "%s is missing: %s", backend_name(backend), why.text);
    if (index >= count)
        return error_set(error, ERROR_SYSTEM, "there is no device %s; see 'gpubench devices'", text);
    *device = backend_describe(backend, index);
    return true;
}

/* A group has its devices' names, with a count for each model, and the other facts of its first GPU. */
static void describe(DeviceGroup *group) {
    Text name = {0}, models = {0};
    const DeviceInfo *leader = group->devices, *end = group->devices + group->count;
    for (const DeviceInfo *device = group->devices; device < end; device++) {
        bool is_host = (1 << device->backend) & ON_HOST;
        text_append_item(
            &name, "+",
            label_printf(is_host ? "%s" : "%s:%d", backend_name(device->backend), device->index).text);
        leader = device->is_gpu && !leader->is_gpu ? device : leader;
        int alike = 0, before = 0;
        for (const DeviceInfo *other = group->devices; other < end; other++) {
            alike += strcmp(other->name, device->name) == 0;
            before += other < device && strcmp(other->name, device->name) == 0;
        }
        if (!before) {
            text_append_item(&models, " + ", alike > 1 ? label_printf("%d x ", alike).text : "");
            text_append(&models, "%s", device->name);
        }
    }
    group->whole = *leader;
    if (group->count > 1)
        group->whole.id[0] = '\0';
    snprintf(group->whole.name, sizeof group->whole.name, "%s", text_string(&models));
    snprintf(group->name, sizeof group->name, "%s", text_string(&name));
    text_free(&name);
    text_free(&models);
}

static void add_device_group(const char *text, CaseList *list, Error *error) {
    Words names = {0};
    words_split(&names, text, '+');
    DeviceGroup *group = MEMORY_APPEND(list->device_groups, list->device_group_count);
    if (names.count > MOST_GROUP_DEVICES)
        error_set(error, ERROR_USAGE, "--split takes at most %d devices", MOST_GROUP_DEVICES);
    for (size_t i = 0; i < names.count && error_ok(error); i++)
        read_device(names.items[i], &group->devices[group->count++], error);
    words_free(&names);
    if (!error_ok(error))
        return;
    describe(group);
    for (const DeviceGroup *other = list->device_groups; other < group; other++)
        list->device_group_count -= strcmp(other->name, group->name) == 0;
}

bool device_groups_list(const Selection *selection, CaseList *list, Error *error) {
    if (selection_find(selection, "backend") || selection_find(selection, "device"))
        return error_set(error, ERROR_USAGE, "--split names its own devices; drop --backend and --device");
    if (selection->ranks)
        return error_set(error, ERROR_USAGE,
                         "each rank takes one device; drop --split, and start more ranks");
    const Words *values = &selection_find(selection, "split")->values;
    for (size_t i = 0; i < values->count && error_ok(error); i++)
        add_device_group(values->items[i], list, error);
    return error_ok(error);
}

const Variant *device_find_variant(const Problem *problem, const DeviceInfo *device, const char *name) {
    for (const Variant *variant = problem->workload->variants; variant->name; variant++)
        if ((variant->backends & 1U << device->backend) && strcmp(variant->name, name) == 0 &&
            (!variant->applies || variant->applies(problem)))
            return variant;
    return NULL;
}

bool device_group_has(const DeviceGroup *group, unsigned backends) {
    for (int i = 0; i < group->count; i++)
        if (backends & 1U << group->devices[i].backend)
            return true;
    return false;
}
