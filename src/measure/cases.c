/* The product of the selection's lists: workload, device, type, settings, size, then variants. */
#include "src/measure/cases.h"

#include "base/memory.h"
#include "base/random.h"
#include "bench/user/user.h"
#include "src/measure/axes.h"
#include "src/measure/failing_sizes.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/pipeline_options.h"
#include "src/measure/rows.h"
#include "src/measure/selection.h"
#include "src/measure/settings.h"

#include <stdlib.h>
#include <string.h>

/* The state of the nested loops. */
typedef struct Lister {
    Selection *selection;
    CaseList *list;
    Error *error;
    const FixtureKind *kind;
    const DeviceInfo *device;
    const DeviceGroup *device_group;
    Problem problem;
    bool first_type, first_settings;
} Lister;

bool cases_alike(const Case *a, const Case *b) {
    return a->variant == b->variant && a->threads == b->threads && a->block == b->block && a->isa == b->isa &&
           a->config == b->config && pipeline_options_equal(a->pipeline, b->pipeline);
}

const DeviceInfo *group_devices(const Group *group) {
    return group->device_group ? group->device_group->devices : group->device;
}

int group_device_count(const Group *group) {
    return group->device_group ? group->device_group->count : 1;
}

bool group_has_backend(const Group *group, unsigned backends) {
    for (int i = 0; i < group_device_count(group); i++)
        if (backends & 1U << group_devices(group)[i].backend)
            return true;
    return false;
}

int group_process_count(const Group *group) {
    return group->ranks ? group->ranks->count : 1;
}

static bool is_namesake(const Variant *a, const Variant *b) {
    return strcmp(a->name, b->name) == 0 &&
           (!a->user || !b->user || strcmp(a->user->defines, b->user->defines) == 0);
}

const Variant *variant_on_device(const Problem *problem, const DeviceInfo *device, const Variant *like) {
    for (const Variant *variant = problem->workload->variants; variant->name; variant++)
        if ((variant->backends & 1U << device->backend) && is_namesake(variant, like) &&
            variant_applies(variant, problem))
            return variant;
    return NULL;
}

bool cases_share_conditions(const Case *a, const Case *b) {
    return a->threads == b->threads && a->cold == b->cold && pipeline_options_equal(a->pipeline, b->pipeline);
}

static bool already_listed(const CaseList *list, const Group *group) {
    for (size_t i = list->group_count; i-- > 0;) {
        const Group *other = &list->groups[i];
        if (other->device != group->device || !problems_alike(&other->problem, &group->problem))
            break;
        if (problems_equal(&other->problem, &group->problem))
            return true;
    }
    return false;
}

static void note_matches(const Lister *lister) {
    const Problem *problem = &lister->problem;
    selector_match(selection_find(lister->selection, "type"), type_name(problem->type));
    for (int i = 0; problem->workload->parameters[i].name; i++) {
        const Parameter *parameter = &problem->workload->parameters[i];
        if (parameter->names_peer && !problem->settings[i].given)
            continue;
        Text value = {0};
        settings_append(&value, parameter, problem->settings[i]);
        selector_match(selection_find(lister->selection, parameter->name), text_string(&value));
        text_free(&value);
    }
}

/* Returns false, with the cases freed, if none is left. */
static bool keep_only(Group *group, const char *ids) {
    size_t kept = 0;
    for (size_t i = 0; i < group->case_count; i++)
        if (strstr(ids, rows_id(group, &group->cases[i]).text))
            group->cases[kept++] = group->cases[i];
    group->case_count = kept;
    if (!kept)
        free(group->cases);
    return kept;
}

static void add_group(Lister *lister, Shape shape, Breadth breadth) {
    CaseList *list = lister->list;
    Group group = {.problem = lister->problem,
                   .kind = lister->kind,
                   .device = lister->device,
                   .number = list->group_count,
                   .device_group = lister->device_group,
                   .ranks = lister->selection->ranks};
    Error unfit = {0};
    group.problem.shape = shape;
    if (!group.problem.workload->plan(&group.problem, &unfit) && unfit.kind != ERROR_LIMIT)
        error_set(lister->error, unfit.kind, "%s", unfit.text);
    if (!error_ok(lister->error) || already_listed(list, &group))
        return;
    group.unfit = error_ok(&unfit) ? NULL : unfit.text;
    axes_add_cases(&group, lister->selection, breadth, &list->texts);
    if (!group.case_count)
        return;
    note_matches(lister);
    if (lister->selection->only && !keep_only(&group, lister->selection->only))
        return;
    group.unfit = group.unfit ? memory_copy_string(group.unfit) : NULL;
    *MEMORY_APPEND(list->groups, list->group_count) = group;
    list->case_count += group.case_count;
    if (list->case_count > CASES_LIMIT)
        error_set(lister->error, ERROR_USAGE, "that is more than %d cases; select fewer", CASES_LIMIT);
}

/* A sweep over the user's input takes its prefixes, and ends with all of it unless the range says otherwise.
 */
static void keep_prefixes(const Lister *lister, Shapes *shapes) {
    Shape whole = lister->problem.source->shape;
    bool reaches_end = !*lister->selection->shmoo;
    size_t kept = 0;
    for (size_t i = 0; i < shapes->count; i++) {
        if (shapes->items[i].extent[0] < whole.extent[0])
            kept++;
        else
            reaches_end = true;
    }
    shapes->count = kept;
    if (reaches_end)
        *MEMORY_APPEND(shapes->items, shapes->count) = whole;
    if (whole.rank != 1)
        error_set(lister->error, ERROR_USAGE, "--shmoo sweeps only one-dimensional input, and this is %s",
                  label_shape(whole).text);
}

static bool has_gpu_sizes(const Lister *lister) {
    const CaseList *list = lister->list;
    bool any = false;
    for (size_t i = 0; i < list->device_count; i++)
        any |= list->devices[i].is_gpu;
    bool is_shared = lister->kind->path->shares_sizes && lister->selection->purpose == PURPOSE_RUN;
    return is_shared ? any : lister->device->is_gpu;
}

/* A user's own workload chooses its sizes itself. */
static bool has_user_rung(const Workload *workload) {
    const Variant *variant = workload->variants;
    while (variant->name && !(variant->flags & VARIANT_USER))
        variant++;
    return variant->name && !workload_file(workload);
}

static void add_new_sizes(Shapes *shapes, const char *list, Error *error) {
    Shapes more = {0};
    shapes_add_list(&more, list, error);
    for (size_t i = 0; i < more.count; i++) {
        bool is_new = true;
        for (size_t known = 0; known < shapes->count; known++)
            is_new &= strcmp(label_shape(shapes->items[known]).text, label_shape(more.items[i]).text) != 0;
        if (is_new)
            *MEMORY_APPEND(shapes->items, shapes->count) = more.items[i];
    }
    free(more.items);
}

static void add_sizes(Lister *lister) {
    const Selection *selection = lister->selection;
    const Selector *given = selection_find(selection, "size");
    const Source *source = lister->problem.workload->input_leaves_size ? NULL : lister->problem.source;
    Sizes sizes = lister->problem.workload->sizes(&lister->problem, has_gpu_sizes(lister));
    const char *defaults[] = {sizes.size, sizes.verify, sizes.verify_quick};
    Shapes shapes = {0};
    if (given) {
        for (size_t i = 0; i < given->values.count; i++)
            shapes_add_list(&shapes, given->values.items[i], lister->error);
    } else if (selection->shmoo) {
        if (*selection->shmoo || strchr(sizes.shmoo, ':'))
            shapes_add_sweep(&shapes, *selection->shmoo ? selection->shmoo : sizes.shmoo, lister->error);
        else
            shapes_add_list(&shapes, sizes.shmoo, lister->error);
        if (source)
            keep_prefixes(lister, &shapes);
    } else if (source) {
        *MEMORY_APPEND(shapes.items, shapes.count) = source->shape;
    } else {
        shapes_add_list(&shapes, defaults[selection->purpose], lister->error);
        if (selection->purpose == PURPOSE_VERIFY && has_user_rung(lister->problem.workload))
            add_new_sizes(&shapes, failing_sizes_to_try(&lister->problem), lister->error);
    }
    size_t ordinary = shapes.count;
    bool is_first = lister->first_type && lister->first_settings;
    if (selection->purpose == PURPOSE_VERIFY && is_first && !given && !selection->shmoo && !source &&
        sizes.verify_huge && lister->kind->verifies_huge_sizes)
        shapes_add_list(&shapes, sizes.verify_huge, lister->error);
    for (size_t i = 0; i < shapes.count && error_ok(lister->error); i++)
        add_group(lister, shapes.items[i],
                  i >= ordinary            ? BREADTH_HUGE
                  : lister->first_settings ? BREADTH_FULL
                                           : BREADTH_NO_BLOCKS);
    lister->first_settings = false;
    free(shapes.items);
}

static void add_settings(Lister *lister, int index) { // NOLINT(misc-no-recursion): one level per parameter
    const Parameter *parameter = &lister->problem.workload->parameters[index];
    if (!parameter->name) {
        add_sizes(lister);
        return;
    }
    Setting *settings = NULL;
    size_t count = parameter->names_peer ? settings_list_peers(lister->selection, parameter, &lister->problem,
                                                               lister->device, &settings)
                                         : settings_list(lister->selection, parameter, lister->problem.source,
                                                         &lister->list->texts, &settings, lister->error);
    for (size_t i = 0; i < count && error_ok(lister->error); i++) {
        lister->problem.settings[index] = settings[i];
        add_settings(lister, index + 1);
    }
    free(settings);
}

static void add_types(Lister *lister) {
    const Type *types = lister->problem.workload->types;
    const Source *source = lister->problem.source;
    Selector *selector = types[0] == TYPE_BYTE ? NULL : selection_find(lister->selection, "type");
    lister->first_type = true;
    for (const Type *type = types; *type; type++) {
        bool by_default =
            source ? *type == source->type : type == types || lister->selection->purpose != PURPOSE_RUN;
        if (selector ? selector_wants(selector, type_name(*type)) : by_default) {
            lister->problem.type = *type;
            lister->first_settings = true;
            add_settings(lister, 0);
            lister->first_type = false;
        }
    }
}

static uint64_t hash_array(const Array *array, uint64_t hash) {
    enum { WINDOW = 32 << 20 };
    uint64_t bytes = array_values(array) * type_size(array->type), done = 0;
    do {
        const char *window = (const char *)array->data + done;
        hash = random_hash(window, size_min(WINDOW, bytes - done), hash);
        bytes_forget(array->file, window, WINDOW);
    } while ((done += WINDOW) < bytes);
    return hash;
}

static const Source *load_source(const Selection *selection, const Workload *workload, CaseList *list,
                                 Error *error) {
    if (!workload->most_inputs)
        error_set(error, ERROR_USAGE, "%s takes no --input; give --size", workload->name);
    if (selection->inputs.count > (size_t)workload->most_inputs) {
        error_set(error, ERROR_USAGE, "%s takes at most %d --input", workload->name, workload->most_inputs);
        return NULL;
    }
    Source *source = *MEMORY_APPEND(list->sources, list->source_count) = memory_new(1, sizeof *source);
    source->paths = selection->inputs;
    source->column = selection->column;
    source->most_held = fixture_kind_for(selection)->most_held(selection);
    source->workload = workload;
    source->is_type_given = selection_find(selection, "type") != NULL;
    if (!workload->load(source, error))
        return NULL;
    for (const Array *array = source->arrays; array < source->arrays + PROBLEM_PORTS && array->data; array++)
        source->hash = hash_array(array, source->hash);
    return source;
}

static bool check_usage(Selection *selection, Error *error) {
    bool has_size = selection_find(selection, "size");
    bool input_has_size = false;
    for (size_t i = 0; i < selection->workload_count; i++)
        input_has_size |= selection->inputs.count && !selection->workloads[i]->input_leaves_size;
    if (has_size && (selection->shmoo || input_has_size))
        return error_set(error, ERROR_USAGE, "--size cannot go with %s, which sets the size; drop one",
                         selection->shmoo ? "--shmoo" : "--input");
    if (selection->column && !selection->inputs.count)
        return error_set(error, ERROR_USAGE, "--column picks a column of --input, and there is none");
    for (size_t i = 1; i < selection->workload_count; i++) {
        const Workload *a = selection->workloads[0], *b = selection->workloads[i];
        if (has_size && strcmp(a->size_counts, b->size_counts) != 0)
            return error_set(error, ERROR_USAGE, "--size counts %s in %s and %s in %s; run them apart",
                             a->size_counts, a->name, b->size_counts, b->name);
        if (words_contain(&selection->inputs, "-"))
            return error_set(error, ERROR_USAGE, "stdin can be read once, so --input=- takes one workload");
    }
    return axes_check(selection, error) && pipeline_options_check(selection, error);
}

bool cases_list(Selection *selection, CaseList *list, Error *error) {
    const FixtureKind *kind = fixture_kind_for(selection);
    if (!check_usage(selection, error) || !kind->list_devices(selection, list, error))
        return false;
    for (size_t w = 0; w < selection->workload_count && error_ok(error); w++) {
        Lister lister = {selection, list, error, kind,
                         .problem = {selection->workloads[w], .seed = selection->seed}};
        if (selection->inputs.count)
            lister.problem.source = load_source(selection, selection->workloads[w], list, error);
        for (size_t d = 0; d < list->device_count && error_ok(error); d++) {
            lister.device_group = list->device_group_count ? &list->device_groups[d] : NULL;
            lister.device = &list->devices[d];
            add_types(&lister);
        }
    }
    return error_ok(error) && selection_check_matches(selection, error);
}

void cases_free(CaseList *list) {
    for (size_t i = 0; i < list->group_count; i++) {
        free(list->groups[i].cases);
        free(list->groups[i].unfit);
    }
    for (size_t i = 0; i < list->source_count; i++) {
        for (int port = 0; port < PROBLEM_PORTS; port++)
            array_free(&list->sources[i]->arrays[port]);
        free(list->sources[i]);
    }
    words_free(&list->texts);
    free(list->groups);
    free(list->sources);
    free(list->devices);
    free(list->device_groups);
    *list = (CaseList){0};
}
