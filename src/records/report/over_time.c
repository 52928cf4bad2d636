/* A trend's charts: in the report, and as a picture of their own. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "embedded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_CHARTS = 6, MOST_CHARTS = 60, OPEN_CHANGES = 12, MOST_CHANGES = 200 };

/* The label, or else the day. */
static Label tick_of(const Run *run) {
    const char *date = *run->first->row->label ? strrchr(run->name.text, '(') : NULL;
    return label_printf("%.*s", date && date > run->name.text ? (int)(date - run->name.text - 1) : 60,
                        run->name.text);
}

static void add_marks(Chart *chart, const Trend *trend, const CaseTrend *own) {
    for (size_t at = 1, next = 0; at < own->count; at++) {
        const Step *step =
            next < own->steps.count && own->steps.items[next].at == at ? &own->steps.items[next++] : NULL;
        const char *field = own->changed[at];
        if (!step && !field)
            continue;
        Mark *mark = MEMORY_APPEND(chart->marks, chart->mark_count);
        *mark = (Mark){(double)own->timed[at].run - 0.5, .kind = field ? "machine" : step_direction(step)};
        mark->text =
            field ? label_printf("%s%snew %s", step ? step_label(step).text : "", step ? ", " : "", field)
                  : label_printf("%s at %s", step_label(step).text,
                                 tick_of(&trend->history.runs[own->timed[at].run]).text);
    }
}

static Chart chart_of(const Trend *trend, const CaseTrend *own) {
    Chart chart = {"run", "time", true, true, true, fmax(0.1, 8 * own->steps.noise.deviation)};
    Curve *runs = chart_add_curve(&chart, STROKE_RUNS);
    for (size_t at = 0; at < own->count; at++)
        *MEMORY_APPEND(runs->dots, runs->count) =
            (Dot){(double)own->timed[at].run, exp(own->observations[at].value),
                  tick_of(&trend->history.runs[own->timed[at].run]), own->observations[at].is_outlier};
    Curve *levels = chart_add_curve(&chart, STROKE_LEVEL);
    for (size_t i = 0; i <= own->steps.count; i++) {
        size_t first = i ? own->steps.items[i - 1].at : 0,
               last = (i < own->steps.count ? own->steps.items[i].at : own->count) - 1;
        double level = exp(own->observations[first].level);
        *MEMORY_APPEND(levels->dots, levels->count) = (Dot){(double)own->timed[first].run - 0.5, level};
        *MEMORY_APPEND(levels->dots, levels->count) = (Dot){(double)own->timed[last].run + 0.5, level};
        *MEMORY_APPEND(levels->dots, levels->count) = (Dot){NAN, NAN};
    }
    add_marks(&chart, trend, own);
    return chart;
}

/* Failures first; then by the largest step that the machine does not explain. */
static double weight_of(const CaseTrend *own) {
    double weight = 0;
    for (size_t i = 0; i < own->steps.count; i++) {
        const Step *step = &own->steps.items[i];
        weight = fmax(weight, fabs(step->after - step->before) + (step_is_explained(own, step) ? 0 : 100));
    }
    return weight + (own->fails ? 1000 : 0);
}

static int by_weight(const void *left, const void *right) {
    const CaseTrend *a = *(const CaseTrend *const *)left, *b = *(const CaseTrend *const *)right;
    return weight_of(a) != weight_of(b) ? (weight_of(a) < weight_of(b) ? 1 : -1) : (a > b) - (a < b);
}

/* Those that have a time. The caller frees the list. */
static const CaseTrend **sort_cases(const Trend *trend, size_t *count) {
    const CaseTrend **cases = memory_new(trend->count, sizeof(const CaseTrend *));
    *count = 0;
    for (size_t i = 0; i < trend->count; i++)
        if (trend->cases[i].count)
            cases[(*count)++] = &trend->cases[i];
    qsort(cases, *count, sizeof(const CaseTrend *), by_weight);
    return cases;
}

static void write_charts(const Page *page, const CaseTrend *const cases[], size_t count) {
    fputs("<div class=charts>\n", page->file);
    for (size_t i = 0; i < count; i++) {
        Chart chart = chart_of(page->trend, cases[i]);
        page_figure(page, cases[i]->name.data, "", &chart);
        chart_free(&chart);
    }
    fputs("</div>\n", page->file);
}

/* The newest first. */
static void write_changes(const Page *page, const ChangePoint points[], size_t count) {
    page_open_table(page, "", "case|>time|~before|~after");
    for (size_t end = count, first = count; end; end = first) {
        while (first && points[first - 1].run == points[end - 1].run)
            first--;
        const Run *run = &page->trend->history.runs[points[first].run];
        markup_write(page->file, "<tr><td colspan=4><strong>%s</strong> <small>after %s</small>\n",
                     run->name.text, run[-1].name.text);
        for (const ChangePoint *point = points + first; point < points + end; point++) {
            const Step *step = point->step;
            const char *field = point->own->changed[step->at];
            markup_write(page->file,
                         "<tr><td class=case>%s <small>%s%s</small><td class=n><span class=%s>%s</span> "
                         "<span class=margin>%s</span><td class=\"n wide\">%s<td class=\"n wide\">%s\n",

                         point->own->name.data, field ? "with a new " : "", field ? field : "",
                         field                        ? "tie"
                         : step->after > step->before ? "loss"
                                                      : "win",
                         step_label(step).text, step_margin_label(step).text,
                         label_time(exp(step->before)).text, label_time(exp(step->after)).text);
        }
    }
    page_close_table(page);
}

static void write_events(const Page *page) {
    const Trend *trend = page->trend;
    size_t count, unexplained = 0;
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++)
        if (own->ruling == RULING_MISSING && unexplained++ < OPEN_CHANGES)
            markup_write(page->file, "<p><b class=\"tag fail\">missing</b> %s <small>%s</small>\n",
                         own->name.data, own->note);
    for (size_t run = 1; run < trend->history.run_count; run++) {
        Text machines = {0};
        trend_describe_machines(&machines, trend, run);
        if (machines.length)
            markup_write(page->file, "<p>At %s, %s.\n", trend->history.runs[run].name.text, machines.data);
        text_free(&machines);
    }
    ChangePoint *points = trend_list_changes(trend, &count);
    size_t shown = size_min(count, MOST_CHANGES);
    if (count) {
        fprintf(page->file, "<details%s><summary>%zu change point%s%s</summary>\n",
                count <= OPEN_CHANGES ? " open" : "", count, plural(count),
                shown < count ? " <small>the newest are shown</small>" : "");
        write_changes(page, points + count - shown, shown);
        fputs("</details>\n", page->file);
    }
    free(points);
}

void over_time_write(const Page *page) {
    if (!page->trend)
        return;
    Text span = {0};
    trend_describe_span(&span, page->trend);
    markup_write(page->file, "<p>%s The rest of this page shows each case's newest row.\n", span.data);
    text_free(&span);
    write_events(page);
    size_t count, open = 2;
    const CaseTrend **cases = sort_cases(page->trend, &count);
    while (open < size_min(count, OPEN_CHARTS) && cases[open]->steps.count)
        open += 2;
    open = size_min(open, count);
    size_t more = size_min(count, MOST_CHARTS) - open;
    write_charts(page, cases, open);
    if (more) {
        fprintf(page->file, "<details><summary>%zu more chart%s</summary>\n", more, plural(more));
        write_charts(page, cases + open, more);
        if (count > MOST_CHARTS)
            fputs("<p>Others are left out; <code>--where</code> chooses cases.\n", page->file);
        fputs("</details>\n", page->file);
    }
    free(cases);
}

void over_time_remark(const Page *page, Remarks *remarks) {
    const Trend *trend = page->trend;
    if (!trend)
        return;
    size_t count, slower = trend->tally[RULING_SLOWER], missing = trend->tally[RULING_MISSING],
                  doubtful = trend->tally[RULING_INCONCLUSIVE];
    ChangePoint *points = trend_list_changes(trend, &count), *shown = NULL;
    for (size_t i = 0; i < count; i++) {
        bool is_culprit =
            points[i].own->ruling == RULING_SLOWER && points[i].step->after > points[i].step->before;
        if ((!slower || is_culprit) && (!shown || points[i].run > shown->run))
            shown = &points[i];
    }
    Grade grade = slower || missing           ? GRADE_FAIL
                  : doubtful                  ? GRADE_WARN
                  : trend->tally[RULING_SAME] ? GRADE_PASS
                                              : GRADE_NONE;
    Text *text = remarks_add(remarks, grade, "trend");
    text_append(text, "%zu %s %s change point%s", trend->history.run_count,
                trend->history.run_count == 1 ? "run has" : "runs have",
                count ? label_printf("%zu", count).text : "no", count ? plural(count) : "");
    text_append(text, "%s.",
                count || trend->tally[RULING_SAME] ? "" : ", but are too few to show a small one");
    if (slower || missing || doubtful) {
        text_append(text, " In the newest run");
        const size_t counts[] = {slower, missing, doubtful};
        const char *const words[] = {"slower", "missing", "perhaps slower"};
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            if (counts[i])
                text_append(text, ", %zu %s %s", counts[i], counts[i] == 1 ? "case is" : "cases are",
                            words[i]);
        text_append(text, ".");
    }
    const char *field = shown ? shown->own->changed[shown->step->at] : NULL;
    if (shown)
        text_append(text, " The latest %s: %s in the time of %s, at %s%s%s.", slower ? "slowdown" : "change",
                    step_label(shown->step).text, shown->own->name.data,
                    trend->history.runs[shown->run].name.text, field ? ", with a new " : "",
                    field ? field : "");
    free(points);
}

static bool write_picture(FILE *file, const void *context, Error *error) {
    (void)error;
    enum { MARGIN = 14, HEAD = 56, CAPTION = 22, LETTERS = 62 };
    const Trend *trend = context;
    size_t all, cell_width = CHART_WIDTH + MARGIN, cell_height = CHART_HEIGHT + CAPTION + MARGIN;
    const CaseTrend **cases = sort_cases(trend, &all);
    size_t count = size_min(all, MOST_CHARTS), columns = count > 4 ? 3 : 2,
           width = MARGIN + columns * cell_width,
           height = HEAD + size_divide_up(count, columns) * cell_height;
    fprintf(
        file,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" viewBox=\"0 0 %zu %zu\">\n"
        "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
        width, height, width, height, embedded_chart);
    Text span = {0}, verdict = {0};
    trend_describe_span(&span, trend);
    if (count < all)
        text_append(&span, " %zu %s drawn.", count, count == 1 ? "case is" : "cases are");
    trend_describe_verdict(&verdict, trend);
    markup_write(file,
                 "<text class=\"caption\" x=\"14\" y=\"22\">%s</text><text x=\"14\" y=\"40\">%s</text>\n",
                 verdict.data, span.data);
    for (size_t i = 0; i < count; i++) {
        fprintf(file, "<g transform=\"translate(%zu %zu)\"><text class=\"caption\" y=\"-6\"",
                MARGIN + i % columns * cell_width, HEAD + CAPTION + i / columns * cell_height);
        if (cases[i]->name.length > LETTERS)
            fprintf(file, " textLength=\"%d\" lengthAdjust=\"spacingAndGlyphs\"", CHART_WIDTH);
        markup_write(file, ">%s</text>", cases[i]->name.data);
        Chart chart = chart_of(trend, cases[i]);
        chart_write(file, &chart);
        chart_free(&chart);
        fputs("</g>\n", file);
    }
    fputs("</svg>\n", file);
    text_free(&span);
    text_free(&verdict);
    free(cases);
    return true;
}

bool report_draw_trend(const Trend *trend, const char *output, Error *error) {
    return file_write_atomic(output, write_picture, trend, error);
}
