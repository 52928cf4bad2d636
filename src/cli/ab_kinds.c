#include "src/cli/ab_kinds.h"

#include "base/memory.h"
#include "base/process.h"
#include "base/suggest.h"
#include "src/cli/sources.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux limits an argument to 128 KiB, and std::regex limits a pattern's states. */
enum { LONGEST_ONLY = 100000, LONGEST_FILTER = 10000 };

static bool has_option(const Words *words, const char *option) {
    for (size_t i = 0; i < words->count; i++)
        if (strncmp(words->items[i], option, strlen(option)) == 0 &&
            strchr("=", words->items[i][strlen(option)]))
            return true;
    return false;
}

/* `refused` ends with NULL. */
static void refuse_options(const Words *words, const char *const refused[], Error *error) {
    for (; *refused; refused++)
        if (has_option(words, *refused))
            error_set(error, ERROR_USAGE,
                      "ab runs each program many times, so drop %s; --save-old and --save-new keep the rows",
                      *refused);
}

static bool run_command(const Program *program, const Words *command, ProcessResult *result, Error *error) {
    const char **words = memory_new(command->count + 1, sizeof(const char *));
    for (size_t i = 0; i < command->count; i++)
        words[i] = command->items[i];
    Error cause = {0};
    bool ran = process_run_within(program->limit_ns, words, "", result, &cause);
    free(words);
    /* A new build that hangs is a regression. */
    if (result->has_timed_out)
        return error_set(error, program->is_new ? ERROR_WRONG : ERROR_SYSTEM,
                         "%s (%s) did not end in %g s: an endless loop, or try a larger --timeout",
                         program->title, program->path, program->limit_ns / 1e9);
    return ran || error_set(error, ERROR_USAGE, "%s: %s", program->title, cause.text);
}

/* `unread` is what the reader found wrong. */
static void refuse_run(const Program *program, ProcessResult *result, ErrorKind kind, const char *expected,
                       const Error *unread, Error *error) {
    const char *line = text_last_line(&result->errors);
    bool spoke = result->errors.length;
    if (result->status)
        error_set(error, kind, "%s (%s) ended with status %d and no full results: %s", program->title,
                  program->path, result->status, line);
    else
        error_set(error, ERROR_USAGE, "%s (%s) gave no results; it must %s (%s)%s%s", program->title,
                  program->path, expected, unread->text, spoke ? "; it said: " : "", spoke ? line : "");
}

static size_t count_rows(const Results *rows, Status status) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++)
        count += rows->rows[i].status == status;
    return count;
}

/* A gpubench, and any other program that prints rows. */

static void copy_arguments(char *const given[], size_t count, Words *chosen, Error *error) {
    (void)error;
    for (size_t i = 0; i < count; i++)
        words_add(chosen, given[i]);
}

static void choose_for_gpubench(char *const given[], size_t count, Words *chosen, Error *error) {
    static const char *const refused[] = {"--csv",  "--output", "--trace", "--dry-run",
                                          "--only", "--help",   NULL};
    if (!count || strcmp(given[0], "run") != 0)
        words_add(chosen, "run");
    copy_arguments(given, count, chosen, error);
    refuse_options(chosen, refused, error);
    if (!has_option(chosen, "--rounds"))
        words_add(chosen, "--rounds=1");
    if (!has_option(chosen, "--min-time") && !has_option(chosen, "--max-time") &&
        !has_option(chosen, "--quick"))
        words_add(chosen, "--min-time=0.004");
    words_add(chosen, "--no-ceilings");
    words_add(chosen, "--csv=-");
}

static Text narrow_by_ids(const Comparison *comparison) {
    Text only = {0};
    for (size_t i = 0; i < comparison->count; i++)
        if (comparison->changes[i].wants_rounds)
            text_append(&only, "%s%s",
                        only.length ? "," : "--only=", case_id(change_row(&comparison->changes[i])).text);
    if (only.length > LONGEST_ONLY)
        text_free(&only);
    return only;
}

/* A failing status needs a row that accounts for it. Otherwise the program died part of the way through. */
static bool rows_explain(const Results *rows, int status) {
    return status == ERROR_NONE || (status == ERROR_WRONG && count_rows(rows, STATUS_WRONG)) ||
           (status == ERROR_SYSTEM && (count_rows(rows, STATUS_ERROR) || !count_rows(rows, STATUS_OK)));
}

static void read_stdout(const Program *program, Words *command, bool shows_refusal, Results *rows,
                        Error *error) {
    ProcessResult result;
    Error unread = {0};
    if (run_command(program, command, &result, error)) {
        Bytes output = {(unsigned char *)text_string(&result.output), result.output.length};
        if (reader_parse("its output", output, rows, &unread) && rows->cut_line)
            error_set(&unread, ERROR_USAGE, "its last line is cut off");
        if (shows_refusal && result.status == ERROR_USAGE)
            fputs(text_string(&result.errors), stderr);
        /* A new build that crashes is a regression. */
        ErrorKind kind = result.status == ERROR_USAGE                       ? ERROR_USAGE
                         : program->is_new && result.status != ERROR_SYSTEM ? ERROR_WRONG
                                                                            : ERROR_SYSTEM;
        if (!error_ok(&unread) || !rows_explain(rows, result.status))
            refuse_run(program, &result, kind,
                       "be a gpubench or print rows as one does, or else needs --kind", &unread, error);
    }
    process_result_free(&result);
}

static void run_for_stdout(const Program *program, Words *command, Results *rows, Error *error) {
    read_stdout(program, command, false, rows, error);
}

/* Two versions of a user's rung. This program runs each under one name, so that they make the same cases. */

static void choose_for_sources(char *const given[], size_t count, Words *chosen, Error *error) {
    choose_for_gpubench(given, count, chosen, error);
    if (has_option(chosen, "--source") || has_option(chosen, "--variant") || has_option(chosen, "--name"))
        error_set(error, ERROR_USAGE, "ab runs only the two files, so drop --source, --variant and --name");
    words_add(chosen, "--name=source");
    words_add(chosen, "--variant=source");
}

static void run_self(const Program *program, Words *command, Results *rows, Error *error) {
    free(command->items[0]);
    command->items[0] = memory_copy_string(label_printf("/proc/%d/exe", (int)getpid()).text);
    words_add(command, program->path);
    /* The refusal may be a compiler's message. */
    read_stdout(program, command, true, rows, error);
}

static void run_source(const Program *program, Words *command, Results *rows, Error *error) {
    words_add(command, "--source");
    run_self(program, command, rows, error);
}

/* Two versions of a user's workload, which both get NEW's name. */

static void run_workload(const Program *program, Words *command, Results *rows, Error *error) {
    Label name = sources_name_of(program->new_path);
    if (!has_option(command, "--name"))
        words_add(command, label_printf("--name=%s", name.text).text);
    words_add(command, "--");
    run_self(program, command, rows, error);
}

/* Google Benchmark. */

static void choose_for_google(char *const given[], size_t count, Words *chosen, Error *error) {
    static const char *const refused[] = {"--benchmark_out",
                                          "--benchmark_out_format",
                                          "--benchmark_list_tests",
                                          "--benchmark_dry_run",
                                          "--help",
                                          NULL};
    copy_arguments(given, count, chosen, error);
    refuse_options(chosen, refused, error);
    /* Many short processes say more than a few long ones. Releases before 1.8 refuse the suffix `s`. */
    if (!has_option(chosen, "--benchmark_min_time") && !getenv("BENCHMARK_MIN_TIME"))
        words_add(chosen, "--benchmark_min_time=0.05");
}

/* A POSIX extended regular expression. It comes after any filter of the user's, and so replaces it. */
static Text narrow_by_filter(const Comparison *comparison) {
    Text filter = {0};
    for (size_t i = 0; i < comparison->count; i++) {
        if (!comparison->changes[i].wants_rounds)
            continue;
        text_append(&filter, "%s", filter.length ? "|" : "--benchmark_filter=^(");
        for (const char *c = change_row(&comparison->changes[i])->config; *c; c++)
            text_append(&filter, "%s%c", strchr(".[\\()*+?{|^$", *c) ? "\\" : "", *c);
    }
    text_append(&filter, ")$");
    if (filter.length > LONGEST_FILTER)
        text_free(&filter);
    return filter;
}

/* Benchmarks may print, so the JSON goes to a file of its own. One in memory leaves nothing to clean up. */
static void run_google(const Program *program, Words *command, Results *rows, Error *error) {
    int file = memfd_create("results", MFD_CLOEXEC);
    if (file < 0) {
        error_set(error, ERROR_SYSTEM, "cannot make a file for the results: %s", strerror(errno));
        return;
    }
    Label path = label_printf("/proc/%d/fd/%d", (int)getpid(), file);
    words_add(command, label_printf("--benchmark_out=%s", path.text).text);
    words_add(command, "--benchmark_out_format=json");
    ProcessResult result;
    Bytes json = {0};
    Error unread = {0};
    if (run_command(program, command, &result, error) &&
        file_read(path.text, READER_BYTE_LIMIT, &json, error)) {
        if (json.size)
            reader_parse("its JSON", json, rows, &unread);
        else
            error_set(&unread, ERROR_USAGE, "it wrote nothing to --benchmark_out");
        if (!error_ok(&unread) || (result.status && !count_rows(rows, STATUS_ERROR)))
            refuse_run(program, &result, program->is_new ? ERROR_WRONG : ERROR_SYSTEM,
                       "be a Google Benchmark program that runs a benchmark", &unread, error);
    }
    bytes_free(&json);
    process_result_free(&result);
    close(file);
}

static const ProgramKind kinds[] = {
    {"gpubench", true, choose_for_gpubench, narrow_by_ids, run_for_stdout},
    {"google", false, choose_for_google, narrow_by_filter, run_google, 600e9},
    {"csv", false, copy_arguments, NULL, run_for_stdout, 600e9},
};

static const ProgramKind source_kind = {"source", true, choose_for_sources, narrow_by_ids, run_source};

static const ProgramKind workload_kind = {"workload", false, choose_for_gpubench, narrow_by_ids,
                                          run_workload};

static bool names_a_workload(const Words *operands) {
    for (size_t i = 2; i < operands->count; i++)
        if (workload_find(operands->items[i]) ||
            (operands->items[i][0] != '-' && sources_is_file(operands->items[i])))
            return true;
    return false;
}

const ProgramKind *program_kind_find(const char *name, const Words *operands, Error *error) {
    if (!name && operands->count >= 2 && sources_is_file(operands->items[0]) &&
        sources_is_file(operands->items[1]))
        return names_a_workload(operands) ? &source_kind : &workload_kind;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!name || strcmp(name, kinds[i].name) == 0)
            return &kinds[i];
    error_set(error, ERROR_USAGE, "--kind takes gpubench, google or csv, not '%s'%s", name,
              suggest_hint_from(name, "gpubench google csv").text);
    return kinds;
}
