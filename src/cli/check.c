/* gpubench check */
#include "src/cli/commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "src/check/tests.h"
#include "src/cli/check_progress.h"
#include "src/cli/files.h"
#include "src/cli/select.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 4096, MOST_NODES = 1 << 20, LONGEST_LOAD_DAYS = 30, OLDEST_DAYS = 10000 };

static const double DEFAULT_DURATION_S = 10;

typedef void Printer(const Judgement *judgement, FILE *file);

/* How the rows are to be judged and shown. */
typedef struct Judging {
    Criteria criteria;
    Printer *print;
    bool is_strict;
} Judging;

/* In seconds. */
static double read_duration(const Arguments *arguments, const char *name, int most_days, double fallback,
                            Error *error) {
    const char *text = arguments_value(arguments, name);
    double seconds = fallback;
    if (text && !duration_parse(text, 86400.0 * most_days, &seconds))
        error_set(error, ERROR_USAGE, "--%s takes a time of up to %dd, like 90s, 10m or 1.5h, not '%s'", name,
                  most_days, text);
    return seconds;
}

Criteria check_read_criteria(const Arguments *arguments, Error *error) {
    Criteria criteria = {NULL, arguments_count(arguments, "expect-devices", 1, MOST_DEVICES, 0, error),
                         arguments_count(arguments, "expect-nodes", 1, MOST_NODES, 0, error),
                         read_duration(arguments, "max-age", OLDEST_DAYS, 0, error)};
    if (arguments_value(arguments, "max-age") && criteria.max_age_s == 0)
        error_set(error, ERROR_USAGE, "--max-age=0 would fail every check; give a longer time");
    return criteria;
}

static Printer *read_format(const Arguments *arguments, Error *error) {
    static const struct {
        const char *name;
        Printer *print;
    } formats[] = {{"text", judgement_print},
                   {"json", judgement_print_json},
                   {"prometheus", judgement_print_prometheus},
                   {"line", judgement_print_line}};
    const char *name = arguments_value(arguments, "format");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!name || strcmp(name, formats[i].name) == 0)
            return formats[i].print;
    error_set(error, ERROR_USAGE, "--format takes text, json, prometheus or line, not '%s'%s", name,
              suggest_hint_from(name, "text json prometheus line").text);
    return judgement_print;
}

/* `names` ends with NULL. */
static void refuse_options(const Arguments *arguments, const char *const names[], const char *why,
                           Error *error) {
    for (; *names; names++)
        if (arguments_value(arguments, *names))
            error_set(error, ERROR_USAGE, "--%s %s", *names, why);
}

static CheckPlan read_plan(const Arguments *arguments, Error *error) {
    CheckPlan plan = {arguments_value(arguments, "backend"), arguments_values(arguments, "device"),
                      arguments_count(arguments, "expect-devices", 1, MOST_DEVICES, 0, error),
                      1e9 *
                          read_duration(arguments, "duration", LONGEST_LOAD_DAYS, DEFAULT_DURATION_S, error),
                      select_max_memory(arguments, error)};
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

/* A pipe has had the timeline already. */
static void save(const Judgement *judgement, const Results *results, Writer *writer, Error *error) {
    Results judged = {0};
    judgement_record(judgement, &judged);
    for (size_t i = 0; i < results->count && writer_is_file(writer); i++)
        if (row_is_timeline(&results->rows[i]))
            results_add(&judged, &results->rows[i]);
    writer_replace(writer, judged.rows, judged.count, error);
    results_free(&judged);
}

static void conclude_node(const Arguments *arguments, const Results *results, const Judging *judging,
                          Writer *writer, Error *error) {
    Criteria criteria = judging->criteria;
    Judgement judgement = check_judge(results->rows, results->count, criteria);
    if (writer)
        save(&judgement, results, writer, error);
    const char *csv = arguments_value(arguments, "csv");
    judging->print(&judgement, csv && strcmp(csv, "-") == 0 ? stderr : stdout);
    /* Having nothing to test is a failure where the node is known to have had devices. */
    if (stdout_flush(error) &&
        (criteria.expected || criteria.baseline || judgement_require_test(&judgement, error)))
        judgement_conclude(&judgement, judging->is_strict, error);
    judgement_free(&judgement);
}

static Writer *open_file(const char *pattern, Files *files, Error *error) {
    if (pattern && error_ok(error)) {
        Text path = {0};
        writer_expand_path(&path, pattern);
        file_make_folders_above(path.data);
        text_free(&path);
    }
    Writer *writer = files_open_writer(files, "csv", pattern, error);
    if (writer && writer_is_file(writer))
        mark_unfinished(writer, error);
    return writer;
}

static void check_node(const Arguments *arguments, CheckPlan plan, const Judging *judging, Files *files,
                       Error *error) {
    refuse_options(arguments, (const char *const[]){"max-age", NULL},
                   "is for stored checks; name their files", error);
    const Ranks *ranks = arguments->ranks;
    Writer *writer =
        ranks_is_first(ranks) ? open_file(arguments_value(arguments, "csv"), files, error) : NULL;
    CheckProgress progress = check_progress_start(writer, arguments_value(arguments, "progress"));
    plan.observer = check_progress_observer(&progress);
    Results results = {0};
    bool has_rows = ranks ? check_measure_ranks(&plan, ranks, &results, error)
                          : error_ok(error) && check_measure(&plan, &results, error);
    check_progress_end(&progress);
    if (has_rows)
        conclude_node(arguments, &results, judging, writer, error);
    writer_close(writer, error);
    results_free(&results);
}

static void run_self_test(const Arguments *arguments, const CheckPlan *plan, Error *error) {
    static const char *const others[] = {"csv",          "baseline", "duration", "format", "expect-devices",
                                         "expect-nodes", "max-age",  "strict",   NULL};
    refuse_options(arguments, others, "does not go with --self-test, which judges the check and not the node",
                   error);
    if (arguments->operands.count || arguments->ranks)
        error_set(error, ERROR_USAGE, "--self-test runs on this node alone, without files or MPI");
    if (error_ok(error))
        check_self_test(plan, stdout, error);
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

/* A fleet's timelines are most of its rows, and are not judged, so they are not kept. */
static void add_file(const char *path, bool must_be_check, Results *fleet, Error *error) {
    Results file = {0};
    if (read_file(path, must_be_check, &file, error) && file.cut_line)
        check_mark_cut(&file);
    size_t before = fleet->count;
    for (size_t i = 0; i < file.count && error_ok(error); i++) {
        Row row = file.rows[i];
        row.host = *row.host ? row.host : file_name(path);
        if (!row_is_timeline(&row))
            results_add(fleet, &row);
    }
    if (fleet->count == before)
        error_set(error, ERROR_USAGE, "%s has a timeline but no test, so its check did not end",
                  file_name(path));
    if (fleet->count > READER_ROW_LIMIT)
        error_set(error, ERROR_USAGE, "the files have more than %d rows; give fewer", READER_ROW_LIMIT);
    results_free(&file);
}

static void check_fleet(const Arguments *arguments, const Judging *judging, Error *error) {
    static const char *const live_options[] = {"backend", "device",   "duration", "max-memory",
                                               "csv",     "progress", NULL};
    refuse_options(arguments, live_options, "is for checking this node; drop it, or the files", error);
    Results fleet = {0};
    for (size_t i = 0; i < arguments->operands.count && error_ok(error); i++)
        add_file(arguments->operands.items[i], judging->criteria.expected, &fleet, error);
    if (error_ok(error)) {
        Judgement judgement = check_judge(fleet.rows, fleet.count, judging->criteria);
        judging->print(&judgement, stdout);
        if (stdout_flush(error))
            judgement_conclude(&judgement, judging->is_strict, error);
        judgement_free(&judgement);
    }
    results_free(&fleet);
}

void check_command(const Arguments *arguments, Error *error) {
    CheckPlan plan = read_plan(arguments, error);
    if (arguments_value(arguments, "self-test")) {
        run_self_test(arguments, &plan, error);
        return;
    }
    const char *path = arguments_value(arguments, "baseline");
    Results baseline = {0};
    Judging judging = {check_read_criteria(arguments, error), read_format(arguments, error),
                       arguments_value(arguments, "strict")};
    judging.criteria.baseline = path ? &baseline : NULL;
    Files files = {0};
    files_add_input(&files, path, error);
    files_add_inputs(&files, &arguments->operands, error);
    if (path && error_ok(error))
        read_baseline(path, !arguments->operands.count, &baseline, error);
    if (arguments->operands.count)
        check_fleet(arguments, &judging, error);
    else
        check_node(arguments, plan, &judging, &files, error);
    results_free(&baseline);
    files_release(&files);
}
