/* What heat's files share.
 *
 * To simulate, input 0 holds a table of coefficients for each cooling, output 0 each one's readings, and
 * output 1 its last grid. To invert, input 0 holds the measured readings, and output 0 the best table, then
 * its misfit: the sum of the readings' squared errors. Readings are [sample][probe], in degrees C. All are
 * f32. */
#pragma once

#include "backends/dialect_host.h"
#include "bench/simd.h"
#include "bench/workload.h"

#include "bench/heat/model.cl.h"
#include "bench/heat/swarm.cl.h"

#include <math.h>

enum {
    HEAT_OP,
    HEAT_ITERATIONS,
    HEAT_STEPS,
    HEAT_STEP,
    HEAT_RADIUS,
    HEAT_LENGTH,
    HEAT_CONDUCTIVITY,
    HEAT_DENSITY,
    HEAT_CAPACITY,
    HEAT_START,
    HEAT_BATH,
    HEAT_H,
    HEAT_H_MAX,
    HEAT_HEIGHTS,
    HEAT_TIMES,
    HEAT_PROBES,
    HEAT_ORIGIN, /* no option: the time in a user's curves at which the quench begins */
};
enum { MOST_PROBES = 16, MOST_HEIGHTS = 12, MOST_TIMES = 32, MOST_STEPS = 1000000 };
enum { WANTED_SAMPLES = 200, MOST_SAMPLES = WANTED_SAMPLES + MOST_TIMES };

/* The settings, in SI units and degrees C. */
typedef struct Cylinder {
    double radius, length, conductivity, heat_capacity; /* the last per cubic metre */
    double start, bath, step, h_max;
    uint32_t steps, samples, heights, times, probes;
    double probe_radii[MOST_PROBES], probe_heights[MOST_PROBES];
} Cylinder;

static inline bool heat_inverts(const Problem *problem) {
    return problem->settings[HEAT_OP].number != 0;
}

static inline uint32_t cylinder_readings(const Cylinder *cylinder) {
    return cylinder->samples * cylinder->probes;
}

static inline uint32_t cylinder_table_size(const Cylinder *cylinder) {
    return cylinder->heights * cylinder->times;
}

/* Headings give places to six digits. */
static inline bool heat_same_place(double a, double b) {
    return fabs(a - b) <= 1e-5 * fabs(b);
}

/* Of a user's file, which is f64. */
static inline uint64_t table_columns(const Array *table) {
    return table->shape.rank == 2 ? table->shape.extent[1] : 1;
}

static inline double table_cell(const Array *table, uint64_t row, uint64_t column) {
    return ((const double *)table->data)[row * table_columns(table) + column];
}

/* cylinder.c. Failure is ERROR_USAGE. */
bool cylinder_read(const Problem *problem, Cylinder *cylinder, Error *error);
/* For a problem that is planned. */
Cylinder cylinder_of(const Problem *problem);
/* When `samples` readings have been taken. */
double cylinder_time(const Cylinder *cylinder, uint32_t samples);

/* What the variants work from. */
typedef struct Setup {
    Model model;
    Probe probes[MOST_PROBES];
    Swarm swarm;
    uint32_t iterations;
} Setup;

Setup heat_setup(const Problem *problem);

/* files.c */
bool heat_load(Source *source, Error *error);
/* Gives the settings that the file decides. */
bool heat_fit_settings(Problem *problem, Error *error);
bool heat_take_input(Problem *problem, Error *error);
bool heat_save(const Problem *problem, const void *const outputs[], const char *path, Error *error);

/* curves.c */
/* Whether a heading names the time or a probe. */
bool curves_recognise(const Array *table);
/* From a heading such as h_z112.5, in mm. */
bool curves_read_height(const char *heading, double *height);
/* For recognised curves. Array 0 keeps the times and then the measured columns. If every probe's heading is a
 * place, array 1 gets them all, as the text of --probes. */
bool curves_arrange(Source *source, Error *error);
bool curves_fit_settings(Problem *problem, const char *name, Error *error);
/* Reads the curves between their rows, at the model's own times. */
void curves_resample(const Problem *problem, float *readings);

/* check.c. One cooling in fp64; it shares no code with any variant. */
typedef struct Cooled {
    double grid[LEVELS][RINGS]; /* the last, in degrees C */
    double joules_lost;         /* through the surface */
} Cooled;

/* `limits`, unless NULL, gets how far an f32 solver may be from each sample, in kelvin. */
Cooled heat_reference(const Cylinder *cylinder, const float *table, double readings[], double limits[]);
double heat_coefficient(const Cylinder *cylinder, const float *table, uint32_t step, double height);
bool heat_make_reference(Problem *problem, Error *error);
void heat_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

/* check_inversion.c */
bool inversion_make_reference(Problem *problem, Error *error);
void inversion_check(const Problem *problem, const float *answer, Verdict *verdict);

/* A batch of coolings in host memory, with the kernels' meanings (COOLING_PARAMETERS). */
typedef struct Batch {
    const Setup *setup;
    const float *tables, *measured;
    float *results, *grids;
} Batch;

typedef void Cooler(const Batch *batch, uint64_t begin, uint64_t end);
SIMD_DECLARE(Cooler, heat_cool_lanes);

/* swarm.c: the whole search, on the host. `rate` gives each table's misfit. */
typedef struct HostSwarm {
    float *state, *tables, *misfits, *answer;
} HostSwarm;

typedef void Rater(Job *job, const HostSwarm *swarm);
HostSwarm heat_new_swarm(Job *job, const Setup *setup);
void heat_fly_swarm(Job *job, const Setup *setup, const HostSwarm *swarm, Rater *rate);

void heat_plain_prepare(Job *job), heat_simd_prepare(Job *job), heat_host_run(Job *job);
void heat_global_prepare(Job *job), heat_shared_prepare(Job *job), heat_grouped_prepare(Job *job);
void heat_tuned_prepare(Job *job), heat_gpu_run(Job *job);
extern const ConfigList heat_configs;
