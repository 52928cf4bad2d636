/* gpubench compare */
#include "src/cli/commands.h"

#include "src/cli/files.h"

#include <string.h>

Rules compare_read_rules(const Arguments *arguments, GateFormat *format, Error *error) {
    Rules rules = {arguments_values(arguments, "threshold"), arguments_values(arguments, "allow-missing"),
                   arguments_value(arguments, "strict"), arguments_value(arguments, "relative"), .looks = 1};
    gate_check_rules(&rules, error);
    gate_read_format(arguments_value(arguments, "format"), format, error);
    return rules;
}

void compare_command(const Arguments *arguments, Error *error) {
    GateFormat format;
    Rules rules = compare_read_rules(arguments, &format, error);
    char *const *paths = arguments->operands.items;
    if (arguments->operands.count != 2)
        error_set(error, ERROR_USAGE, "name two results files: gpubench compare BASE.csv NEW.csv");
    else if (strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0)
        error_set(error, ERROR_USAGE, "stdin can be read once; name a file for one side");
    Files files = {0};
    files_add_inputs(&files, &arguments->operands, error);
    files_release(&files);
    Results base = {0}, fresh = {0};
    Comparison comparison = {0};
    if (error_ok(error) && reader_load(paths[0], &base, error) && reader_load(paths[1], &fresh, error) &&
        gate_compare(&base, &fresh, &rules, &comparison, error)) {
        size_t repeats = comparison.base.repeats + comparison.fresh.repeats;
        if (repeats)
            fprintf(stderr,
                    "gpubench: warning: %zu %s an earlier case of the same file; their rounds are pooled\n",
                    repeats, repeats == 1 ? "row repeats" : "rows repeat");
        gate_print(&comparison, format, stdout);
        if (stdout_flush(error))
            gate_conclude(&comparison, error);
    }
    comparison_free(&comparison);
    results_free(&base);
    results_free(&fresh);
}
