#include "src/cli/sources.h"

#include "base/memory.h"
#include "bench/user/user.h"
#include "src/measure/selection.h"

#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define WORD_CHARACTERS CAPITALS "abcdefghijklmnopqrstuvwxyz0123456789_"

enum { MOST_RUNGS = 256, LONGEST_NAME = 40 };

/* Rows and tables point into this until the program ends. */
static struct {
    Workload workload;
    Variant *variants;
    size_t variant_count;
    UserCode codes[MOST_RUNGS];
    size_t code_count;
    Words texts;
} own;

static const char *keep(const char *text) {
    words_add(&own.texts, text);
    return own.texts.items[own.texts.count - 1];
}

static bool is_plain(const char *text) {
    return *text && !text[strspn(text, WORD_CHARACTERS ".+-")];
}

/* Multiplies the combinations by the values of one NAME=V1,V2. */
static void add_define(Words *combinations, Words *names, const char *given, Error *error) {
    size_t length = strspn(given, WORD_CHARACTERS), known = names->count;
    if (!strspn(given, CAPITALS) || length > LONGEST_NAME || given[length] != '=') {
        error_set(error, ERROR_USAGE,
                  "--define takes a name that starts with a capital, and values, like TILE=8,16; not '%s'",
                  given);
        return;
    }
    Label name = label_printf("%.*s", (int)length, given);
    if (words_intern(names, name.text) < known)
        error_set(error, ERROR_USAGE, "--define gives %s twice; list its values once, with commas",
                  name.text);
    Words values = {0}, larger = {0};
    words_split(&values, given + length + 1, ',');
    for (size_t i = 0; i < combinations->count && larger.count <= MOST_RUNGS; i++) {
        for (size_t v = 0; v < values.count && larger.count <= MOST_RUNGS; v++) {
            Text text = {0};
            text_append(&text, "%s%s%s=%s", combinations->items[i], known ? " " : "", name.text,
                        values.items[v]);
            words_intern(&larger, text.data);
            text_free(&text);
            if (!is_plain(values.items[v]))
                error_set(error, ERROR_USAGE, "a value of --define is a number or a word, not '%s'",
                          values.items[v]);
        }
    }
    words_free(&values);
    words_free(combinations);
    *combinations = larger;
}

/* `given` may be NULL, for the name of the file. */
static const char *name_rung(const char *given, const char *path, Error *error) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
    size_t length = given ? strlen(given) : dot ? (size_t)(dot - file) : strlen(file);
    Label name = label_printf("%.*s", (int)length, given ? given : file);
    if (!is_plain(name.text) || length > LONGEST_NAME || strcmp(name.text, "all") == 0)
        error_set(error, ERROR_USAGE,
                  "a rung cannot be called '%s'; give --name up to %d letters, digits and dashes", name.text,
                  LONGEST_NAME);
    return keep(name.text);
}

static void add_rung(const char *path, const char *name, const char *defines, Error *error) {
    UserCode *code = &own.codes[own.code_count++];
    *code = (UserCode){&own.workload, path, keep(defines)};
    if (!user_load(code, error))
        return;
    if (code->language == LANGUAGE_LIBRARY && *defines)
        error_set(error, ERROR_USAGE, "%s is already built, so --define cannot change it", path);
    for (const Variant *other = own.variants; other < own.variants + own.variant_count; other++)
        if (strcmp(other->name, name) == 0 &&
            (!other->user || (other->user->path != path && (other->backends & code->backends))))
            error_set(error, ERROR_USAGE, "%s already has a rung named %s; rename %s, or give --name",
                      own.workload.name, name, path);
    *MEMORY_APPEND(own.variants, own.variant_count) = user_variant(code, name);
}

/* If none is present, all are named, so that the error says what is missing. */
static void select_served_backends(Selection *selection) {
    unsigned served = 0, present = 0;
    for (size_t i = 0; i < own.code_count; i++)
        served |= own.codes[i].backends;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if ((served & 1U << backend) && backend_count(backend, &(Error){0}))
            present |= 1U << backend;
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if ((present ? present : served) & 1U << backend)
            selection_add(selection, "backend", backend_name(backend));
}

/* So that a compile error is shown once, and not in every row. */
static void test_kernels(const Selection *selection, Error *error) {
    Selector *chosen = selection_find(selection, "backend");
    for (BackendId backend = BACKEND_CUDA; backend < BACKEND_COUNT; backend++) {
        Device *device = NULL;
        for (const UserCode *code = own.codes; code < own.codes + own.code_count && error_ok(error); code++) {
            if (!code->kernels.source || !(code->backends & 1U << backend) ||
                !selector_wants(chosen, backend_name(backend)) || !backend_count(backend, &(Error){0}))
                continue;
            device = device ? device : device_open(backend, 0);
            user_test_kernels(code, device, error);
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
    const char *kept = keep(text_string(&names));
    text_free(&names);
    return kept;
}

bool sources_add_rungs(const Arguments *arguments, Selection *selection, Error *error) {
    const Words *paths = arguments_values(arguments, "source"),
                *defines = arguments_values(arguments, "define");
    if (!paths)
        return (!defines && !arguments_value(arguments, "name")) ||
               error_set(error, ERROR_USAGE, "--%s is for your own code, so it needs --source",
                         defines ? "define" : "name");
    if (!error_ok(error) || !adopt_workload(selection, error))
        return false;
    Words combinations = {0}, names = {0};
    words_add(&combinations, "");
    for (size_t i = 0; defines && i < defines->count && error_ok(error); i++)
        add_define(&combinations, &names, defines->items[i], error);
    if (paths->count * combinations.count > MOST_RUNGS)
        error_set(error, ERROR_USAGE, "--source and --define make more than %d builds; give fewer values",
                  MOST_RUNGS);
    for (size_t i = 0; i < paths->count && error_ok(error); i++) {
        const char *path = keep(paths->items[i]),
                   *name = name_rung(arguments_value(arguments, "name"), path, error);
        for (size_t c = 0; c < combinations.count && error_ok(error); c++)
            add_rung(path, name, combinations.items[c], error);
    }
    words_free(&combinations);
    words_free(&names);
    *MEMORY_APPEND(own.variants, own.variant_count) = (Variant){0};
    own.workload.variants = own.variants;
    selection->workloads[0] = &own.workload;
    if (error_ok(error) && !selection_find(selection, "backend") && !selection_find(selection, "split"))
        select_served_backends(selection);
    test_kernels(selection, error);
    return error_ok(error);
}

bool sources_have_cases(const CaseList *list, Error *error) {
    for (const UserCode *code = own.codes; code < own.codes + own.code_count; code++)
        for (const Group *group = list->groups; group < list->groups + list->group_count; group++)
            for (size_t i = 0; i < group->case_count; i++)
                if (group->cases[i].variant->user == code)
                    return true;
    return !own.code_count ||
           error_set(error, ERROR_USAGE,
                     "%s serves none of the selected cases; check --backend and --variant, and that it has a "
                     "solve for this --type and --op",
                     own.codes[0].path);
}
