/* --source and --define: the user's own rungs. */
#pragma once

#include "src/cli/options.h"
#include "src/measure/cases.h"

/* Builds each file, for each combination of defines, and adds them to the selected workload's ladder. Unless
 * the user chose backends, it selects those that the files serve. */
bool sources_add_rungs(const Arguments *arguments, Selection *selection, Error *error);
/* Fails if there are such rungs and the list has no case of any, since the command would then test nothing of
 * the user's. */
bool sources_have_cases(const CaseList *list, Error *error);
/* The names of the workloads that take --source, with commas between. */
const char *sources_list_workloads(void);
