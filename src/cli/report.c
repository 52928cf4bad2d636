/* gpubench report */
#include "src/cli/commands.h"

#include "bench/workload.h"
#include "src/cli/files.h"
#include "src/records/report/report.h"

#include <string.h>

static Rung rung_of(const Row *row) {
    const Workload *workload = workload_find(row->workload);
    for (const Variant *variant = workload ? workload->variants : NULL; variant && variant->name; variant++)
        for (BackendId backend = 0; backend < BACKEND_COUNT; backend++)
            if ((variant->backends & 1U << backend) && strcmp(backend_name(backend), row->backend) == 0 &&
                strcmp(variant->name, row->variant) == 0)
                return (Rung){variant->idea, variant->flags & (VARIANT_STEP_BACK | VARIANT_APART)};
    return (Rung){""};
}

void report_command(const Arguments *arguments, Error *error) {
    const char *output = arguments_value(arguments, "output"), *page = output ? output : "report.html";
    if (!arguments->operands.count)
        error_set(error, ERROR_USAGE,
                  "name a results file; 'gpubench run WORKLOAD --shmoo --csv=FILE' makes one");
    Files files = {0};
    files_add_inputs(&files, &arguments->operands, error);
    files_add_output(&files, "output", page, error);
    if (error_ok(error) && report_write(&arguments->operands, page, rung_of, error) && !output)
        puts("The report is in report.html.");
    files_release(&files);
}
