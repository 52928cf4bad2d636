#include "src/cli/sources.h"

#include "backends/stand_in.h"
#include "base/file.h"
#include "base/memory.h"
#include "bench/user/description.h"
#include "bench/user/workload.h"
#include "src/cli/defines.h"

#include <string.h>

/* Rows and tables point into this until the program ends. */
static struct {
    Workload workload;
    Variant *variants;
    size_t variant_count;
    UserCode codes[MOST_BUILDS];
    size_t code_count;
    Words texts;
} own;

Label sources_name_of(const char *path) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
    return label_printf("%.*s", (int)(dot ? (size_t)(dot - file) : strlen(file)), file);
}

/* `given` may be NULL, for the name of the file. */
static const char *choose_name(const char *given, const char *path, const char *what, Error *error) {
    Label name = given ? label_printf("%s", given) : sources_name_of(path);
    if (!description_is_name(name.text))
        error_set(error, ERROR_USAGE,
                  "%s cannot be called '%s'; give --name up to %d letters, digits and dashes", what,
                  name.text, LONGEST_NAME);
    return words_add(&own.texts, name.text);
}

static void list_builds(const Arguments *arguments, const Words *paths, Words *combinations, Error *error) {
    defines_combine(arguments, combinations, error);
    if (paths->count * combinations->count > MOST_BUILDS)
        error_set(error, ERROR_USAGE, "--source and --define make more than %d builds; give fewer values",
                  MOST_BUILDS);
    for (size_t i = 0; i < paths->count && *combinations->items[0]; i++)
        if (file_has_extension(paths->items[i], ".so"))
            error_set(error, ERROR_USAGE, "%s is already built, so --define cannot change it",
                      paths->items[i]);
}

static unsigned wanted_backends(const Selection *selection) {
    Selector *chosen = selection_find(selection, "backend");
    unsigned wanted = 0;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if (selector_wants(chosen, backend_name(backend)) && backend_count(backend, &(Error){0}))
            wanted |= 1U << backend;
    return wanted;
}

static void check_names(const Selection *selection, const Workload *workload, Error *error) {
    bool is_taken = workload_find(workload->name) != NULL;
    for (size_t i = 0; i < selection->workload_count; i++)
        is_taken |= strcmp(selection->workloads[i]->name, workload->name) == 0;
    if (is_taken)
        error_set(error, ERROR_USAGE, "there is already a workload called %s; rename %s, or give --name",
                  workload->name, workload->user->file);
    for (const Parameter *parameter = workload->parameters; parameter->name; parameter++)
        for (const Option *option = options; option->name; option++)
            if ((option->commands & (FOR_RUN | FOR_VERIFY)) && strcmp(option->name, parameter->name) == 0)
                error_set(error, ERROR_USAGE,
                          "%s: --%s is one of gpubench's own options; choose another name",
                          workload->user->file, option->name);
}

bool sources_is_file(const char *operand) {
    return user_find_language(operand, &(Language){0}, &(Error){0});
}

const Workload *sources_load_workload(const Arguments *arguments, const Selection *selection,
                                      const char *path, Error *error) {
    const Arguments *own_options = arguments_value(arguments, "source") ? &(Arguments){0} : arguments;
    const Selector *variants = selection_find(selection, "variant");
    Words combinations = {0};
    list_builds(own_options, &(Words){(char *[]){(char *)path}, 1}, &combinations, error);
    WorkloadFile file = {path, choose_name(arguments_value(own_options, "name"), path, "a workload", error),
                         &combinations, arguments->bit == FOR_LIST ? 0 : wanted_backends(selection),
                         variants ? &variants->values : NULL};
    const Workload *workload = error_ok(error) ? user_workload_load(&file, error) : NULL;
    words_free(&combinations);
    if (workload)
        check_names(selection, workload, error);
    return error_ok(error) ? workload : NULL;
}

static void add_rung(const char *path, const char *name, const char *defines, Error *error) {
    UserCode *code = &own.codes[own.code_count++];
    *code = (UserCode){&own.workload, path, words_add(&own.texts, defines)};
    if (!user_load(code, error))
        return;
    for (const Variant *other = own.variants; other < own.variants + own.variant_count; other++)
        if (strcmp(other->name, name) == 0 &&
            (!(other->flags & VARIANT_SOURCE) ||
             (other->user->path != path && (other->backends & code->backends))))
            error_set(error, ERROR_USAGE, "%s already has a rung named %s; rename %s, or give --name",
                      own.workload.name, name, path);
    *MEMORY_APPEND(own.variants, own.variant_count) = user_variant(code, name, path, VARIANT_SOURCE);
}

/* A file that has none present names them all, so that the error says what is missing. */
static void select_served_backends(Selection *selection) {
    unsigned present = wanted_backends(selection), chosen = 0;
    for (const UserCode *code = own.codes; code < own.codes + own.code_count; code++)
        chosen |= code->backends & present ? code->backends & present : code->backends;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if (chosen & 1U << backend)
            selection_add(selection, "backend", backend_name(backend));
}

/* A CUDA context lasts as long as its process, and a card in exclusive-process mode would then have none for
 * the worker. So NVRTC gets a stand-in. */
static Device *open_for_compiling(BackendId backend) {
    DeviceInfo card = backend_describe(backend, 0);
    return backend == BACKEND_CUDA ? stand_in_open(&card) : device_open(backend, 0);
}

/* So that a compile error is shown once, and not in every row. The rungs of one build are next to each other.
 */
static void test_kernels(const Workload *workload, unsigned backends, Error *error) {
    for (BackendId backend = BACKEND_CUDA; backend < BACKEND_COUNT; backend++) {
        Device *device = NULL;
        const Module *tested = NULL;
        for (const Variant *rung = workload->variants; rung->name && error_ok(error); rung++) {
            const UserCode *code = rung->user;
            if (!code || !code->kernels || code->kernels == tested ||
                !(code->backends & backends & 1U << backend))
                continue;
            device = device ? device : open_for_compiling(backend);
            user_test_kernels(code, device, error);
            tested = code->kernels;
        }
        device_close(device);
    }
}

static bool adopt_workload(Selection *selection, Error *error) {
    if (selection->workload_count != 1)
        return error_set(error, ERROR_USAGE, "--source adds a rung to one workload; name it, like 'matmul'");
    if (!selection->workloads[0]->user)
        return error_set(error, ERROR_USAGE, "%s takes no --source; those that do: %s",
                         selection->workloads[0]->name, sources_list_workloads());
    own.workload = *selection->workloads[0];
    for (const Variant *variant = own.workload.variants; variant->name; variant++)
        *MEMORY_APPEND(own.variants, own.variant_count) = *variant;
    return true;
}

const char *sources_list_workloads(void) {
    Text names = {0};
    for (const Workload *const *workload = workloads; *workload; workload++)
        if ((*workload)->user)
            text_append_item(&names, ", ", (*workload)->name);
    const char *kept = words_add(&own.texts, text_string(&names));
    text_free(&names);
    return kept;
}

static void add_sources(const Arguments *arguments, const Words *paths, Selection *selection, Error *error) {
    Words combinations = {0};
    list_builds(arguments, paths, &combinations, error);
    for (size_t i = 0; i < paths->count && error_ok(error); i++) {
        const char *path = words_add(&own.texts, paths->items[i]);
        const char *name = choose_name(arguments_value(arguments, "name"), path, "a rung", error);
        for (size_t c = 0; c < combinations.count && error_ok(error); c++)
            add_rung(path, name, combinations.items[c], error);
    }
    words_free(&combinations);
    *MEMORY_APPEND(own.variants, own.variant_count) = (Variant){0};
    own.workload.variants = own.variants;
    selection->workloads[0] = &own.workload;
    if (error_ok(error) && !selection_find(selection, "backend") && !selection_find(selection, "split"))
        select_served_backends(selection);
}

static void check_unlisted_options(const Arguments *arguments, const Selection *selection, Error *error) {
    Words declared = {0};
    Text list = {0};
    for (size_t i = 0; i < selection->workload_count; i++)
        for (const Parameter *parameter = selection->workloads[i]->parameters; parameter->name; parameter++)
            text_append(&list, "%s--%s", list.length ? ", " : "; the workload's own are ",
                        words_add(&declared, parameter->name));
    for (size_t i = 0; i < arguments->unlisted.count; i++)
        if (!words_contain(&declared, arguments->unlisted.items[i]))
            error_set(error, ERROR_USAGE, "'%s' has no option --%s%s", arguments->command,
                      arguments->unlisted.items[i], text_string(&list));
    words_free(&declared);
    text_free(&list);
}

bool sources_add_rungs(const Arguments *arguments, Selection *selection, Error *error) {
    const Words *paths = arguments_values(arguments, "source");
    bool has_own_code = paths != NULL;
    for (size_t i = 0; i < selection->workload_count; i++)
        has_own_code |= workload_file(selection->workloads[i]) != NULL;
    check_unlisted_options(arguments, selection, error);
    if (!has_own_code)
        return (!arguments_value(arguments, "define") && !arguments_value(arguments, "name")) ||
               error_set(error, ERROR_USAGE,
                         "--%s is for your own code, so it needs --source or a workload in a file",
                         arguments_value(arguments, "define") ? "define" : "name");
    if (paths && error_ok(error) && adopt_workload(selection, error))
        add_sources(arguments, paths, selection, error);
    for (size_t i = 0; i < selection->workload_count && error_ok(error) && arguments->bit != FOR_LIST; i++)
        test_kernels(selection->workloads[i], wanted_backends(selection), error);
    return error_ok(error);
}

static bool has_case(const CaseList *list, const char *path) {
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++)
        for (size_t i = 0; i < group->case_count; i++)
            if (group->cases[i].variant->user && group->cases[i].variant->user->path == path)
                return true;
    return false;
}

static void require_a_device(const Variant *rung, Error *error) {
    Error why = {0};
    const char *missing = NULL;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++) {
        if (!(rung->backends & 1U << backend))
            continue;
        why = (Error){0};
        if (backend_count(backend, &why))
            return;
        missing = backend_name(backend);
    }
    error_set(error, ERROR_SYSTEM, "%s needs %s, which is missing: %s", rung->user->path, missing, why.text);
}

bool sources_have_cases(const Selection *selection, const CaseList *list, Error *error) {
    for (size_t i = 0; i < selection->workload_count; i++) {
        for (const Variant *rung = selection->workloads[i]->variants; rung->name; rung++) {
            if (rung->flags & VARIANT_SOURCE && !has_case(list, rung->user->path))
                error_set(
                    error, ERROR_USAGE,
                    "%s serves none of the selected cases; check --backend and --variant, and that it has a "
                    "solve for this --type and --op",
                    rung->user->path);
            if (rung->user && !(rung->flags & VARIANT_LIBRARY) && !selection_find(selection, "backend"))
                require_a_device(rung, error);
        }
    }
    return error_ok(error);
}

void sources_name_files(const Selection *selection, Files *files, Error *error) {
    for (size_t i = 0; i < selection->workload_count; i++)
        for (const Variant *rung = selection->workloads[i]->variants; rung->name; rung++)
            files_add_input(files, rung->user ? rung->user->path : NULL, error);
}
