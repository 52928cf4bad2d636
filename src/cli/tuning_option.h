/* --tuning */
#pragma once

#include "bench/tuning/tuning.h"
#include "src/cli/options.h"
#include "src/measure/cases.h"

/* Reads the table, if one was given, and puts it in force until tuning_option_release. */
void tuning_option_load(const Arguments *arguments, Tuning *tuning, Error *error);
/* Refuses a table that is for other devices than those of the cases. If `speaks`, it tells on stderr of the
 * cases that the table has nothing for. */
bool tuning_option_check(const Arguments *arguments, const Tuning *tuning, const CaseList *list, bool speaks,
                         Error *error);
void tuning_option_release(Tuning *tuning);
/* Such as "sort tuned u32 op=pairs". */
void tuning_append_name(Text *text, const TuningEntry *entry);
