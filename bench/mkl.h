/* Intel's oneMKL, for the adapters that call it. It is told to use our OpenMP runtime, so its threads are the
 * job's own. */
#pragma once

#include "base/library.h"
#include "bench/job.h"

/* Loads it, fills `symbols` and the job's notes, and sets its threads. False if the job is skipped. */
bool mkl_start(Job *job, const Symbol symbols[]);
