/* gpubench plot */
#include "src/cli/commands.h"

#include "src/cli/files.h"
#include "src/records/plot/plot.h"

void plot_command(const Arguments *arguments, Error *error) {
    const Words *where = arguments_values(arguments, "where");
    PlotRequest request = {arguments->operands,
                           arguments_value(arguments, "output"),
                           arguments_value(arguments, "x"),
                           arguments_value(arguments, "y"),
                           where ? *where : (Words){0},
                           arguments_value(arguments, "against"),
                           arguments_value(arguments, "series"),
                           arguments_value(arguments, "title"),
                           arguments_value(arguments, "ideas")};
    if (!request.files.count)
        error_set(error, ERROR_USAGE,
                  "name a results file; 'gpubench run WORKLOAD --shmoo --csv=FILE' makes one");
    Files files = {0};
    files_add_inputs(&files, &request.files, error);
    files_add_output(&files, "output", request.output, error);
    if (error_ok(error))
        plot_draw(&request, error);
    files_release(&files);
}
