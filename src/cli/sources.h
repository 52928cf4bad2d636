/* The user's own code on the command line: workloads in files, and the rungs of --source. */
#pragma once

#include "src/cli/files.h"
#include "src/cli/options.h"
#include "src/measure/selection.h"

/* Whether an operand names a file of code, and not a built-in workload. */
bool sources_is_file(const char *operand);
/* Of a workload or a rung, unless --name gives one. */
Label sources_name_of(const char *path);
/* --name and --define apply to it, unless there is a --source for them. NULL after an error. */
const Workload *sources_load_workload(const Arguments *arguments, const Selection *selection,
                                      const char *path, Error *error);

/* Builds each file, for each combination of defines, and adds them to the selected workload's ladder. Unless
 * the user chose backends, it selects those that the files serve. */
bool sources_add_rungs(const Arguments *arguments, Selection *selection, Error *error);
/* Fails if a file's kernels would go untested: a --source has no case, or a workload's rung has no device. */
bool sources_have_cases(const Selection *selection, const CaseList *list, Error *error);
/* Names each file of code as an input, so that no output replaces it. */
void sources_name_files(const Selection *selection, Files *files, Error *error);
/* The names of the workloads that take --source, with commas between. */
const char *sources_list_workloads(void);
