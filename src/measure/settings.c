#include "src/measure/settings.h"

#include "base/memory.h"
#include "src/measure/selection.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The fewest digits that read back as the same number. */
static Label label_real(double value) {
    Label label = label_printf("%.*g", DBL_DIG, value);
    for (int digits = DBL_DIG + 1; strtod(label.text, NULL) != value && digits <= DBL_DECIMAL_DIG; digits++)
        label = label_printf("%.*g", digits, value);
    return label;
}

void settings_append(Text *text, const Parameter *parameter, Setting setting) {
    if (parameter->choices)
        text_append(text, "%s", parameter->choices[setting.number]);
    else if (parameter->kind == PARAMETER_TEXT)
        text_append(text, "%s", setting.text ? setting.text : "");
    else if (parameter->kind == PARAMETER_REAL)
        text_append(text, "%s", label_real(setting.real).text);
    else
        text_append(text, "%" PRIu64, setting.number);
}

/* Writes each value in one way, and drops repeats. */
static bool normalise(Selector *selector, const Parameter *parameter, Error *error) {
    if (parameter->kind == PARAMETER_WHOLE)
        return selector_normalise(selector, parameter->least, parameter->most, error);
    Words normal = {0};
    for (size_t i = 0; i < selector->values.count; i++) {
        const char *value = selector->values.items[i];
        if (parameter->kind == PARAMETER_TEXT) {
            size_t length = strlen(value);
            words_intern(&normal, value);
            if (length < parameter->least || length > parameter->most)
                error_set(error, ERROR_USAGE, "--%s takes %" PRIu64 " to %" PRIu64 " bytes, not %zu",
                          selector->name, parameter->least, parameter->most, length);
            continue;
        }
        char *end;
        double real = strtod(value, &end) + 0.0; /* -0 becomes 0 */
        words_intern(&normal, label_real(real).text);
        if (*end || end == value || !isfinite(real) || real < parameter->lowest || real > parameter->highest)
            error_set(error, ERROR_USAGE, "--%s takes numbers from %g to %g, not '%s'", selector->name,
                      parameter->lowest, parameter->highest, value);
    }
    words_free(&selector->values);
    selector->values = normal;
    return error_ok(error);
}

static Setting read_setting(const Parameter *parameter, const char *value, Words *texts) {
    if (!value)
        return (Setting){0};
    if (parameter->kind == PARAMETER_TEXT) {
        size_t index = words_intern(texts, value);
        return (Setting){.text = texts->items[index]};
    }
    if (parameter->kind == PARAMETER_REAL)
        return (Setting){.real = strtod(value, NULL)};
    return (Setting){strtoull(value, NULL, 10)};
}

/* What is swept when the user gave no values, or NULL. */
static const char *swept_values(Purpose purpose, const Parameter *parameter) {
    if (purpose == PURPOSE_RUN)
        return parameter->sweep;
    if (purpose == PURPOSE_VERIFY_QUICK && parameter->verify_quick)
        return parameter->verify_quick;
    return parameter->verify || !parameter->choices ? parameter->verify : "all";
}

size_t settings_list(Selection *selection, const Parameter *parameter, bool has_source, Words *texts,
                     Setting **settings, Error *error) {
    size_t count = 0;
    Selector own = {parameter->name}, *selector = selection_find(selection, parameter->name);
    if (!selector && !has_source && swept_values(selection->purpose, parameter)) {
        words_split(&own.values, swept_values(selection->purpose, parameter), ',');
        selector = &own;
    }
    Setting fallback = read_setting(parameter, parameter->fallback, texts);
    if (!selector) {
        *MEMORY_APPEND(*settings, count) = fallback;
    } else if (parameter->choices) {
        for (uint64_t i = 0; parameter->choices[i]; i++)
            if (selector_wants(selector, parameter->choices[i]))
                *MEMORY_APPEND(*settings, count) = (Setting){i, i > 0 || parameter->sweep};
    } else if (normalise(selector, parameter, error)) {
        for (size_t i = 0; i < selector->values.count; i++) {
            Setting setting = read_setting(parameter, selector->values.items[i], texts);
            selector_wants(selector, selector->values.items[i]);
            setting.given = !parameter->fallback || !settings_equal(setting, fallback);
            setting.is_explicit = true;
            *MEMORY_APPEND(*settings, count) = setting;
        }
    }
    words_free(&own.values);
    words_free(&own.offered);
    return count;
}

size_t settings_list_peers(Selection *selection, const Parameter *parameter, const Problem *problem,
                           const DeviceInfo *device, Setting **settings) {
    size_t count = 0;
    Selector *selector = selection_find(selection, parameter->name);
    bool exists = parameter->names_peer(problem);
    int devices = exists ? backend_count(device->backend, &(Error){0}) : 0;
    /* `verify` also pairs a device with itself, which tests most of the path where there is only one. */
    for (int index = 0; index < devices; index++)
        if (selector ? selector_wants(selector, label_printf("%d", index).text)
                     : index != device->index || selection->purpose != PURPOSE_RUN)
            *MEMORY_APPEND(*settings, count) = (Setting){(uint64_t)index, true};
    if (!exists || (!count && !selector))
        *MEMORY_APPEND(*settings, count) = (Setting){0};
    return count;
}
