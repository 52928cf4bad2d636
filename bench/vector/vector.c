/* Vector: c = a + b, or a * b, element by element. Its parameters, input and ladder.
 * docs/adding.md walks through this folder. */
#include "bench/vector/vector.h"

#include "base/random.h"
#include "bench/numbers.h"

#include <string.h>

/* Enough arithmetic on each side of a branch that memory does not hide it. */
enum { BRANCH_REPEATS = 256, WARP = 32 };

Formula vector_formula(const Problem *problem) {
    static const uint32_t branch_bits[] = {0, 1, WARP};
    const Setting *settings = problem->settings;
    Formula formula = {settings[SETTING_OP].number, settings[SETTING_LAYOUT].number ? RECORD_FIELDS : 1,
                       branch_bits[settings[SETTING_BRANCH].number],
                       (uint32_t)settings[SETTING_REPEATS].number};
    if (!settings[SETTING_REPEATS].given)
        formula.repeats = formula.branch ? BRANCH_REPEATS : 1;
    return formula;
}

Operands vector_operands(const Problem *problem, const void *first, const void *second, void *output) {
    Formula formula = vector_formula(problem);
    const void *b = formula.stride > 1 ? (const char *)first + type_size(problem->type) : second;
    return (Operands){problem->type, formula, first, b, output};
}

static bool is_local(const Problem *problem) {
    return problem->settings[SETTING_ACCESS].number == ACCESS_LOCAL;
}

static bool is_peer(const Problem *problem) {
    return problem->settings[SETTING_ACCESS].number == ACCESS_PEER;
}

/* Two arrays, and one operation for each element. */
static bool is_basic(const Problem *problem) {
    Formula formula = vector_formula(problem);
    return formula.stride == 1 && !formula.branch && formula.repeats == 1;
}

/* Compilers turn repeated integer additions into one multiplication, so there would be nothing to time. */
static bool is_measurable(const Problem *problem) {
    return type_is_float(problem->type) || vector_formula(problem).repeats == 1;
}

static bool is_local_and_measurable(const Problem *problem) {
    return is_local(problem) && is_measurable(problem);
}

static bool is_local_and_basic(const Problem *problem) {
    return is_local(problem) && is_basic(problem);
}

static Sizes sizes(const Problem *problem, bool is_gpu) {
    bool is_long = vector_formula(problem).repeats > 1, is_usual = is_local_and_basic(problem);
    return (Sizes){
        .size = is_long  ? is_gpu ? "2^24" : "2^16"
                : is_gpu ? "2^26"
                         : "2^23",
        .shmoo = is_long  ? is_gpu ? "2^10:2^24" : "2^10:2^18"
                 : is_gpu ? "2^10:2^28"
                          : "2^10:2^24",
        .verify = is_usual ? "0,1,2,3,31,33,255,257,1023,1025,4097,1000003" : "0,1,33,4097",
        .verify_quick = is_usual ? "0,1,33,1027" : "67",
        .verify_huge = is_gpu ? "2^31+33" : NULL,
    };
}

/* A chunk starts where the branch's pattern does. */
static uint64_t unit_elements(const Problem *problem) {
    return size_max(2 * (uint64_t)vector_formula(problem).branch, 1);
}

/* Sums and products outgrow their operands, so only files that are i32 themselves run as i32. */
static bool load(Source *source, Error *error) {
    if (!numbers_load(source, error))
        return false;
    for (size_t i = 0; i < source->paths.count; i++)
        if (source->type == TYPE_I32 && source->arrays[i].type != TYPE_I32)
            source->type = TYPE_I64;
    return true;
}

static bool plan(Problem *problem, Error *error) {
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "vector's size is one number, not %s",
                         label_shape(problem->shape).text);
    Formula formula = vector_formula(problem);
    problem->elements = problem->shape.extent[0];
    uint64_t bytes = problem->outputs[0].bytes = problem->elements * type_size(problem->type);
    problem->inputs[0].bytes = bytes * formula.stride;
    problem->inputs[1].bytes = formula.stride == 1 ? bytes : 0;
    /* Only a, b and c count, so what a layout wastes shows as a lower rate. */
    problem->work = (Work){3.0 * (double)bytes, "GB/s"};
    if (is_peer(problem))
        return true;
    problem->work.memory = is_local(problem) ? (Demand){CEILING_COPY, 3.0 * (double)bytes}
                                             : (Demand){CEILING_UPLOAD, 2.0 * (double)bytes};
    /* An addition or a multiplication takes the place of a multiply-add, which counts twice. */
    if (formula.repeats > 1)
        problem->work.arithmetic = (Demand){problem->type == TYPE_F64 ? CEILING_FMA_F64 : CEILING_FMA_F32,
                                            2.0 * (double)problem->elements * formula.repeats};
    return true;
}

/* Writes a (field 0) or b (field 1); the fields after those take numbers like a's. A factor stays near 1, so
 * that repeated products neither overflow nor turn subnormal, which is slow on CPUs. Integers use all their
 * bits, so that narrower arithmetic is wrong. */
static void generate(const Problem *problem, int field, void *data) {
    Formula formula = vector_formula(problem);
    uint64_t seed = random_bits(problem->seed, (uint64_t)field);
    uint64_t first = problem->origin * unit_elements(problem);
    bool is_factor = formula.multiplies && field == 1;
#pragma omp parallel for schedule(static) if (problem->elements > 1 << 16)
    for (uint64_t i = 0; i < problem->elements; i++) {
        uint64_t bits = random_bits(seed, first + i);
        double unit = random_signed(seed, first + i), value = is_factor ? 1 + unit / formula.repeats : unit;
        if (problem->type == TYPE_I32)
            ((uint32_t *)data)[i * formula.stride] = (uint32_t)bits;
        else if (problem->type == TYPE_I64)
            ((uint64_t *)data)[i * formula.stride] = bits;
        else if (problem->type == TYPE_F32)
            ((float *)data)[i * formula.stride] = (float)value;
        else
            ((double *)data)[i * formula.stride] = value;
    }
}

/* One file is combined with itself. */
static bool take_arrays(Problem *problem, Error *error) {
    const Source *source = problem->source;
    return problem_take_input(problem, 0, &source->arrays[0], problem->type, error) &&
           problem_take_input(problem, 1, &source->arrays[source->paths.count - 1], problem->type, error);
}

static bool fill_records(Problem *problem, Error *error) {
    if (problem->source && !take_arrays(problem, error))
        return false;
    const char *arrays[] = {problem->inputs[0].data, problem->inputs[1].data};
    char *records = problem_new_input(problem, 0, error);
    size_t size = type_size(problem->type);
    for (int field = 0; records && field < RECORD_FIELDS; field++) {
        char *first = records + (size_t)field * size;
        if (!problem->source)
            generate(problem, field, first);
        for (uint64_t i = 0; problem->source && i < problem->elements; i++)
            memcpy(first + i * RECORD_FIELDS * size, arrays[field % 2] + i * size, size);
    }
    return records != NULL;
}

static bool fill_arrays(Problem *problem, Error *error) {
    if (problem->source)
        return take_arrays(problem, error);
    for (int port = 0; port < 2 && error_ok(error); port++) {
        void *data = problem_new_input(problem, port, error);
        if (data)
            generate(problem, port, data);
    }
    return error_ok(error);
}

static bool fill(Problem *problem, Error *error) {
    return (vector_formula(problem).stride > 1 ? fill_records : fill_arrays)(problem, error) &&
           vector_check_range(problem, error) && vector_make_reference(problem, error);
}

static bool save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    const Source *source = problem->source;
    bool is_whole = source && source->shape.extent[0] == problem->elements;
    Shape shape = is_whole ? source->arrays[0].shape : problem->shape;
    return array_write(path, &(Array){problem->type, .shape = shape, .data = (void *)outputs[0]}, error);
}

static bool divide(const Problem *whole, Division *division, Error *why) {
    division->units = size_divide_up(whole->elements, unit_elements(whole));
    division->grain = 1024;
    return is_local(whole) || error_set(why, ERROR_LIMIT, "only --access=local divides into chunks");
}

static void split(const Problem *whole, Chunk *chunk) {
    uint64_t first = chunk->first * unit_elements(whole), offset = first * type_size(whole->type);
    chunk->problem.shape.extent[0] = size_min(chunk->count * unit_elements(whole), whole->elements - first);
    chunk->input_offsets[0] = offset * vector_formula(whole).stride;
    chunk->input_offsets[1] = whole->inputs[1].bytes ? offset : 0;
    chunk->output_offsets[0] = offset;
}

static const Variant variants[] = {
    {"plain", "an element at a time, in a range per thread", ON_HOST, 0, NULL, vector_plain_run,
     is_local_and_measurable},
    {"tuned", "SIMD, with stores that bypass the cache when the arrays outgrow it", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, NULL, vector_simd_run, is_local_and_basic},
    {"plain", "an element per thread", ON_KERNELS, VARIANT_BLOCK, vector_plain_prepare, vector_kernel_run,
     is_measurable},
    {"tuned", "16 bytes per thread", ON_KERNELS, VARIANT_TUNED | VARIANT_BLOCK, vector_tuned_prepare,
     vector_kernel_run, is_basic},
    {0},
};

static const Parameter parameters[] = {
    [SETTING_OP] = {"op", "c = a + b, or c = a * b", (const char *const[]){"add", "multiply", NULL}},
    [SETTING_LAYOUT] = {"layout", "a and b are two arrays, or two of the four fields in an array of records",
                        (const char *const[]){"soa", "aos", NULL}},
    [SETTING_BRANCH] = {"branch", "every other element, or every other 32, take a second path, with -b",
                        (const char *const[]){"none", "thread", "warp", NULL}},
    [SETTING_REPEATS] = {"repeats", "how often b is applied; by default 1, or 256 under a branch", .least = 1,
                         .most = 4096, .verify = "1,5"},
    [SETTING_ACCESS] = {"access",
                        "where a kernel reads a and b: on its device, on a second one, or on the host",
                        (const char *const[]){"local", "peer", "host", NULL}},
    [SETTING_PEER] = {"peer", "the second device's index, or all; by default each other device",
                      .names_peer = is_peer},
    {0},
};

static const UserInterface user_interface = {
    (const UserEntry[]){{"add", 2, 1, "const T *a, const T *b, T *c", "size_t n"},
                        {"multiply", 2, 1, "const T *a, const T *b, T *c", "size_t n"},
                        {0}},
    .applies = is_local_and_basic,
};

const Workload vector_workload = {
    .name = "vector",
    .summary = "c = a + b or a * b, and what layout, divergence and distant memory cost",
    .size_counts = "elements",
    .types = (const Type[]){TYPE_F32, TYPE_I32, TYPE_F64, TYPE_I64, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 2,
    .sizes = sizes,
    .load = load,
    .plan = plan,
    .fill = fill,
    .check = vector_check,
    .save = save,
    .splitting = &(const Splitting){divide, split, .fills_chunks = true},
};
