/* gpubench check */
#include "src/cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "src/check/tests.h"
#include "src/cli/files.h"
#include "src/cli/select.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEVICES = 4096 };

static const double DEFAULT_DURATION_NS = 10e9;

static CheckPlan read_plan(const Arguments *arguments, Error *error) {
    CheckPlan plan = {arguments_value(arguments, "backend"), arguments_values(arguments, "device"),
                      arguments_count(arguments, "expect-devices", 1, MOST_DEVICES, 0, error),
                      DEFAULT_DURATION_NS, select_max_memory(arguments, error)};
    arguments_seconds(arguments, "duration", &plan.duration_ns, error);
    if (plan.backend)
        check_find_backend(plan.backend, &(BackendId){0}, error);
    if (plan.only && arguments->ranks)
        error_set(error, ERROR_USAGE, "each rank takes a device by its rank on its node; drop --device");
    for (size_t i = 0; plan.only && i < plan.only->count; i++) {
        const char *index = plan.only->items[i];
        if (index[strspn(index, "0123456789")] && strcmp(index, "all") != 0)
            error_set(error, ERROR_USAGE, "--device takes indices or all, not '%s'", index);
    }
    return plan;
}

/* The last check's file must not speak for a node that dies in this one. */
static void mark_unfinished(Writer *writer, Error *error) {
    Results marker = {0};
    check_add_unfinished(&marker);
    writer_replace(writer, marker.rows, marker.count, error);
    results_free(&marker);
}

static void save(const Judgement *judgement, Writer *writer, Error *error) {
    Results judged = {0};
    judgement_record(judgement, &judged);
    writer_replace(writer, judged.rows, judged.count, error);
    results_free(&judged);
}

static void conclude_node(const Arguments *arguments, const Results *results, Criteria criteria,
                          Writer *writer, Error *error) {
    Judgement judgement = check_judge(results->rows, results->count, criteria);
    if (writer)
        save(&judgement, writer, error);
    const char *csv = arguments_value(arguments, "csv");
    judgement_print(&judgement, csv && strcmp(csv, "-") == 0 ? stderr : stdout);
    /* Having nothing to test is a failure where the node is known to have had devices. */
    if (stdout_flush(error) &&
        (criteria.expected || criteria.baseline || judgement_require_test(&judgement, error)))
        judgement_conclude(&judgement, arguments_value(arguments, "strict"), error);
    judgement_free(&judgement);
}

static void check_node(const Arguments *arguments, const CheckPlan *plan, Criteria criteria, Files *files,
                       Error *error) {
    const Ranks *ranks = arguments->ranks;
    bool leads = ranks_is_first(ranks);
    Writer *writer = leads ? files_open_writer(files, "csv", arguments_value(arguments, "csv"), error) : NULL;
    if (writer && writer_is_file(writer))
        mark_unfinished(writer, error);
    if (error_ok(error) && leads && isatty(STDERR_FILENO))
        fprintf(stderr, "Checking each device alone, then all under load for %g s.\n",
                plan->duration_ns / 1e9);
    Results results = {0};
    if (ranks ? check_measure_ranks(plan, ranks, &results, error)
              : error_ok(error) && check_measure(plan, &results, error))
        conclude_node(arguments, &results, criteria, writer, error);
    writer_close(writer, error);
    results_free(&results);
}

static bool has_node_row(const Results *results) {
    for (size_t i = 0; i < results->count; i++)
        if (test_of(&results->rows[i]) == TEST_DEVICES)
            return true;
    return false;
}

static bool read_file(const char *path, bool must_be_check, Results *results, Error *error) {
    if (!reader_load(path, results, error))
        return false;
    return !must_be_check || has_node_row(results) ||
           error_set(error, ERROR_USAGE, "%s holds no node check; 'gpubench check --csv=FILE' writes one",
                     file_name(path));
}

/* An unfinished check has nothing to compare with, and so would let any node through. */
static void read_baseline(const char *path, bool must_be_check, Results *baseline, Error *error) {
    if (!read_file(path, must_be_check, baseline, error))
        return;
    bool has_test = false;
    for (const Row *row = baseline->rows; row < baseline->rows + baseline->count; row++)
        has_test |= row->status == STATUS_OK && test_of(row) != TEST_DEVICES;
    if (!has_test || baseline->cut_line)
        error_set(error, ERROR_USAGE, "the baseline %s is unfinished, or no test ran in it; give a whole one",
                  file_name(path));
}

/* What was lost may have been a failure, or the start of another node's rows. */
void check_mark_cut(Results *file) {
    Row last = file->rows[file->count - 1];
    check_add_unfinished(file);
    Row *marker = &file->rows[file->count - 1];
    marker->host = last.host;
    marker->date = last.date;
    marker->reason = "unfinished: the file ends in the middle of a row";
}

static void conclude_fleet(const Arguments *arguments, const Row rows[], size_t count, Criteria criteria,
                           Error *error) {
    Judgement judgement = check_judge(rows, count, criteria);
    judgement_print(&judgement, stdout);
    if (stdout_flush(error))
        judgement_conclude(&judgement, arguments_value(arguments, "strict"), error);
    judgement_free(&judgement);
}

static void check_fleet(const Arguments *arguments, Criteria criteria, Error *error) {
    static const char *const live_options[] = {"backend", "device", "duration", "max-memory", "csv"};
    for (size_t i = 0; i < COUNT_OF(live_options); i++)
        if (arguments_value(arguments, live_options[i]))
            error_set(error, ERROR_USAGE, "--%s is for checking this node; drop it, or the files",
                      live_options[i]);
    const Words *paths = &arguments->operands;
    Results *files = memory_new(paths->count, sizeof *files);
    Row *rows = NULL;
    size_t count = 0;
    for (size_t f = 0; f < paths->count && error_ok(error); f++) {
        if (read_file(paths->items[f], criteria.expected, &files[f], error) && files[f].cut_line)
            check_mark_cut(&files[f]);
        if (count + files[f].count > READER_ROW_LIMIT)
            error_set(error, ERROR_USAGE, "the files have more than %d rows; give fewer", READER_ROW_LIMIT);
        for (size_t i = 0; i < files[f].count && error_ok(error); i++) {
            Row *row = MEMORY_APPEND(rows, count);
            *row = files[f].rows[i];
            row->host = *row->host ? row->host : file_name(paths->items[f]);
        }
    }
    if (error_ok(error))
        conclude_fleet(arguments, rows, count, criteria, error);
    for (size_t f = 0; f < paths->count; f++)
        results_free(&files[f]);
    free(files);
    free(rows);
}

void check_command(const Arguments *arguments, Error *error) {
    CheckPlan plan = read_plan(arguments, error);
    const char *path = arguments_value(arguments, "baseline");
    Files files = {0};
    files_add_input(&files, path, error);
    files_add_inputs(&files, &arguments->operands, error);
    Results baseline = {0};
    if (path && error_ok(error))
        read_baseline(path, !arguments->operands.count, &baseline, error);
    Criteria criteria = {path ? &baseline : NULL, plan.expected};
    if (arguments->operands.count)
        check_fleet(arguments, criteria, error);
    else
        check_node(arguments, &plan, criteria, &files, error);
    results_free(&baseline);
    files_release(&files);
}
