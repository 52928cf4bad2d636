/* gpubench table */
#include "src/cli/commands.h"

#include "src/cli/files.h"
#include "src/records/table/table.h"

static Words list_of(const Arguments *arguments, const char *name) {
    const Words *values = arguments_values(arguments, name);
    return values ? *values : (Words){0};
}

void table_command(const Arguments *arguments, Error *error) {
    TableRequest request = {
        arguments->operands,
        list_of(arguments, "where"),
        arguments_value(arguments, "against"),
        (TableFormat)arguments_choice(arguments, "format", "text markdown csv latex", error),
        list_of(arguments, "rows"),
        list_of(arguments, "columns"),
        list_of(arguments, "value"),
        list_of(arguments, "summary")};
    Files files = {0};
    files_add_inputs(&files, &request.files, error);
    if (error_ok(error))
        table_print(&request, error);
    files_release(&files);
}
