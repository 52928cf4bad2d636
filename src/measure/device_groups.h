/* The device groups that --split names. */
#pragma once

#include "src/measure/cases.h"

/* Fills list->device_groups. A device that is missing is ERROR_SYSTEM. */
bool device_groups_list(const Selection *selection, CaseList *list, Error *error);
/* The variant of that name for one device, or NULL if it has none for the problem. */
const Variant *device_find_variant(const Problem *problem, const DeviceInfo *device, const char *name);
bool device_group_has(const DeviceGroup *group, unsigned backends);
