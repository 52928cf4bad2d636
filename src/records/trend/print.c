/* A trend in words: for the terminal, for the report, and as JSON. */
#include "src/records/trend/trend.h"

#include "base/memory.h"
#include "src/records/json.h"
#include "src/records/table/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SPARK_WIDTH = 30, MOST_STEADY_CASES = 60, MOST_MACHINE_CHANGES = 4 };

/* From here on, a factor reads better than a percentage. */
static bool is_large(const Step *step) {
    return fabs(step->after - step->before) >= log(2);
}

Label step_label(const Step *step) {
    double change = step->after - step->before;
    return is_large(step) ? label_printf("%.3gx", exp(change)) : label_printf("%+.1f%%", 100 * expm1(change));
}

Label step_margin_label(const Step *step) {
    double margin = exp(step->after - step->before) * step->margin;
    return !isfinite(margin) ? (Label){""}
           : is_large(step)  ? label_printf("±%.2g", margin)
                             : label_printf("±%.1f", fmax(100 * margin, 0.1));
}

const char *step_direction(const Step *step) {
    return ruling_name(step->after > step->before ? RULING_SLOWER : RULING_FASTER);
}

void trend_describe_span(Text *text, const Trend *trend) {
    const History *history = &trend->history;
    text_append(text, "%zu run%s of %zu case%s", history->run_count, plural(history->run_count), trend->count,
                plural(trend->count));
    if (history->run_count > 1)
        text_append(text, ", from %s to %s", history->runs->name.text,
                    history->runs[history->run_count - 1].name.text);
    text_append(text, ".");
    if (!isnan(trend->noise))
        text_append(text, " The median case varies by %.1f%% from run to run.", 100 * trend->noise);
    if (trend->outliers)
        text_append(text, trend->outliers == 1 ? " %zu outlier is left out." : " %zu outliers are left out.",
                    trend->outliers);
}

void trend_describe_machines(Text *text, const Trend *trend, size_t run) {
    size_t count = 0;
    for (size_t i = 0; i < trend->machine_change_count; i++) {
        const MachineChange *change = &trend->machine_changes[i];
        if (change->run == run && count++ < MOST_MACHINE_CHANGES)
            text_append(text, "%sthe %s changed from '%s' to '%s'", count > 1 ? "; " : "", change->field,
                        change->before, change->after);
    }
    if (count > MOST_MACHINE_CHANGES)
        text_append(text, "; and %zu more", count - MOST_MACHINE_CHANGES);
}

static const char *verdict_of(const Trend *trend) {
    const size_t *tally = trend->tally;
    return trend->failures                                                          ? "fail"
           : tally[RULING_SAME] + tally[RULING_FASTER] + tally[RULING_INCONCLUSIVE] ? "pass"
                                                                                    : "too few runs to judge";
}

void trend_describe_verdict(Text *text, const Trend *trend) {
    text_append(text, "%s: in the newest run, %s,", verdict_of(trend),
                trend->history.runs[trend->history.run_count - 1].name.text);
    size_t listed = 0;
    for (Ruling ruling = 0; ruling < RULING_COUNT; ruling++)
        if (trend->tally[ruling])
            text_append(text, "%s %zu %s", listed++ ? "," : "", trend->tally[ruling], ruling_name(ruling));
    text_append(text, "%s", listed ? "" : " no case has a time");
}

static int by_run_and_size(const void *left, const void *right) {
    const ChangePoint *a = left, *b = right;
    double first = a->step->after - a->step->before, second = b->step->after - b->step->before;
    return a->run != b->run  ? (a->run < b->run ? -1 : 1)
           : first != second ? (first > second ? -1 : 1)
                             : (a->own > b->own) - (a->own < b->own);
}

ChangePoint *trend_list_changes(const Trend *trend, size_t *count) {
    ChangePoint *points = NULL;
    *count = 0;
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++)
        for (size_t i = 0; i < own->steps.count; i++)
            *MEMORY_APPEND(points, *count) =
                (ChangePoint){own, &own->steps.items[i], own->timed[own->steps.items[i].at].run};
    if (points)
        qsort(points, *count, sizeof *points, by_run_and_size);
    return points;
}

/* Each mark is the mean of a run or a few. The height spans at least a tenth, or eight times the noise, so
 * that a steady case looks flat. */
static void append_sparkline(Text *text, const CaseTrend *own, size_t run_count) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t width = size_min(run_count, SPARK_WIDTH);
    double sums[SPARK_WIDTH] = {0}, counts[SPARK_WIDTH] = {0}, low = INFINITY, high = -INFINITY;
    for (size_t at = 0; at < own->count; at++) {
        const Observation *observation = &own->observations[at];
        size_t mark = own->timed[at].run * width / run_count;
        sums[mark] += observation->value;
        counts[mark]++;
        low = fmin(low, observation->level);
        high = fmax(high, observation->level);
    }
    double span = fmax(fmax(1.4 * (high - low), 0.1), 8 * own->steps.noise.deviation), top = 7;
    for (size_t i = 0; i < width; i++) {
        double height = ((sums[i] / counts[i] - (low + high) / 2) / span + 0.43) * top;
        text_append(text, "%s", counts[i] ? bars[(int)lround(fmin(fmax(height, 0), top))] : " ");
    }
}

/* Frees the text. */
static void print_sentence(Text *text) {
    grid_print_sentence(TABLE_TEXT, text_string(text), NULL);
    text_free(text);
}

static void print_cases(const Trend *trend) {
    TableGrid grid = {TABLE_TEXT};
    grid_add_column(&grid, "case", GRID_KEY, 0);
    grid_add_column(&grid, "time, from run to run", GRID_WORD, 0);
    grid_add_column(&grid, "newest", GRID_NUMBER, 0);
    grid_add_column(&grid, "noise", GRID_NUMBER, 0);
    size_t steady = 0;
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
        if (!own->count || (!own->steps.count && steady++ >= MOST_STEADY_CASES))
            continue;
        Text sparkline = {0};
        append_sparkline(&sparkline, own, trend->history.run_count);
        double noise = own->steps.noise.deviation;
        grid_add_line(&grid);
        grid_add_cell(&grid, own->name.data);
        grid_add_cell(&grid, sparkline.data);
        grid_add_cell(&grid, label_time(own->timed[own->count - 1].entry->row->median_ns).text);
        grid_add_cell(&grid, isnan(noise) ? "-" : label_printf("%.1f%%", 100 * noise).text);
        text_free(&sparkline);
    }
    grid_finish(&grid);
    if (steady > MOST_STEADY_CASES)
        printf("And %zu more without a change point; --where chooses cases.\n", steady - MOST_STEADY_CASES);
}

static void print_steps(const ChangePoint points[], size_t count) {
    TableGrid grid = {TABLE_TEXT};
    grid_add_column(&grid, "case", GRID_KEY, 0);
    grid_add_column(&grid, "", GRID_WORD, 0);
    grid_add_column(&grid, "time", GRID_NUMBER, 0);
    grid_add_column(&grid, "before", GRID_NUMBER, 0);
    grid_add_column(&grid, "after", GRID_NUMBER, 0);
    for (const ChangePoint *point = points; point < points + count; point++) {
        const Step *step = point->step;
        grid_add_line(&grid);
        grid_add_cell(&grid, point->own->name.data);
        grid_add_cell(&grid, step_direction(step));
        grid_add_cell(&grid, label_printf("%s %s", step_label(step).text, step_margin_label(step).text).text);
        grid_add_cell(&grid, label_time(exp(step->before)).text);
        grid_add_cell(&grid, label_time(exp(step->after)).text);
    }
    grid_finish(&grid);
}

static void print_changes(const Trend *trend) {
    size_t count;
    ChangePoint *points = trend_list_changes(trend, &count);
    if (!count)
        puts("\nNo change point.");
    for (size_t run = 1, first = 0, end = 0; run < trend->history.run_count; run++, first = end) {
        while (end < count && points[end].run == run)
            end++;
        Text machines = {0}, heading = {0};
        trend_describe_machines(&machines, trend, run);
        if (machines.length || end > first) {
            text_append(&heading, "At %s, after %s%s%s%s", trend->history.runs[run].name.text,
                        trend->history.runs[run - 1].name.text, machines.length ? ", " : "",
                        text_string(&machines), end > first ? ":" : ". No time changed with it.");
            putchar('\n');
            print_sentence(&heading);
        }
        if (end > first)
            print_steps(points + first, end - first);
        text_free(&machines);
    }
    free(points);
}

void trend_print(const Trend *trend) {
    Text text = {0};
    trend_describe_span(&text, trend);
    print_sentence(&text);
    putchar('\n');
    print_cases(trend);
    print_changes(trend);
    putchar('\n');
    for (Ruling ruling = 0; ruling <= RULING_INCONCLUSIVE; ruling++) {
        for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
            if (own->ruling != ruling)
                continue;
            text_append(&text, "%s: %s%s%s", ruling_name(ruling), own->name.data, *own->note ? ": " : "",
                        own->note);
            print_sentence(&text);
        }
    }
    trend_describe_verdict(&text, trend);
    print_sentence(&text);
}

/* With the run's number, from 0, and its label, date and file. */
static json_t *json_of_visit(const Visit *visit) {
    const Entry *entry = visit->entry;
    return json_pack("{sI so so so}", "run", (json_int_t)visit->run, "label", json_text(entry->row->label),
                     "date", json_text(entry->row->date), "file", json_text(entry->file));
}

static json_t *json_of_case(const CaseTrend *own) {
    json_t *changes = json_array(), *outliers = json_array();
    for (size_t i = 0; i < own->steps.count; i++) {
        const Step *step = &own->steps.items[i];
        json_t *change = json_of_visit(&own->timed[step->at]);
        json_object_set_new(change, "before_ns", json_real(exp(step->before)));
        json_object_set_new(change, "after_ns", json_real(exp(step->after)));
        json_object_set_new(change, "machine_changed", json_boolean(step_is_explained(own, step)));
        json_array_append_new(changes, change);
    }
    for (size_t at = 0; at < own->count; at++)
        if (own->observations[at].is_outlier)
            json_array_append_new(outliers, json_of_visit(&own->timed[at]));
    return json_pack("{so ss? so so? so so}", "name", json_text(own->name.data), "verdict",
                     own->ruling < RULING_COUNT ? ruling_name(own->ruling) : NULL, "note",
                     json_text(own->note), "noise", json_real(own->steps.noise.deviation), "changes", changes,
                     "outliers", outliers);
}

void trend_print_json(const Trend *trend) {
    json_t *cases = json_array(), *machines = json_array();
    for (size_t i = 0; i < trend->count; i++)
        json_array_append_new(cases, json_of_case(&trend->cases[i]));
    for (size_t i = 0; i < trend->machine_change_count; i++) {
        const MachineChange *change = &trend->machine_changes[i];
        json_t *item = json_of_visit(&(Visit){trend->history.runs[change->run].first, change->run});
        json_object_set_new(item, "field", json_string(change->field));
        json_object_set_new(item, "before", json_text(change->before));
        json_object_set_new(item, "after", json_text(change->after));
        json_array_append_new(machines, item);
    }
    json_t *whole =
        json_pack("{ss sI so so}", "verdict", verdict_of(trend), "runs", (json_int_t)trend->history.run_count,
                  "machine_changes", machines, "cases", cases);
    json_dumpf(whole, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
    putchar('\n');
    json_decref(whole);
}
