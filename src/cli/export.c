/* gpubench export */
#include "src/cli/commands.h"

#include "src/cli/files.h"
#include "src/records/export.h"

void export_command(const Arguments *arguments, Error *error) {
    Results results = {0};
    if (arguments->operands.count != 1)
        error_set(error, ERROR_USAGE, "name one results file: gpubench export r.csv --format=google");
    const Exporter *exporter = export_find(arguments_value(arguments, "format"), error);
    Files files = {0};
    files_add_inputs(&files, &arguments->operands, error);
    files_release(&files);
    if (error_ok(error) && reader_load(arguments->operands.items[0], &results, error))
        export_write(exporter, file_name(arguments->operands.items[0]), &results, stdout, error);
    results_free(&results);
}
