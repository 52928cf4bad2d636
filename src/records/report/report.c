/* The report's frame: its contents, and the order of its parts. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "embedded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SECTIONS = 64 };

static void write_standing(const Page *page, const Section *section) {
    Standing standing = headline_standing(section, section->headline);
    if (standing.compared < 2)
        return;
    Text place = {0}, worst = {0};
    page_append_place(&place, page, section->headline->row);
    page_append_shared(&worst, page, (RowGroup){(Entry *)standing.worst, 1},
                       "variant backend machine threads");
    markup_write(page->file,
                 "<p>On %s, <code>tuned</code> averages %s the speed of the fastest library, over %s cases. "
                 "Its worst is %s, at %s.\n",
                 place.data, ratio_label(standing.mean).text, label_printf("%zu", standing.compared).text,
                 ratio_label(standing.worst_ratio).text, text_string(&worst));
    text_free(&place);
    text_free(&worst);
}

static void write_section(const Page *page, const Section *section) {
    markup_write(page->file, "<section id=%s><h2>%s <small>%s</small></h2>\n", section->anchor.text,
                 section->workload, page->request->summary_of(section->workload));
    write_standing(page, section);
    hierarchy_write(page, section);
    ladders_write_main(page, section);
    ladders_write_devices(page, section);
    sweeps_write(page, section);
    ladders_write_others(page, section);
    end_to_end_write(page, section);
    ladders_write_cases(page, section);
    fputs("</section>\n", page->file);
}

static const struct {
    const char *anchor, *title;
    void (*write)(const Page *page); /* NULL stands for the workloads */
} parts[] = {
    {"fleet", "Fleet", fleet_write},
    {"failures", "Wrong or failed", notes_write_failures},
    {"trend", "Trend", over_time_write},
    {"comparison", "Machines compared", machines_write_comparison},
    {0},
    {"roofline", "Roofline", roofline_write},
    {"warnings", "Warnings and skips", notes_write_doubts},
    {"machines", "Devices", machines_write_list},
};

static void write_contents(const Page *page, char *const bodies[]) {
    size_t count = page->section_count;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        count += bodies[i] && *bodies[i];
    if (count < 2)
        return;
    fputs("<nav aria-label=Contents>", page->file);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (size_t s = 0; !parts[i].write && s < page->section_count; s++)
            markup_write(page->file, "<a href=\"#%s\">%s</a>", page->sections[s].anchor.text,
                         page->sections[s].workload);
        if (bodies[i] && *bodies[i])
            markup_write(page->file, "<a href=\"#%s\">%s</a>", parts[i].anchor, parts[i].title);
    }
    fputs("</nav>\n", page->file);
}

static void write_head(const Page *page) {
    Text title = {0};
    setting_append_title(&title, page);
    markup_write(page->file,
                 "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
                 "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
                 "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
                 "'unsafe-inline'\">\n"
                 "<title>gpubench: %s</title>\n",
                 title.data);
    fprintf(page->file, "<style>\n%s%s</style>\n", embedded_chart, embedded_report);
    markup_write(page->file, "<h1>%s</h1>\n", title.data);
    text_free(&title);
}

/* The parts are written to memory first, since the contents list only those that have something. */
static bool write_page(FILE *file, const void *context, Error *error) {
    Page page = *(const Page *)context;
    char *bodies[COUNT_OF(parts)] = {0};
    for (size_t i = 0, length; i < COUNT_OF(parts); i++) {
        if (!parts[i].write)
            continue;
        if ((page.file = open_memstream(&bodies[i], &length)))
            parts[i].write(&page);
        if (!page.file || fclose(page.file) != 0)
            error_set(error, ERROR_SYSTEM,
                      "no memory for the report; give fewer rows, or choose with --where");
    }
    page.file = file;
    write_head(&page);
    findings_write(&page);
    write_contents(&page, bodies);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (size_t s = 0; !parts[i].write && s < page.section_count; s++)
            write_section(&page, &page.sections[s]);
        if (bodies[i] && *bodies[i])
            fprintf(file, "<section id=%s><h2>%s</h2>\n%s</section>\n", parts[i].anchor, parts[i].title,
                    bodies[i]);
        free(bodies[i]);
    }
    fputs("</html>\n", file);
    return error_ok(error);
}

static bool is_case(const Row *row) {
    return !row_is_check(row);
}

static size_t count_groups(RowGroup rows, const char *fields) {
    Grouping grouping = grouping_by(rows.entries, rows.count, fields);
    size_t count = grouping.count;
    grouping_free(&grouping);
    return count;
}

static bool is_on_one_device(const Row *row) {
    return !row_is_split(row);
}

/* With each case there once, the file that it came from no longer sets it apart. */
static bool make_sections(Page *page, Grouping *workloads, Error *error) {
    for (size_t i = 0; i < page->cases.count; i++)
        page->cases.entries[i].file = "";
    steps_find(page->cases.entries, page->cases.count);
    RowGroup single = rows_keep(page->cases, is_on_one_device), timed = rows_keep(page->cases, row_is_timed);
    page->has_several_hosts = count_groups(page->cases, "host") > 1;
    page->has_several_models = count_groups(single, "backend host device_index device") >
                               count_groups(single, "backend host device_index");
    *workloads = grouping_by(timed.entries, timed.count, "workload");
    free(single.entries);
    free(timed.entries);
    if (workloads->count > MOST_SECTIONS)
        return error_set(error, ERROR_USAGE,
                         "%zu workloads are past the limit of %d; choose some with --where", workloads->count,
                         MOST_SECTIONS);
    for (size_t i = 0; i < workloads->count; i++) {
        RowGroup own = workloads->groups[i];
        const char *name = own.entries->row->workload;
        bool is_plain =
            strlen(name) < sizeof(Label) / 2 && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz_")];
        *MEMORY_APPEND(page->sections, page->section_count) =
            (Section){name, own, headline_choose(own),
                      is_plain ? label_printf("w-%s", name) : label_printf("w-%zu", i)};
    }
    return true;
}

bool report_write(const FilteredRows *filtered, const ReportRequest *request, Error *error) {
    RowGroup all = {filtered->entries, filtered->count}, rows = rows_keep(all, is_case);
    Page page = {.request = request, .checks = rows_keep(all, row_is_check), .trend = request->trend};
    Trend found = {0};
    if (!page.trend && rows.count &&
        trend_make(rows.entries, rows.count, &(Rules){0}, TREND_DEFAULT_RECENT, &found, error) &&
        snapshot_is_history(&found))
        page.trend = &found;
    page.cases = page.trend ? snapshot_of_history(page.trend) : snapshot_of_repeats(rows);
    page.repeat_count = page.trend ? 0 : rows.count - page.cases.count;
    Grouping workloads = {0};
    if (error_ok(error) && filtered_rows_check_limit(&(FilteredRows){.count = page.cases.count}, error) &&
        make_sections(&page, &workloads, error) &&
        file_write_atomic(request->output, write_page, &page, error) && request->prints_findings)
        findings_print(&page);
    grouping_free(&workloads);
    trend_free(&found);
    free(page.sections);
    free(page.cases.entries);
    free(page.checks.entries);
    free(rows.entries);
    return error_ok(error);
}
