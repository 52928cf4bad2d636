#include "bench/config.h"

#include <string.h>

int config_find(const ConfigList *list, const char *name, const Problem *problem, const DeviceInfo *device,
                Isa isa) {
    for (int index = 0; list && list->name(index).text[0]; index++)
        if (strcmp(list->name(index).text, name) == 0 && list->allows(index, problem, device, isa))
            return index;
    return CONFIG_AUTO;
}

void config_add_names(const ConfigList *list, Words *names) {
    for (int index = 0; list && list->name(index).text[0]; index++)
        words_intern(names, list->name(index).text);
}
