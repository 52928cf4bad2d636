/* Each device's ceilings, measured in this run when first needed. */
#pragma once

#include "src/measure/sampler.h"
#include "src/records/reader.h"

/* A rate further above its ceiling than this shows that the ceiling is too low. */
#define CEILING_HIGHEST_SHARE 1.05

/* How a case runs, and so how its ceilings are probed. */
typedef struct Conditions {
    const DeviceInfo *device;
    int threads;        /* for OpenMP; 0 for all */
    uint64_t footprint; /* the bytes that a warm case goes over again and again; 0 for a cold one */
} Conditions;

typedef struct Peak {
    Conditions conditions;
    Ceiling ceiling;
    double rate;  /* per nanosecond; NAN if the device has none */
    Results best; /* the one row behind that rate, if there is one */
    Label probe;  /* which reached it, such as "cub" or "kernel on cuda" */
    Error fault;  /* a probe that broke or was wrong */
    int attempts;
} Peak;

/* Starts zeroed, apart from the first. */
typedef struct Ceilings {
    uint64_t host_bytes; /* the most that a probe should take on a device that uses host memory */
    Peak **peaks;
    size_t count;
} Ceilings;

/* Holds no buffers afterwards. `device` must outlive `ceilings`. */
const Peak *ceilings_measure(Ceilings *ceilings, Machine *machine, const DeviceInfo *device, Ceiling ceiling);
/* The best rate that `work` could reach, in its own unit, or NAN. If it was seen done in `seen_ns` (NAN if
 * not), which a ceiling would forbid, that ceiling is probed again. A probe's fault goes to `fault`. */
double ceilings_rate(Ceilings *ceilings, Machine *machine, Conditions conditions, Work work, double seen_ns,
                     Error *fault);
/* The least time for that many bytes over the host link, or NAN; `seen_ns` as above. */
double ceilings_link_ns(Ceilings *ceilings, Machine *machine, const DeviceInfo *device, double up_bytes,
                        double down_bytes, double seen_ns, Error *fault);
/* Drops the ceilings of footprints, which hold only for the cases that ran just before them. */
void ceilings_forget_footprints(Ceilings *ceilings);
void ceilings_free(Ceilings *ceilings);
