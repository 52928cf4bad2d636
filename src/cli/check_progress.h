/* Shows a node check as it runs, and keeps its file up to date. */
#pragma once

#include "src/check/check.h"
#include "src/records/writer.h"

/* Start it with check_progress_start. */
typedef struct CheckProgress {
    bool on_terminal, is_drawn;
    double period_ns, last_line_ns;
    Writer *writer; /* or NULL */
    Error write_failure;
    Row latest;    /* the slowest device's point, of those since the last line; only its numbers are used */
    bool is_stale; /* that point has been shown */
    Words faulty;  /* the devices whose fault has been printed */
} CheckProgress;

/* A terminal gets one line, redrawn. A log gets a line every minute, or if `forced` every second. */
CheckProgress check_progress_start(Writer *writer, bool forced);
CheckObserver check_progress_observer(CheckProgress *progress);
/* Wipes the line, and frees what it holds. */
void check_progress_end(CheckProgress *progress);
