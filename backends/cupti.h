/* NVIDIA's profiling library, CUPTI, loaded when first needed. Its headers are C++, and many toolkits leave
 * them out, so these files declare the little that they use. Call them on the thread whose context is the
 * card's. Failure is ERROR_LIMIT, with the cause and any fix. */
#pragma once

#include "backends/launch_log.h"
#include "base/library.h"

typedef struct CuptiSession CuptiSession;

/* cupti_counters.c. The hardware counts only a few things at once, so the same work runs in several passes:
 *
 *     CuptiSession *session = cupti_open(device, metrics, count, error);
 *     while (cupti_needs_pass(session)) {
 *         cupti_begin_pass(session);
 *         ... the work, and a wait for it ...
 *         cupti_end_pass(session);
 *     }
 *     cupti_close(session, values);
 *
 * The session is never NULL, and puts its failure in `error`. A metric that the card lacks, or that was not
 * counted, gets NAN. */
CuptiSession *cupti_open(const Device *device, const char *const metrics[], size_t count, Error *error);
bool cupti_needs_pass(const CuptiSession *session);
void cupti_begin_pass(void *session), cupti_end_pass(void *session);
void cupti_close(CuptiSession *session, double values[]);

/* cupti_launches.c: adds every kernel that the process launches to `log`, whoever's code launches it. */
bool cupti_log_launches(LaunchLog *log, Error *error);
void cupti_stop_logging(void);

/* cupti.c, for those two. */
bool cupti_load(const Symbol symbols[], const Symbol driver_symbols[], Error *error);
bool cupti_check(int status, const char *what, Error *error);
