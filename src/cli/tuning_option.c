#include "src/cli/tuning_option.h"

#include "bench/user/user.h"

#include <string.h>

void tuning_option_load(const Arguments *arguments, Tuning *tuning, Error *error) {
    const char *path = arguments_value(arguments, "tuning");
    if (path && error_ok(error) && tuning_read(path, tuning, error))
        tuning_use(tuning);
}

void tuning_option_release(Tuning *tuning) {
    tuning_use(NULL);
    tuning_free(tuning);
}

void tuning_append_name(Text *text, const TuningEntry *entry) {
    text_append(text, "%s %s", entry->workload.text, entry->variant.text);
    if (entry->type != TYPE_BYTE)
        text_append(text, " %s", type_name(entry->type));
    text_append(text, "%s%s", *entry->settings.text ? " " : "", entry->settings.text);
}

typedef enum Fitness { FITNESS_OTHER_BACKEND, FITNESS_OTHER_MODEL, FITNESS_SAME_MODEL } Fitness;

static Fitness fitness_for(const Tuning *tuning, const DeviceInfo *device) {
    Fitness fitness = FITNESS_OTHER_BACKEND;
    for (const TuningEntry *entry = tuning->entries; entry < tuning->entries + tuning->count; entry++)
        if (entry->device.backend == device->backend && fitness != FITNESS_SAME_MODEL)
            fitness =
                strcmp(entry->device.name, device->name) == 0 ? FITNESS_SAME_MODEL : FITNESS_OTHER_MODEL;
    return fitness;
}

static bool refuse(const char *path, const Tuning *tuning, const DeviceInfo *device, Error *error) {
    Words seen = {0};
    Text models = {0};
    for (const TuningEntry *entry = tuning->entries; entry < tuning->entries + tuning->count; entry++) {
        Text model = {0};
        text_append(&model, "'%s' on %s", entry->device.name, backend_name(entry->device.backend));
        if (!words_contain(&seen, model.data) && seen.count < 4)
            text_append_item(&models, " and ", model.data);
        words_intern(&seen, model.data);
        text_free(&model);
    }
    error_set(error, ERROR_USAGE,
              "%s is for %s, and %s:%d is another device model, '%s'; run 'gpubench tune' on it",
              file_name(path), models.length ? models.data : "no device", backend_name(device->backend),
              device->index, device->name);
    words_free(&seen);
    text_free(&models);
    return false;
}

/* A device of a backend that the table does not mention may run beside one that it is for. */
static bool check_devices(const char *path, const Tuning *tuning, const CaseList *list, Error *error) {
    const DeviceInfo *stranger = NULL;
    bool has_match = false;
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
        for (int i = 0; i < group_device_count(group); i++) {
            const DeviceInfo *device = &group_devices(group)[i];
            Fitness fitness = fitness_for(tuning, device);
            if (fitness == FITNESS_OTHER_MODEL)
                return refuse(path, tuning, device, error);
            has_match |= fitness == FITNESS_SAME_MODEL;
            stranger = !stranger && (ON_KERNELS & 1U << device->backend) ? device : stranger;
        }
    }
    return has_match || !stranger || refuse(path, tuning, stranger, error);
}

/* Leaves `note` empty if the table decides for the case, or was not asked to. */
static void describe_gap(const Group *group, const Case *one, Text *note) {
    const Problem *problem = &group->problem;
    const Variant *variant = one->variant;
    const char *defines = variant->user ? tuning_choose_defines(problem, group->device, variant->name) : NULL;
    const TuningEntry *entry = tuning_find_given(problem, group->device, variant->name);
    TuningEntry wanted = tuning_entry_for(problem, group->device, variant);
    if (defines && strcmp(defines, variant->user->defines) != 0) {
        text_append(note, "chooses %s for ", defines);
        tuning_append_name(note, &wanted);
        text_append(note, ", which is not among the values of --define");
    } else if (variant->configs && !one->config &&
               (!entry || (entry->choice_count + entry->cost_count &&
                           entry != tuning_find(problem, group->device, variant->name)))) {
        text_append(note, "%s ", entry ? "does not cover every size of" : "has nothing for");
        tuning_append_name(note, &wanted);
        text_append(note, " on %s, so the default applies", backend_name(group->device->backend));
    }
}

bool tuning_option_check(const Arguments *arguments, const Tuning *tuning, const CaseList *list, bool speaks,
                         Error *error) {
    const char *path = arguments_value(arguments, "tuning");
    if (!path || !check_devices(path, tuning, list, error))
        return !path;
    Words told = {0};
    for (const Group *group = list->groups; speaks && group < list->groups + list->group_count; group++) {
        for (size_t i = 0; i < group->case_count && !group->device_group && !group->unfit; i++) {
            Text note = {0};
            describe_gap(group, &group->cases[i], &note);
            if (note.length && !words_contain(&told, note.data)) {
                words_add(&told, note.data);
                text_make_printable(note.data);
                fprintf(stderr, "gpubench: note: the tuning table %s\n", note.data);
            }
            text_free(&note);
        }
    }
    words_free(&told);
    return true;
}
