/* Predicts a case's time from smaller sizes, so that a slow rung is skipped instead of waited for. */
#pragma once

#include "src/measure/sampler.h"

typedef struct Record Record;

/* Starts zeroed. Holds the largest size at which each kind of case has been timed. */
typedef struct Forecast {
    Record *records;
    size_t count;
} Forecast;

/* Marks as skipped each case of which one run would pass `limit_ns`. Where nothing earlier tells, it tries
 * the case on small generated problems first. */
void forecast_skip_slow(Forecast *forecast, Machine *machine, const Group *group, double limit_ns,
                        Outcome outcomes[]);
/* The smallest such problem, which every case of the group tries. False if the group needs no trials. */
bool forecast_first_trial(const Group *group, Problem *trial);
void forecast_learn(Forecast *forecast, const Group *group, const Case *one, double nanoseconds);
void forecast_free(Forecast *forecast);
