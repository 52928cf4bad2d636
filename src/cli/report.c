/* gpubench report */
#include "src/cli/commands.h"

#include "src/cli/files.h"
#include "src/records/report/report.h"

#include <stdio.h>

void report_command(const Arguments *arguments, Error *error) {
    const char *output = arguments_value(arguments, "output"), *page = output ? output : "report.html";
    if (!arguments->operands.count)
        error_set(error, ERROR_USAGE,
                  "name a results file; 'gpubench run WORKLOAD --shmoo --csv=FILE' makes one");
    Files files = {0};
    files_add_inputs(&files, &arguments->operands, error);
    files_add_output(&files, "output", page, error);
    if (error_ok(error) && report_write(&arguments->operands, page, catalogue_rung, error) && !output)
        puts("The report is in report.html.");
    files_release(&files);
}
