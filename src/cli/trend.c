/* gpubench trend */
#include "src/cli/commands.h"

#include "src/cli/files.h"
#include "src/records/report/report.h"

#include <string.h>

static void check_output(Files *files, const char *output, Error *error) {
    files_add_output(files, "output", output, error);
    if (output && !file_has_extension(output, ".svg") && !report_is_page(output))
        error_set(error, ERROR_USAGE,
                  "--output '%s' must end in .svg or .html; 'gpubench plot --x=date' draws .png and .pdf",
                  output);
    if (output && error_ok(error))
        file_check_writable(output, error);
}

static void conclude(const Trend *trend, Error *error) {
    size_t timed = 0;
    for (size_t i = 0; i < trend->count; i++)
        timed += trend->cases[i].count;
    if (trend->failures)
        error_set(error, ERROR_WRONG, "the newest run failed in %zu of %zu case%s", trend->failures,
                  trend->count, plural(trend->count));
    else if (!timed)
        error_set(error, ERROR_SYSTEM, "no row is ok and has a time, so there is no trend");
}

void trend_command(const Arguments *arguments, Error *error) {
    const char *output = arguments_value(arguments, "output");
    Rules rules = {arguments_values(arguments, "threshold"), arguments_values(arguments, "allow-missing"),
                   arguments_value(arguments, "strict")};
    gate_check_rules(&rules, error);
    int recent = arguments_count(arguments, "recent", 1, HISTORY_RUN_LIMIT, TREND_DEFAULT_RECENT, error);
    bool is_json = arguments_choice(arguments, "format", "text json", error) == 1;
    if (!arguments->operands.count)
        error_set(error, ERROR_USAGE, "name the results files of several runs: gpubench trend nightly/*.csv");
    Files files = {0};
    files_add_inputs(&files, &arguments->operands, error);
    check_output(&files, output, error);
    FilteredRows filtered = {0};
    Trend trend = {0};
    if (error_ok(error) &&
        filtered_rows_load(&arguments->operands, arguments_values(arguments, "where"), &filtered, error) &&
        trend_make(filtered.entries, filtered.count, &rules, (size_t)recent, &trend, error)) {
        if (output && report_is_page(output))
            report_write_page(arguments, &filtered, output, &trend, error);
        else if (output)
            report_draw_trend(&trend, output, error);
        (is_json ? trend_print_json : trend_print)(&trend);
        if (stdout_flush(error))
            conclude(&trend, error);
    }
    trend_free(&trend);
    filtered_rows_free(&filtered);
    files_release(&files);
}
