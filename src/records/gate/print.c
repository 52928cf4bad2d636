/* A comparison as a table, Markdown or JUnit XML, and as an exit code. */
#include "src/records/gate/gate.h"

#include "base/suggest.h"
#include "base/terminal.h"
#include "src/records/markup.h"
#include "src/records/utf8.h"

#include <math.h>
#include <string.h>

/* A pull request's comment holds 65536 characters. */
enum { TABLE_ROWS = 1000, MARKDOWN_ROWS = 100, FIGURES_WIDTH = 42 };

bool gate_read_format(const char *name, GateFormat *format, Error *error) {
    static const char *const names[] = {"table", "markdown", "junit"};
    for (*format = GATE_TABLE; *format <= GATE_JUNIT; ++*format)
        if (!name || strcmp(name, names[*format]) == 0)
            return true;
    return error_set(error, ERROR_USAGE, "--format takes table, markdown or junit, not '%s'%s", name,
                     suggest_hint_from(name, "table markdown junit").text);
}

typedef struct Cells {
    Text name;
    Label base, fresh, ratio, interval;
} Cells;

static Label time_of(const IndexedCase *known) {
    return known && known->round_count && known->row->status == STATUS_OK
               ? label_time(indexed_case_median(known))
               : label_printf("-");
}

/* Free its name. */
static Cells cells_of(const Comparison *comparison, const Change *change) {
    Cells cells = {.base = time_of(change->base), time_of(change->fresh), {"-"}, {"-"}};
    case_name(&cells.name, change_row(change), comparison->base.identity.has_host);
    if (!isnan(change->ratio))
        cells.ratio = label_printf("%.3f", change->ratio);
    if (!isnan(change->low))
        cells.interval = label_printf("%.3f to %.4g", change->low, change->high);
    if (change->high < 100)
        cells.interval = label_printf("%.3f to %.3f", change->low, change->high);
    return cells;
}

static Text summarise(const Comparison *comparison) {
    Text counts = {0}, summary = {0};
    for (Ruling ruling = 0; ruling < RULING_COUNT; ruling++)
        if (comparison->tally[ruling])
            text_append_item(&counts, ", ",
                             label_printf("%zu %s", comparison->tally[ruling], ruling_name(ruling)).text);
    const char *outcome = comparison->failures    ? "fail"
                          : !comparison->compared ? "fail, since no times could be compared"
                          : !comparison->settled  ? "no case was settled"
                                                  : "pass";
    text_append(&summary, "%s: %s", outcome, text_string(&counts));
    text_free(&counts);
    return summary;
}

static Text name_devices(const Comparison *comparison) {
    enum { MOST_NAMED = 6 };
    Words models = {0};
    Text text = {0};
    const ResultIndex *indexes[] = {&comparison->base, &comparison->fresh};
    for (size_t b = 0; b < COUNT_OF(indexes); b++)
        for (size_t i = 0; i < indexes[b]->count && models.count < MOST_NAMED; i++)
            if (*indexes[b]->cases[i].row->device)
                words_intern(&models, indexes[b]->cases[i].row->device);
    text_append(&text, "New time over old%s",
                comparison->is_relative ? ", each against its own library or ceiling" : "");
    for (size_t i = 0; i < models.count; i++)
        text_append(&text, "%s%s", i ? "; " : ", on ", models.items[i]);
    words_free(&models);
    return text;
}

static void print_wrapped(FILE *file, const char *text, int indent) {
    Text clean = {0};
    text_append(&clean, "%*s", indent, "");
    utf8_append_printable(&clean, text, SIZE_MAX);
    terminal_wrap(file, clean.data, 0, indent + 2);
    text_free(&clean);
}

/* The figures go below a name that leaves no room for them, and so does a note. */
static void print_change(const Comparison *comparison, const Change *change, int verdicts, int names,
                         FILE *file) {
    Cells cells = cells_of(comparison, change);
    fprintf(file, "%-*s  ", verdicts, ruling_name(change->ruling));
    char *rest = cells.name.data;
    /* One that is wider than the line breaks before a slash. */
    size_t room = (size_t)(terminal_width(file) - verdicts - 2);
    for (char *slash; strlen(rest) > room && (slash = memrchr(rest + 1, '/', room)); rest = slash)
        fprintf(file, "%.*s\n%*s", (int)(slash - rest), rest, verdicts + 2, "");
    markup_plain(file, rest, names);
    if (terminal_columns(rest) > names)
        fprintf(file, "\n%*s", verdicts + 2 + names, "");
    fprintf(file, " %8s %8s %6s  %s\n", cells.base.text, cells.fresh.text, cells.ratio.text,
            cells.interval.text);
    if (*change->note)
        print_wrapped(file, change->note, verdicts + 4);
    text_free(&cells.name);
}

static void print_table(const Comparison *comparison, const char *title, const char *summary, FILE *file) {
    size_t shown = size_min(comparison->count, TABLE_ROWS), verdicts = strlen("verdict"),
           names = strlen("case");
    for (size_t i = 0; i < shown; i++) {
        Cells cells = cells_of(comparison, &comparison->changes[i]);
        verdicts = size_max(verdicts, strlen(ruling_name(comparison->changes[i].ruling)));
        names = size_max(names, utf8_count(cells.name.data));
        text_free(&cells.name);
    }
    names = size_min(names, (size_t)terminal_width(file) - FIGURES_WIDTH - verdicts - 2);
    print_wrapped(file, title, 0);
    fprintf(file, "%-*s  %-*s %8s %8s %6s  %s\n", (int)verdicts, "verdict", (int)names, "case", "old", "new",
            "ratio", "95% interval");
    for (const Change *change = comparison->changes; change < comparison->changes + shown; change++)
        print_change(comparison, change, (int)verdicts, (int)names, file);
    if (shown < comparison->count)
        fprintf(file, "and %zu more, which --format=junit lists\n", comparison->count - shown);
    print_wrapped(file, summary, 0);
}

static void print_markdown(const Comparison *comparison, const char *title, const char *summary, FILE *file) {
    size_t shown = size_min(comparison->count, MARKDOWN_ROWS);
    fprintf(file, "### gpubench %s\n\n", summary);
    markup_markdown(file, title);
    fputs(".\n\n| verdict | case | old | new | ratio | 95% interval | note |\n| --- | --- | ---: | ---: | "
          "---: | --- | --- |\n",
          file);
    for (const Change *change = comparison->changes; change < comparison->changes + shown; change++) {
        Cells cells = cells_of(comparison, change);
        const char *bold = change->fails ? "**" : "";
        fprintf(file, "| %s%s%s | ", bold, ruling_name(change->ruling), bold);
        markup_markdown(file, cells.name.data);
        fprintf(file, " | %s | %s | %s | %s | ", cells.base.text, cells.fresh.text, cells.ratio.text,
                cells.interval.text);
        markup_markdown(file, label_printf("%s", change->note).text);
        fputs(" |\n", file);
        text_free(&cells.name);
    }
    if (shown < comparison->count)
        fprintf(file, "\nAnd %zu more, none of them worse.\n", comparison->count - shown);
}

static bool is_undecided(const Change *change) {
    return !change->fails && (change->ruling < RULING_NEW || isnan(change->ratio));
}

static void print_test(const Comparison *comparison, const Change *change, FILE *file) {
    Cells cells = cells_of(comparison, change);
    fputs("<testcase classname=\"gpubench.", file);
    markup_html(file, change_row(change)->workload);
    fputs("\" name=\"", file);
    markup_html(file, cells.name.data);
    double nanoseconds = change->fresh ? indexed_case_median(change->fresh) : NAN;
    fprintf(file, "\" time=\"%.9f\">", isnan(nanoseconds) ? 0 : nanoseconds / 1e9);
    Text message = {0};
    text_append(&message, "%s", ruling_name(change->ruling));
    if (!isnan(change->ratio))
        text_append(&message, ": %s to %s, ratio %s (%s)", cells.base.text, cells.fresh.text,
                    cells.ratio.text, cells.interval.text);
    text_append(&message, "%s%s", *change->note ? "; " : "", change->note);
    fputs(change->fails          ? "<failure message=\""
          : is_undecided(change) ? "<skipped message=\""
                                 : "<system-out>",
          file);
    markup_html(file, message.data);
    fputs(change->fails || is_undecided(change) ? "\"/></testcase>\n" : "</system-out></testcase>\n", file);
    text_free(&message);
    text_free(&cells.name);
}

static void print_junit(const Comparison *comparison, const char *title, FILE *file) {
    size_t skipped = 0;
    for (size_t i = 0; i < comparison->count; i++)
        skipped += is_undecided(&comparison->changes[i]);
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"gpubench\" "
            "tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n"
            "<properties><property name=\"ratio\" value=\"",
            comparison->count, comparison->failures, skipped);
    markup_html(file, title);
    fputs("\"/></properties>\n", file);
    for (size_t i = 0; i < comparison->count && !ferror(file); i++)
        print_test(comparison, &comparison->changes[i], file);
    fputs("</testsuite>\n</testsuites>\n", file);
}

void gate_print(const Comparison *comparison, GateFormat format, FILE *file) {
    Text title = name_devices(comparison), summary = summarise(comparison);
    if (format == GATE_JUNIT)
        print_junit(comparison, title.data, file);
    else
        (format == GATE_MARKDOWN ? print_markdown : print_table)(comparison, title.data, summary.data, file);
    text_free(&title);
    text_free(&summary);
}

void gate_conclude(const Comparison *comparison, Error *error) {
    const Change *worst = comparison->changes;
    if (!comparison->failures && !comparison->compared)
        error_set(error, ERROR_SYSTEM,
                  "no times could be compared; the gate needs a case that is ok on both sides%s",
                  comparison->is_relative ? ", with a library or a ceiling" : "");
    else if (!comparison->failures && !comparison->settled)
        fputs("gpubench: warning: no case was settled, so a slowdown is not ruled out; --strict makes that a "
              "failure\n",
              stderr);
    if (!comparison->failures)
        return;
    while (!worst->fails)
        worst++;
    Cells cells = cells_of(comparison, worst);
    error_set(error, ERROR_WRONG, "%zu of %zu case%s %s the gate; the worst is %s: %s", comparison->failures,
              comparison->count, plural(comparison->count), comparison->failures == 1 ? "fails" : "fail",
              ruling_name(worst->ruling), cells.name.data);
    text_free(&cells.name);
}
