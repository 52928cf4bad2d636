/* Heat: a quenched cylinder's cooling, and the search for its heat transfer coefficient. Its parameters,
 * input and ladder. */
#include "bench/heat/heat.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>

/* Keeps the kernels' indices inside 32 bits. */
enum { MOST_COOLINGS = 1 << 21 };
/* Five products and four sums. */
enum { NODE_OPERATIONS = 9 };

static Sizes sizes(const Problem *problem, bool is_gpu) {
    if (heat_inverts(problem))
        return (Sizes){is_gpu ? "3000" : "64", is_gpu ? "64:16384:4" : "16:256", "1,19", "3"};
    return (Sizes){
        .size = problem->source || problem->settings[HEAT_H].given ? "1"
                : is_gpu                                           ? "16384"
                                                                   : "256",
        .shmoo = is_gpu ? "16:65536:4" : "16:1024",
        .verify = is_gpu ? "1,2,7,33,3001,9001" : "1,2,7,33",
        .verify_quick = is_gpu ? "1,7,3001,9001" : "1,3",
    };
}

static bool plan(Problem *problem, Error *error) {
    Cylinder cylinder;
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "heat's size is one number, not %s",
                         label_shape(problem->shape).text);
    if ((problem->source && !heat_fit_settings(problem, error)) || !cylinder_read(problem, &cylinder, error))
        return false;
    uint64_t count = problem->elements = problem->shape.extent[0];
    problem->work = (Work){.unit = "GFLOP/s"};
    if (count == 0 || count > MOST_COOLINGS)
        return error_set(error, ERROR_LIMIT, "heat takes from 1 to %d coolings", MOST_COOLINGS);
    uint64_t table = cylinder_table_size(&cylinder) * sizeof(float),
             readings = cylinder_readings(&cylinder) * sizeof(float);
    bool inverts = problem->is_timed_once = heat_inverts(problem);
    problem->inputs[0].bytes = inverts ? readings : count * table;
    problem->outputs[0].bytes = inverts ? table + sizeof(float) : count * readings;
    problem->outputs[1].bytes = inverts ? 0 : count * CELLS * sizeof(float);
    double operations = (double)count * cylinder.steps * CELLS * NODE_OPERATIONS;
    operations *= inverts ? (double)problem->settings[HEAT_ITERATIONS].number : 1;
    problem->work = (Work){operations, "GFLOP/s", .arithmetic = {CEILING_FMA_F32, operations}};
    return true;
}

/* From a fortieth to two fifths of --h-max: by default what oil and water quenches give. */
static void draw_tables(const Problem *problem, float *tables, uint64_t count) {
    const Setting *constant = &problem->settings[HEAT_H];
    for (uint64_t i = 0; i < count; i++)
        tables[i] = (float)(constant->given ? constant->real
                                            : problem->settings[HEAT_H_MAX].real *
                                                  (0.2125 + 0.1875 * random_signed(problem->seed, i)));
}

static bool generate(Problem *problem, Error *error) {
    Cylinder cylinder = cylinder_of(problem);
    float *data = problem_new_input(problem, 0, error), table[MOST_HEIGHTS * MOST_TIMES];
    if (!data)
        return false;
    if (!heat_inverts(problem)) {
        draw_tables(problem, data, problem->inputs[0].bytes / sizeof *data);
        return true;
    }
    double *readings = memory_new(cylinder_readings(&cylinder), sizeof *readings);
    draw_tables(problem, table, cylinder_table_size(&cylinder));
    heat_reference(&cylinder, table, readings, NULL);
    for (uint32_t i = 0; i < cylinder_readings(&cylinder); i++)
        data[i] = (float)readings[i];
    free(readings);
    return true;
}

static bool fill(Problem *problem, Error *error) {
    return (problem->source ? heat_take_input : generate)(problem, error) &&
           heat_make_reference(problem, error);
}

static bool lighten(Problem *problem) {
    uint64_t *iterations = &problem->settings[HEAT_ITERATIONS].number;
    if (!heat_inverts(problem) || *iterations == 1)
        return false;
    *iterations /= 2;
    return true;
}

/* A cooling's steps run one after another, so a chunk needs thousands of coolings to fill a GPU. */
static bool divide(const Problem *whole, Division *division, Error *why) {
    *division = (Division){whole->elements, .grain = 4096};
    return !heat_inverts(whole) ||
           error_set(why, ERROR_LIMIT,
                     "each iteration of the swarm needs all of the last; only --op=simulate divides");
}

static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.shape.extent[0] = chunk->count;
    chunk->input_offsets[0] = whole->inputs[0].bytes / whole->elements * chunk->first;
    for (int port = 0; port < PROBLEM_PORTS; port++)
        chunk->output_offsets[port] = whole->outputs[port].bytes / whole->elements * chunk->first;
}

static const Variant variants[] = {
    {"plain", "a node at a time, in a range of coolings per thread", ON_HOST, 0, heat_plain_prepare,
     heat_host_run},
    {"tuned", "a cooling in each SIMD lane, stepped in place within the first-level cache", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, heat_simd_prepare, heat_host_run},
    {"global", "a launch per step, between two grids in device memory", ON_KERNELS,
     VARIANT_BLOCK | VARIANT_HOST_TIMED, heat_global_prepare, heat_gpu_run},
    {"shared", "a block per cooling, with its grids in shared memory", ON_KERNELS, 0, heat_shared_prepare,
     heat_gpu_run},
    {"grouped", "threads regrouped so that the boundary formulas do not split warps", ON_KERNELS, 0,
     heat_grouped_prepare, heat_gpu_run},
    {"tuned", "whole levels in registers, boundaries as weights, and the swarm kept on the device",
     ON_KERNELS, VARIANT_TUNED, heat_tuned_prepare, heat_gpu_run, .configs = &heat_configs},
    {0},
};

#define REAL(name, help, value, low, high)                                                                   \
    { name, help, .fallback = (value), .kind = PARAMETER_REAL, .lowest = (low), .highest = (high) }

static const Parameter parameters[] = {
    [HEAT_OP] = {"op", "cool --size cylinders, or fit a table to cooling curves with --size particles",
                 (const char *const[]){"simulate", "invert", NULL}},
    [HEAT_ITERATIONS] = {"iterations", "of the swarm", .least = 1, .most = 1000000, .fallback = "200",
                         .verify = "3"},
    [HEAT_STEPS] = {"steps", "of a cooling; measured curves give their own", .least = 1, .most = MOST_STEPS,
                    .fallback = "4000", .verify = "403", .verify_quick = "9"},
    [HEAT_STEP] = REAL("step", "in s", "0.01", 1e-9, 1e6),
    [HEAT_RADIUS] = REAL("radius", "in mm", "10", 1e-3, 1e6),
    [HEAT_LENGTH] = REAL("length", "in mm", "225", 1e-3, 1e6),
    [HEAT_CONDUCTIVITY] = REAL("conductivity", "in W/(m K)", "22", 1e-3, 1e6),
    [HEAT_DENSITY] = REAL("density", "in kg/m^3", "8400", 1e-3, 1e6),
    [HEAT_CAPACITY] = REAL("capacity", "specific heat, in J/(kg K)", "550", 1e-3, 1e6),
    [HEAT_START] = REAL("start", "the cylinder's temperature, in C; measured curves give their own", "850",
                        -273.15, 1e4),
    [HEAT_BATH] = REAL("bath", "in C", "25", -273.15, 1e4),
    [HEAT_H] = REAL("h", "one coefficient for generated tables, in W/(m^2 K); by default they are random",
                    NULL, 0, 1e9),
    [HEAT_H_MAX] = REAL("h-max", "the largest coefficient that the swarm tries", "20000", 1, 1e9),
    [HEAT_HEIGHTS] = {"heights", "control points along the cylinder", .least = 1, .most = MOST_HEIGHTS,
                      .fallback = "3"},
    [HEAT_TIMES] = {"times", "control points in time", .least = 2, .most = MOST_TIMES, .fallback = "5"},
    [HEAT_PROBES] = {"probes",
                     "RADIUS:HEIGHT,... in mm; by default from the curves' headings, or at 90% of the radius "
                     "at each control height, then the centre",
                     .least = 3, .most = 1024, .kind = PARAMETER_TEXT},
    {0},
};

const Workload heat_workload = {
    .name = "heat",
    .summary = "a quenched cylinder's cooling, and its heat transfer coefficient from cooling curves",
    .size_counts = "coolings, or particles",
    .types = (const Type[]){TYPE_F32, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .most_inputs = 1,
    .sizes = sizes,
    .load = heat_load,
    .plan = plan,
    .fill = fill,
    .check = heat_check,
    .save = heat_save,
    .splitting = &(const Splitting){divide, split},
    .input_leaves_size = true,
    .lighten = lighten,
};
