#include "src/measure/selection.h"

#include "base/memory.h"
#include "base/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SWEEP_LIMIT = 10000 };

Selector *selection_find(const Selection *selection, const char *name) {
    for (size_t i = 0; i < selection->selector_count; i++)
        if (strcmp(selection->selectors[i].name, name) == 0)
            return &selection->selectors[i];
    return NULL;
}

void selection_add(Selection *selection, const char *name, const char *value) {
    Selector *selector = selection_find(selection, name);
    if (!selector)
        *(selector = MEMORY_APPEND(selection->selectors, selection->selector_count)) = (Selector){name};
    words_add(&selector->values, value);
}

bool selector_wants(Selector *selector, const char *value) {
    if (!selector)
        return true;
    words_intern(&selector->offered, value);
    return words_contain(&selector->values, value) || words_contain(&selector->values, "all");
}

void selector_match(Selector *selector, const char *value) {
    if (selector) {
        words_intern(&selector->matched, value);
        words_intern(&selector->matched, "all");
    }
}

static bool refuse_value(const Selector *selector, const char *value, Error *error) {
    if (words_contain(&selector->offered, value))
        error_set(error, ERROR_USAGE,
                  "--%s=%s exists, but not together with the other options; see 'gpubench list'",
                  selector->name, value);
    else if (selector->offered.count)
        suggest_fail(error, value, &selector->offered, "valid here:", "--%s=%s matches nothing selected",
                     selector->name, value);
    else
        error_set(error, ERROR_USAGE, "--%s applies to nothing selected; see 'gpubench list'",
                  selector->name);
    return false;
}

bool selection_check_matches(const Selection *selection, Error *error) {
    /* One bad value leaves the good ones without cases too, so look first for a name that is not on offer,
     * then for an option that offers nothing, and only then for a combination. */
    for (int pass = 0; pass < 3; pass++) {
        for (const Selector *s = selection->selectors; s < selection->selectors + selection->selector_count;
             s++) {
            if (!strcmp(s->name, "backend") || !strcmp(s->name, "device") || !strcmp(s->name, "size") ||
                !strcmp(s->name, "split"))
                continue;
            for (size_t i = 0; i < s->values.count; i++) {
                const char *value = s->values.items[i];
                bool offered = words_contain(&s->offered, value) || strcmp(value, "all") == 0;
                int rank = !s->offered.count ? 1 : offered ? 2 : 0;
                if (rank == pass && !words_contain(&s->matched, value))
                    return refuse_value(s, value, error);
            }
        }
    }
    return true;
}

bool selector_normalise(Selector *selector, uint64_t least, uint64_t most, Error *error) {
    Words decimal = {0};
    for (size_t i = 0; selector && i < selector->values.count; i++) {
        uint64_t value;
        if (size_parse(selector->values.items[i], &value, &(Error){0}) && value >= least && value <= most)
            words_intern(&decimal, label_printf("%" PRIu64, value).text);
        else
            error_set(error, ERROR_USAGE,
                      "--%s takes whole numbers from %" PRIu64 " to %" PRIu64 ", not '%s'", selector->name,
                      least, most, selector->values.items[i]);
    }
    if (selector) {
        words_free(&selector->values);
        selector->values = decimal;
    }
    return error_ok(error);
}

static void add_devices(BackendId backend, bool named, Selector *indices, int turn, CaseList *list,
                        Error *error) {
    Error why = {0};
    int count = backend_count(backend, &why);
    if (named && count == 0)
        error_set(error, ERROR_SYSTEM, "%s is missing: %s", backend_name(backend), why.text);
    for (int index = 0; index < count; index++)
        if (indices ? selector_wants(indices, label_printf("%d", index).text) : index == turn % count)
            *MEMORY_APPEND(list->devices, list->device_count) = backend_describe(backend, index);
}

bool selection_devices(const Selection *selection, CaseList *list, Error *error) {
    Selector *backends = selection_find(selection, "backend"), *indices = selection_find(selection, "device");
    bool all_backends = !backends || words_contain(&backends->values, "all");
    bool all_indices = indices && words_contain(&indices->values, "all");
    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        selector_wants(backends, backend_name(backend));
    for (size_t i = 0; backends && i < backends->values.count; i++)
        if (!words_contain(&backends->offered, backends->values.items[i]) &&
            strcmp(backends->values.items[i], "all") != 0)
            return refuse_value(backends, backends->values.items[i], error);
    if (!all_indices && !selector_normalise(indices, 0, 4095, error))
        return false;

    for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
        if (selector_wants(backends, backend_name(backend)))
            add_devices(backend, !all_backends, indices, selection->ranks ? selection->ranks->local_rank : 0,
                        list, error);
    for (size_t i = 0; indices && !all_indices && i < indices->values.count; i++)
        if (!words_contain(&indices->offered, indices->values.items[i]))
            error_set(error, ERROR_SYSTEM, "there is no device %s; see 'gpubench devices'",
                      indices->values.items[i]);
    return error_ok(error);
}

bool shapes_add_list(Shapes *shapes, const char *list, Error *error) {
    Words items = {0};
    words_split(&items, list, ',');
    for (size_t i = 0; i < items.count && error_ok(error); i++)
        shape_parse(items.items[i], MEMORY_APPEND(shapes->items, shapes->count), error);
    words_free(&items);
    return error_ok(error);
}

bool shapes_add_sweep(Shapes *shapes, const char *sweep, Error *error) {
    Words parts = {0};
    words_split(&parts, sweep, ':');
    uint64_t least = 0, most = 0;
    double factor = 2;
    char *end = "";
    if (parts.count == 3)
        factor = strtod(parts.items[2], &end);
    bool valid = (parts.count == 2 || parts.count == 3) && size_parse(parts.items[0], &least, error) &&
                 size_parse(parts.items[1], &most, error) && least >= 1 && least <= most && !*end &&
                 factor > 1;
    words_free(&parts);
    if (!valid)
        return error_set(
            error, ERROR_USAGE,
            "--shmoo=%s: give MIN:MAX[:FACTOR] with 1 <= MIN <= MAX and FACTOR > 1, like 2^10:2^24:4", sweep);
    if (log((double)most / (double)least) / log(factor) > SWEEP_LIMIT)
        return error_set(error, ERROR_USAGE, "--shmoo=%s has more than %d sizes; use a larger FACTOR", sweep,
                         SWEEP_LIMIT);
    for (int step = 0;; step++) {
        double size = round((double)least * pow(factor, step));
        if (size > (double)most)
            return true;
        *MEMORY_APPEND(shapes->items, shapes->count) = (Shape){1, {(uint64_t)size}};
    }
}

void selection_free(Selection *selection) {
    for (size_t i = 0; i < selection->selector_count; i++) {
        words_free(&selection->selectors[i].values);
        words_free(&selection->selectors[i].offered);
        words_free(&selection->selectors[i].matched);
    }
    free(selection->selectors);
    free(selection->workloads);
    words_free(&selection->inputs);
    *selection = (Selection){0};
}
