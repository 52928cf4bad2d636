/* A progress line with a time estimate, on stderr. */
#pragma once

#include "src/measure/cases.h"

typedef struct Progress {
    bool shown, on_terminal, drawn;
    size_t done, total;
    double done_bytes, total_bytes;
    double start_ns, last_line_ns;
    double least_case_ns; /* the cheapest case so far: what one costs apart from its data */
    double group_start_ns;
    const Group *group;
} Progress;

/* It is shown on a terminal, and elsewhere only if `forced`. */
Progress progress_start(const CaseList *list, bool forced);
/* Tells that the previous group is done and this one begins. */
void progress_show(Progress *progress, const Group *group);
/* A BinaryProgress, whose context is a Progress. */
void progress_show_compiling(void *context, size_t done, size_t total);
/* Such as "[3/120 s] sort". */
void progress_show_text(Progress *progress, const char *done, const char *activity);
/* Wipes the line, so that other output can follow. */
void progress_clear(Progress *progress);
