/* Finds what the tables say about a job. */
#include "bench/tuning/tuning.h"

#include "bench/tuning_tables.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const Tuning *given;
static Tuning built_in;

static void parse_built_in(void) {
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(embedded_files); i++)
        tuning_parse(embedded_files[i].name, embedded_files[i].text, strlen(embedded_files[i].text),
                     &built_in, &error);
    if (!error_ok(&error)) {
        fprintf(stderr, "gpubench: this build has a damaged table in bench/tuning: %s\n", error.text);
        _Exit(ERROR_SYSTEM);
    }
}

static const Tuning *built_in_tables(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_built_in);
    return &built_in;
}

void tuning_use(const Tuning *tuning) {
    given = tuning;
}

/* Such as "op=pairs dist=few": the choices that are off their defaults. `only`, unless NULL, names the one to
 * keep. */
static Label describe_settings(const Problem *problem, const char *only) {
    Label all = {{0}};
    const Parameter *parameters = problem->workload->parameters;
    for (int i = 0; parameters[i].name; i++)
        if (parameters[i].choices && problem->settings[i].given &&
            (!only || strcmp(parameters[i].name, only) == 0))
            all = label_printf("%s%s%s=%s", all.text, *all.text ? " " : "", parameters[i].name,
                               parameters[i].choices[problem->settings[i].number]);
    return all;
}

static TuningEntry identify(const Problem *problem, const DeviceInfo *device, const char *variant) {
    return (TuningEntry){*device, label_printf("%s", problem->workload->name), label_printf("%s", variant),
                         describe_settings(problem, NULL), problem->type};
}

TuningEntry tuning_entry_for(const Problem *problem, const DeviceInfo *device, const Variant *variant) {
    TuningEntry entry = identify(problem, device, variant->name);
    entry.is_source = variant->user != NULL;
    entry.model = variant->configs ? variant->configs->model : NULL;
    return entry;
}

static bool has_same_code(const TuningEntry *a, const TuningEntry *b) {
    return a->type == b->type && strcmp(a->workload.text, b->workload.text) == 0 &&
           strcmp(a->variant.text, b->variant.text) == 0;
}

typedef bool DeviceMatch(const DeviceInfo *a, const DeviceInfo *b);

static bool is_same_model(const DeviceInfo *a, const DeviceInfo *b) {
    return a->backend == b->backend && strcmp(a->name, b->name) == 0;
}

static bool is_same_architecture(const DeviceInfo *a, const DeviceInfo *b) {
    return a->capability && a->capability == b->capability;
}

static TuningEntry *find_exact(const Tuning *tuning, const TuningEntry *like, DeviceMatch *matches) {
    for (size_t i = 0; tuning && i < tuning->count; i++) {
        TuningEntry *entry = &tuning->entries[i];
        if (has_same_code(entry, like) && strcmp(entry->settings.text, like->settings.text) == 0 &&
            matches(&entry->device, &like->device))
            return entry;
    }
    return NULL;
}

TuningEntry *tuning_find_same(const Tuning *tuning, const TuningEntry *like) {
    return find_exact(tuning, like, is_same_model);
}

static const TuningEntry *find_in(const Tuning *tuning, const Problem *problem, const DeviceInfo *device,
                                  const char *variant, DeviceMatch *matches) {
    TuningEntry like = identify(problem, device, variant);
    const TuningEntry *entry = find_exact(tuning, &like, matches);
    like.settings = describe_settings(problem, "op");
    return entry ? entry : find_exact(tuning, &like, matches);
}

const TuningEntry *tuning_find_given(const Problem *problem, const DeviceInfo *device, const char *variant) {
    return given ? find_in(given, problem, device, variant, is_same_model) : NULL;
}

const TuningEntry *tuning_find_built_in(const Problem *problem, const DeviceInfo *device,
                                        const char *variant) {
    return find_in(built_in_tables(), problem, device, variant, is_same_model);
}

static bool is_at_most(Shape a, Shape b) {
    bool holds = a.rank == b.rank;
    for (int i = 0; i < a.rank; i++)
        holds &= a.extent[i] <= b.extent[i];
    return holds || !a.rank || !b.rank;
}

static bool covers(SizeRange range, Shape shape) {
    return is_at_most(range.from, shape) && is_at_most(shape, range.to);
}

static bool entry_covers(const TuningEntry *entry, Shape shape) {
    for (size_t i = 0; entry && i < entry->choice_count; i++)
        if (covers(entry->choices[i].sizes, shape))
            return true;
    return entry && entry->cost_count && covers(entry->cost_sizes, shape);
}

const TuningEntry *tuning_find(const Problem *problem, const DeviceInfo *device, const char *variant) {
    const TuningEntry *entry = tuning_find_given(problem, device, variant);
    if (!entry_covers(entry, problem->shape))
        entry = tuning_find_built_in(problem, device, variant);
    if (!entry_covers(entry, problem->shape))
        entry = find_in(built_in_tables(), problem, device, variant, is_same_architecture);
    return entry_covers(entry, problem->shape) ? entry : NULL;
}

int tuning_choose(const Problem *problem, const DeviceInfo *device, const Variant *variant, Isa isa) {
    const TuningEntry *entry = variant->configs ? tuning_find(problem, device, variant->name) : NULL;
    int index = CONFIG_AUTO;
    for (size_t i = 0; entry && i < entry->choice_count && index == CONFIG_AUTO; i++)
        if (covers(entry->choices[i].sizes, problem->shape) &&
            !words_contain(&entry->rejected, entry->choices[i].config))
            index = config_find(variant->configs, entry->choices[i].config, problem, device, isa);
    return index;
}

const char *tuning_choose_defines(const Problem *problem, const DeviceInfo *device, const char *variant) {
    const TuningEntry *entry = tuning_find_given(problem, device, variant);
    for (size_t i = 0; entry && i < entry->choice_count; i++)
        if (covers(entry->choices[i].sizes, problem->shape))
            return entry->choices[i].config;
    return NULL;
}

bool tuning_share_family(const char *a, const char *b) {
    return strncmp(a, b, strcspn(b, "-") + 1) == 0;
}

const Terms *tuning_costs(const TuningEntry *entry, const char *config) {
    for (size_t i = 0; entry && i < entry->cost_count; i++)
        if (strcmp(entry->costs[i].config.text, config) == 0)
            return &entry->costs[i].costs;
    return NULL;
}

/* How many times as long the term takes on `card`; 1 where a driver does not tell. */
static double slowdown(Scaling scaling, Type type, const DeviceInfo *lender, const DeviceInfo *card) {
    Specification from = lender->specified, to = card->specified;
    if (scaling == SCALING_BANDWIDTH)
        return from.memory > 0 && to.memory > 0 ? from.memory / to.memory : 1;
    double theirs = type == TYPE_F64 ? from.f64 : from.f32, ours = type == TYPE_F64 ? to.f64 : to.f32;
    bool is_known = theirs > 0 && ours > 0 && lender->units && card->units;
    return scaling == SCALING_ARITHMETIC && is_known ? theirs / lender->units / (ours / card->units) : 1;
}

/* Higher is nearer. */
static int kinship(const TuningEntry *entry, const char *name, const TuningEntry *like, const char *config) {
    int widths_apart = abs(size_log2(type_size(entry->type)) - size_log2(type_size(like->type)));
    return 16 * tuning_share_family(name, config) + 8 * has_same_code(entry, like) + (7 - 2 * widths_apart) +
           (strcmp(name, config) == 0);
}

Terms tuning_borrow_costs(const Problem *problem, const DeviceInfo *device, const char *variant,
                          const char *config) {
    const Tuning *tables = built_in_tables();
    TuningEntry like = identify(problem, device, variant);
    const TuningEntry *lender = NULL;
    Terms costs = {{0}};
    int nearest = 0;
    for (const TuningEntry *entry = tables->entries; entry < tables->entries + tables->count; entry++) {
        for (size_t i = 0; i < entry->cost_count && !strcmp(entry->workload.text, like.workload.text); i++) {
            int near = kinship(entry, entry->costs[i].config.text, &like, config);
            if (near > nearest) {
                nearest = near;
                lender = entry;
                costs = entry->costs[i].costs;
            }
        }
    }
    if (!lender || is_same_architecture(&lender->device, device))
        return costs;
    for (int t = 0; t < lender->model->term_count; t++)
        costs.of[t] *= slowdown(lender->model->terms[t].scaling, problem->type, &lender->device, device);
    return costs;
}
