#include "src/records/gate/rules.h"

#include "src/records/result_index.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A change in time that means nothing: a GPU's events tick every 32 to 500 ns. */
static const double GPU_FLOOR_NS = 250, CPU_FLOOR_NS = 5, AVERAGED_FLOOR_NS = 0.1;

static const char *percent_in(const char *threshold) {
    const char *equals = strrchr(threshold, '=');
    return equals ? equals + 1 : threshold;
}

bool gate_check_rules(const Rules *rules, Error *error) {
    for (size_t i = 0; rules->thresholds && i < rules->thresholds->count; i++) {
        const char *text = percent_in(rules->thresholds->items[i]);
        char *end;
        double percent = strtod(text, &end);
        if (end == text || end[*end == '%'] || !(percent >= 0 && percent <= 1e6))
            return error_set(error, ERROR_USAGE,
                             "--threshold takes a percentage, like 5 or 'sort/*=10', not '%s'",
                             rules->thresholds->items[i]);
    }
    return true;
}

static bool matches(const Row *row, const char *pattern, size_t length) {
    Text name = {0}, own = {0};
    case_name(&name, row, true);
    text_append_bytes(&own, pattern, length);
    bool found = case_name_matches(text_string(&name), text_string(&own));
    text_free(&name);
    text_free(&own);
    return found;
}

double gate_threshold(const Row *row, const Rules *rules, double default_percent) {
    const Words *thresholds = rules->thresholds;
    double plain = default_percent, patterned = NAN;
    for (size_t i = 0; thresholds && i < thresholds->count; i++) {
        const char *text = thresholds->items[i], *percent = percent_in(text);
        if (percent == text)
            plain = strtod(percent, NULL);
        else if (matches(row, text, (size_t)(percent - 1 - text)))
            patterned = strtod(percent, NULL);
    }
    return (isnan(patterned) ? plain : patterned) / 100;
}

bool gate_excuses(const Row *row, const Rules *rules) {
    const Words *patterns = rules->excused;
    for (size_t i = 0; patterns && i < patterns->count; i++)
        if (matches(row, patterns->items[i], strlen(patterns->items[i])))
            return true;
    return false;
}

double gate_floor_ns(const Row *row) {
    return strcmp(row->device_kind, "gpu") == 0 ? GPU_FLOOR_NS
           : row_has_flag(row, FLAG_AVERAGED)   ? AVERAGED_FLOOR_NS
                                                : CPU_FLOOR_NS;
}
