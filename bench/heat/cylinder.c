/* From the settings to the cylinder, and from that to the weights of a step. Each node stands for the
 * material nearer to it than to any other, so heat that leaves one node arrives in the next. */
#include "bench/heat/heat.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

static const double MILLIMETRE = 1e-3;

/* The shares of a difference in temperature, or of h times an excess, that cross to a node in one step. */
typedef struct Weights {
    double inner[RINGS], outer[RINGS], axial, side_loss, end_loss;
} Weights;

static Weights weights_of(const Cylinder *cylinder) {
    double gap = cylinder->radius / (RINGS - 1), rise = cylinder->length / (LEVELS - 1);
    double per_capacity = cylinder->step / cylinder->heat_capacity,
           spread = cylinder->conductivity * per_capacity;
    Weights weights = {.axial = spread / (rise * rise), .end_loss = 2 * per_capacity / rise};
    for (int ring = 0; ring < RINGS; ring++) {
        double inside = fmax(ring - 0.5, 0) * gap, outside = fmin(ring + 0.5, RINGS - 1) * gap;
        double section = (outside * outside - inside * inside) / 2;
        weights.inner[ring] = spread * inside / gap / section;
        weights.outer[ring] = ring < RINGS - 1 ? spread * outside / gap / section : 0;
        weights.side_loss = per_capacity * outside / section;
    }
    return weights;
}

/* A step is stable while every node keeps some of its own temperature. The axis and the corners keep least.
 */
static bool check_stability(const Cylinder *cylinder, double h, Error *error) {
    Weights weights = weights_of(cylinder);
    double lost = 2 * weights.axial + h * weights.end_loss +
                  fmax(weights.outer[0], weights.inner[RINGS - 1] + h * weights.side_loss);
    double limit = cylinder->step / lost, unit = pow(10, floor(log10(limit)) - 2);
    return lost <= 1 ||
           error_set(error, ERROR_USAGE,
                     "a --step of %g s is unstable; the limit is %g s for this cylinder, with h up to %g",
                     cylinder->step, floor(limit / unit) * unit, h);
}

/* Just under the surface at each control height, and on the axis halfway up. */
static void place_default_probes(Cylinder *cylinder) {
    for (uint32_t i = 0; i <= cylinder->heights; i++) {
        bool is_middle = i == cylinder->heights || cylinder->heights == 1;
        cylinder->probe_radii[i] = i < cylinder->heights ? 0.9 * cylinder->radius : 0;
        cylinder->probe_heights[i] =
            is_middle ? cylinder->length / 2 : cylinder->length * i / (cylinder->heights - 1);
    }
    cylinder->probes = cylinder->heights + 1;
}

static bool read_probes(const char *text, Cylinder *cylinder, Error *error) {
    for (char *end = NULL; !end || *end == ','; text = end + 1) {
        double radius = strtod(text, &end) * MILLIMETRE;
        bool is_pair = end > text && *end == ':';
        double height = is_pair ? strtod(text = end + 1, &end) * MILLIMETRE : NAN;
        if (!is_pair || end == text || (*end && *end != ',') || cylinder->probes == MOST_PROBES)
            return error_set(error, ERROR_USAGE,
                             "--probes takes up to %d RADIUS:HEIGHT pairs in mm, like 9:0,0:112.5",
                             MOST_PROBES);
        radius = heat_same_place(radius, cylinder->radius) ? cylinder->radius : radius;
        height = heat_same_place(height, cylinder->length) ? cylinder->length : height;
        if (!(radius >= 0 && radius <= cylinder->radius && height >= 0 && height <= cylinder->length))
            return error_set(
                error, ERROR_USAGE,
                "the probe at %g:%g is outside the cylinder, which ends at %g:%g; see --radius and --length",
                radius / MILLIMETRE, height / MILLIMETRE, cylinder->radius / MILLIMETRE,
                cylinder->length / MILLIMETRE);
        cylinder->probe_radii[cylinder->probes] = radius;
        cylinder->probe_heights[cylinder->probes++] = height;
    }
    return true;
}

bool cylinder_read(const Problem *problem, Cylinder *cylinder, Error *error) {
    const Setting *set = problem->settings;
    *cylinder = (Cylinder){set[HEAT_RADIUS].real * MILLIMETRE,
                           set[HEAT_LENGTH].real * MILLIMETRE,
                           set[HEAT_CONDUCTIVITY].real,
                           set[HEAT_DENSITY].real * set[HEAT_CAPACITY].real,
                           set[HEAT_START].real,
                           set[HEAT_BATH].real,
                           set[HEAT_STEP].real,
                           set[HEAT_H_MAX].real,
                           (uint32_t)set[HEAT_STEPS].number,
                           0,
                           (uint32_t)set[HEAT_HEIGHTS].number,
                           (uint32_t)set[HEAT_TIMES].number};
    uint32_t intervals = cylinder->times - 1;
    if (cylinder->steps < intervals)
        return error_set(error, ERROR_USAGE, "%u control times need at least %u --steps", cylinder->times,
                         intervals);
    cylinder->samples = intervals * (uint32_t)size_min(size_divide_up(WANTED_SAMPLES, intervals),
                                                       cylinder->steps / intervals);
    if (!set[HEAT_PROBES].text)
        place_default_probes(cylinder);
    else if (!read_probes(set[HEAT_PROBES].text, cylinder, error))
        return false;
    bool is_constant = set[HEAT_H].given;
    return check_stability(cylinder,
                           is_constant && !heat_inverts(problem) ? set[HEAT_H].real
                                                                 : fmax(cylinder->h_max, set[HEAT_H].real),
                           error);
}

Cylinder cylinder_of(const Problem *problem) {
    Cylinder cylinder;
    cylinder_read(problem, &cylinder, &(Error){0});
    return cylinder;
}

double cylinder_time(const Cylinder *cylinder, uint32_t samples) {
    uint32_t steps = samples * cylinder->steps / cylinder->samples;
    return cylinder->step * steps;
}

/* On this grid the weights add up to exactly 1 in f32. If they did not, every step would make or lose heat.
 */
static double on_grid(double weight) {
    return round(weight * 0x1p24) * 0x1p-24;
}

Setup heat_setup(const Problem *problem) {
    Cylinder cylinder = cylinder_of(problem);
    Weights weights = weights_of(&cylinder);
    Setup setup = {.iterations = (uint32_t)problem->settings[HEAT_ITERATIONS].number};
    Model *model = &setup.model;
    *model = (Model){.axial = (float)on_grid(weights.axial),
                     (float)weights.side_loss,
                     (float)weights.end_loss,
                     (float)(cylinder.start - cylinder.bath),
                     (float)cylinder.bath,
                     cylinder.steps,
                     cylinder.samples,
                     cylinder.heights,
                     cylinder.times,
                     cylinder.probes,
                     heat_inverts(problem)};
    for (int ring = 0; ring < RINGS; ring++) {
        model->inner[ring] = (float)on_grid(weights.inner[ring]);
        model->outer[ring] = (float)on_grid(weights.outer[ring]);
        model->centre[ring] = 1 - model->inner[ring] - model->outer[ring] - 2 * model->axial;
    }
    for (uint32_t i = 0; i < cylinder.probes; i++) {
        double out = cylinder.probe_radii[i] / cylinder.radius * (RINGS - 1),
               up = cylinder.probe_heights[i] / cylinder.length * (LEVELS - 1);
        uint32_t ring = (uint32_t)fmin(out, RINGS - 2), level = (uint32_t)fmin(up, LEVELS - 2);
        setup.probes[i] = (Probe){ring, level, (float)(out - ring), (float)(up - level)};
    }
    setup.swarm = (Swarm){(uint32_t)problem->elements, cylinder_table_size(&cylinder),
                          (uint32_t)random_mix(problem->seed), (float)cylinder.h_max};
    return setup;
}
