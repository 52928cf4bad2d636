/* The options of an end-to-end run: from the command line to PipelineOptions, and
 * back to text. */
#pragma once

#include "src/measure/cases.h"

bool pipeline_options_check(Selection *selection, Error *error);
/* Lists the combinations that the selection asks for on the group's devices, and gives their number. Free
 * `*list`. */
size_t pipeline_options_list(const Group *group, const Selection *selection, PipelineOptions **list);

/* "off", "on", or "" for resident data. */
const char *pipeline_mode_name(PipelineMode mode);
/* Adds `option=value` for each choice that is off its default. */
void pipeline_options_describe(PipelineOptions options, Words *pairs);
bool pipeline_options_equal(PipelineOptions a, PipelineOptions b);
