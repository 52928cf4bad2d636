/* gpubench report */
#include "src/cli/commands.h"

#include "base/memory.h"
#include "bench/workload.h"
#include "src/cli/files.h"
#include "src/records/query/speedup.h"
#include "src/records/report/report.h"

#include <stdlib.h>
#include <string.h>

static const char *summary_of(const char *name) {
    const Workload *workload = workload_find(name);
    return workload ? workload->summary : "";
}

/* All the node check's rows, whatever --where keeps, since a device is judged by its siblings. */
static void gather_checks(const FilteredRows *filtered, const Words *paths, Results *checks) {
    for (size_t f = 0; f < filtered->file_count; f++) {
        const Results *file = &filtered->files[f];
        size_t first = checks->count, tests = 0;
        for (size_t i = 0; i < file->count; i++) {
            Row row = file->rows[i];
            row.host = *row.host ? row.host : file_name(paths->items[f]);
            tests += row_is_check(&row) && !row_is_timeline(&row);
            /* A timeline is not judged, but its last row names the node of a file that ends in it. */
            if (row_is_check(&row) && (!row_is_timeline(&row) || i + 1 == file->count))
                results_add(checks, &row);
        }
        if ((file->cut_line || !tests) && checks->count > first)
            check_mark_cut(checks);
    }
}

static const Grade grades[] = {[HEALTH_UNJUDGED] = GRADE_NONE,
                               [HEALTH_PASS] = GRADE_PASS,
                               [HEALTH_WARN] = GRADE_WARN,
                               [HEALTH_FAIL] = GRADE_FAIL};

static FleetSubject convert_subject(const Subject *subject) {
    FleetSubject own = {subject->findings->row, subject->is_node, grades[subject->health]};
    for (const Finding *finding = subject->findings; finding < subject->findings + subject->count; finding++)
        *MEMORY_APPEND(own.findings, own.count) =
            (FleetFinding){finding->row, grades[finding->health], finding->reason};
    if (subject->gap.length)
        *MEMORY_APPEND(own.findings, own.count) = (FleetFinding){NULL, GRADE_FAIL, subject->gap.data};
    return own;
}

/* Of the hosts that --where kept. */
static Fleet convert_judgement(const Judgement *judgement, const FilteredRows *filtered) {
    Words hosts = {0};
    for (size_t i = 0; i < filtered->count; i++) {
        const Row *row = filtered->entries[i].row;
        if (row_is_check(row) && (!hosts.count || strcmp(hosts.items[hosts.count - 1], row->host) != 0))
            words_intern(&hosts, row->host);
    }
    Fleet fleet = {.of_count = grades[judgement->of_host_count], judgement->host_count_reason.text};
    for (size_t i = 0; i < judgement->subject_count; i++)
        if (words_contain(&hosts, judgement->subjects[i].findings->row->host) || words_contain(&hosts, ""))
            *MEMORY_APPEND(fleet.subjects, fleet.count) = convert_subject(&judgement->subjects[i]);
    words_free(&hosts);
    return fleet;
}

void report_write_page(const Arguments *arguments, const FilteredRows *filtered, const char *output,
                       const Trend *trend, Error *error) {
    Results checks = {0};
    gather_checks(filtered, &arguments->operands, &checks);
    Criteria criteria = check_read_criteria(arguments, error);
    if (!checks.count && (criteria.expected || criteria.expected_nodes || criteria.max_age_s))
        error_set(error, ERROR_USAGE,
                  "--expect-devices, --expect-nodes and --max-age judge files from 'gpubench check'; give "
                  "some, or drop the option");
    Judgement judgement = checks.count ? check_judge(checks.rows, checks.count, criteria) : (Judgement){0};
    ReportRequest request = {output,
                             arguments_value(arguments, "against"),
                             arguments_values(arguments, "where"),
                             convert_judgement(&judgement, filtered),
                             trend,
                             summary_of,
                             arguments_value(arguments, "findings")};
    if (error_ok(error))
        report_write(filtered, &request, error);
    for (size_t i = 0; i < request.fleet.count; i++)
        free(request.fleet.subjects[i].findings);
    free(request.fleet.subjects);
    judgement_free(&judgement);
    results_free(&checks);
}

bool report_is_page(const char *path) {
    return file_has_extension(path, ".html") || file_has_extension(path, ".htm");
}

void report_command(const Arguments *arguments, Error *error) {
    const char *output = arguments_value(arguments, "output"), *page = output ? output : "report.html",
               *against = arguments_value(arguments, "against");
    if (!arguments->operands.count)
        error_set(error, ERROR_USAGE,
                  "name a results file; 'gpubench run WORKLOAD --shmoo --csv=FILE' makes one");
    Files files = {0};
    files_add_inputs(&files, &arguments->operands, error);
    files_add_output(&files, "output", page, error);
    if (!report_is_page(page))
        error_set(error, ERROR_USAGE, "--output '%s' must end in .html", page);
    FilteredRows filtered = {0};
    if (error_ok(error) && file_check_writable(page, error) &&
        filtered_rows_load(&arguments->operands, arguments_values(arguments, "where"), &filtered, error) &&
        (!against || speedups_find(&filtered, against, error)))
        report_write_page(arguments, &filtered, page, NULL, error);
    if (error_ok(error) && !output)
        puts("The report is in report.html.");
    filtered_rows_free(&filtered);
    files_release(&files);
}
