/* Turns a user's description into a Workload: its options, its `solve` and its ladder. */
#include "bench/user/workload.h"

#include "base/memory.h"
#include "bench/user/described.h"

#include <inttypes.h>
#include <string.h>

/* Frees the text. */
static const char *keep(OwnWorkload *own, Text *text) {
    const char *kept = words_add(&own->texts, text_string(text));
    text_free(text);
    return kept;
}

/* `verify` tries both ends of a number's range. */
static Parameter parameter_for(OwnWorkload *own, const DescribedOption *option, Words *choices) {
    Parameter parameter = {option->name, option->help, .least = option->least, .most = option->most};
    if (option->choices) {
        words_split(choices, option->choices, ',');
        *MEMORY_APPEND(choices->items, choices->count) = NULL;
        parameter.choices = (const char *const *)choices->items;
        return parameter;
    }
    Text ends = {0};
    text_append(&ends, "%" PRIu64 ",%" PRIu64 ",%" PRIu64, option->usual, option->least, option->most);
    parameter.verify = keep(own, &ends);
    parameter.fallback = parameter.verify_quick =
        words_add(&own->texts, label_printf("%" PRIu64, option->usual).text);
    return parameter;
}

/* The parameters have no names, since the user's need not be valid in C. */
static UserEntry entry_for(OwnWorkload *own) {
    const Description *usual = &own->usual;
    Text buffers = {0}, numbers = {0};
    for (int i = 0; i < usual->input_count; i++)
        text_append_item(&buffers, ", ", label_printf("const %s *", user_c_type(usual->inputs[i].type)).text);
    for (int i = 0; i < usual->output_count; i++)
        text_append_item(&buffers, ", ", label_printf("%s *", user_c_type(usual->outputs[i].type)).text);
    for (int i = 0; i < usual->size_count + usual->option_count; i++)
        text_append_item(&numbers, ", ", "size_t");
    return (UserEntry){NULL, usual->input_count, usual->output_count, keep(own, &buffers),
                       keep(own, &numbers)};
}

static void declare_workload(OwnWorkload *own, const WorkloadFile *file) {
    const Description *usual = &own->usual;
    Text counts = {0};
    for (int i = 0; i < usual->size_count; i++)
        text_append_item(&counts, " x ", usual->sizes[i].name);
    for (int i = 0; i < usual->option_count; i++)
        own->parameters[i] = parameter_for(own, &usual->options[i], &own->choices[i]);
    own->types[0] = (usual->input_count ? usual->inputs : usual->outputs)->type;
    own->entries[0] = entry_for(own);
    own->interface = (UserInterface){own->entries, .file = own->builds->path};
    own->workload = (Workload){.name = words_add(&own->texts, file->name),
                               .summary = usual->summary ? usual->summary : own->builds->path,
                               .size_counts = keep(own, &counts),
                               .types = own->types,
                               .parameters = own->parameters,
                               .most_inputs = usual->input_count,
                               .user = &own->interface};
    described_serve_problems(own);
}

static void add_rung(OwnWorkload *own, UserCode code, const DescribedRung *rung, unsigned flags) {
    UserCode *kept = memory_new(1, sizeof *kept);
    *kept = code;
    *MEMORY_APPEND(own->variants, own->variant_count) =
        user_variant(kept, words_add(&own->texts, rung->name), words_add(&own->texts, rung->idea), flags);
}

static bool is_wanted(const WorkloadFile *file, const DescribedRung *rung, unsigned backends) {
    const Words *rungs = file->wanted_rungs;
    return (backends & file->wanted_backends) &&
           (!rungs || words_contain(rungs, rung->name) || words_contain(rungs, "all"));
}

/* A machine that has a card but no nvcc skips the rung, as it would a built-in library that is missing. */
static void add_library(OwnWorkload *own, const WorkloadFile *file, const DescribedRung *rung, Error *error) {
    const char *slash = strrchr(file->path, '/');
    Text path = {0};
    text_append(&path, "%.*s%s", slash && rung->file[0] != '/' ? (int)(slash + 1 - file->path) : 0,
                file->path, rung->file);
    UserCode code = {&own->workload, keep(own, &path), ""};
    Error why = {0};
    if (user_find_language(code.path, &code.language, &why) && code.language == LANGUAGE_CUDA) {
        code.backends = ON_CUDA;
        if (!is_wanted(file, rung, ON_CUDA))
            error_set(&why, ERROR_LIMIT, "%s was not built", code.path);
    }
    if (error_ok(&why))
        user_load(&code, &why);
    if (why.kind == ERROR_USAGE || (!error_ok(&why) && !code.backends))
        error_set(error, why.kind, "%s", why.text);
    code.absence = error_ok(&why) ? NULL : words_add(&own->texts, why.text);
    add_rung(own, code, rung, VARIANT_LIBRARY);
}

static unsigned backends_of(const DescribedRung *rung, const UserCode *build) {
    return rung->is_on_cpu ? ON_HOST : build->backends;
}

/* The top of a ladder is the last rung that is declared for its backends. */
static bool is_top(const Description *description, size_t index, const UserCode *build) {
    const DescribedRung *rungs = description->rungs;
    for (size_t i = index + 1; i < description->rung_count; i++)
        if (!rungs[i].file && backends_of(&rungs[i], build) == backends_of(&rungs[index], build))
            return false;
    return true;
}

static void add_rungs_of(OwnWorkload *own, const UserCode *build, Error *error) {
    Description description;
    description_read(build, NULL, &description, error);
    for (size_t i = 0; i < description.rung_count && error_ok(error); i++) {
        const DescribedRung *rung = &description.rungs[i];
        UserCode code = *build;
        code.workload = &own->workload;
        code.solve = rung->solve;
        code.prepare = rung->prepare;
        code.backends = backends_of(rung, build);
        if (!rung->file)
            add_rung(own, code, rung, is_top(&description, i, build) ? VARIANT_TUNED : 0);
    }
    description_free(&description);
}

const Workload *user_workload_load(const WorkloadFile *file, Error *error) {
    static OwnWorkload **loaded;
    static size_t loaded_count;
    OwnWorkload *own = *MEMORY_APPEND(loaded, loaded_count) = memory_new(1, sizeof *own);
    const char *path = words_add(&own->texts, file->path);
    own->builds = memory_new(file->combinations->count, sizeof(UserCode));
    for (; own->build_count < file->combinations->count; own->build_count++) {
        UserCode *build = &own->builds[own->build_count];
        *build = (UserCode){NULL, path, words_add(&own->texts, file->combinations->items[own->build_count])};
        if (!user_load(build, error))
            return NULL;
    }
    if (!description_read(own->builds, NULL, &own->usual, error))
        return NULL;
    declare_workload(own, file);
    for (size_t i = 0; i < own->build_count; i++)
        add_rungs_of(own, &own->builds[i], error);
    for (size_t i = 0; i < own->usual.rung_count && error_ok(error); i++)
        if (own->usual.rungs[i].file)
            add_library(own, file, &own->usual.rungs[i], error);
    *MEMORY_APPEND(own->variants, own->variant_count) = (Variant){0};
    own->workload.variants = own->variants;
    return error_ok(error) ? &own->workload : NULL;
}
