/* Reduction: an array to one number. Its parameters and ladder. */
#include "bench/reduction/reduction.h"

#include "bench/fold.h"
#include "bench/numbers.h"

Type reduction_result_type(const Problem *problem) {
    Op op = reduction_op(problem);
    if (type_is_float(problem->type) || op == OP_MIN || op == OP_MAX)
        return problem->type;
    return op == OP_SUM || op == OP_DOT ? TYPE_I64 : TYPE_F64;
}

static Sizes sizes(const Problem *problem, bool is_gpu) {
    (void)problem;
    return (Sizes){
        .size = is_gpu ? "2^28" : "2^24",
        .shmoo = is_gpu ? "2^10:2^30" : "2^10:2^26",
        .verify = "0,1,2,31,33,255,257,511,513,1023,1025,2047,2049,4095,4097,16385,65537,1000003",
        .verify_quick = "0,1,33,513,4097,20011",
        .verify_huge = "2^31+33,2^32+1025",
    };
}

static bool plan(Problem *problem, Error *error) {
    Op op = reduction_op(problem);
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "reduction's size is one number, not %s",
                         label_shape(problem->shape).text);
    if (problem->source && problem->source->paths.count > 1 && op != OP_DOT)
        return error_set(error, ERROR_USAGE, "only --op=dot takes a second --input");
    if (problem->source && problem->settings[SETTING_DATA].given)
        return error_set(error, ERROR_USAGE, "--data chooses generated input; drop it or --input");
    problem->elements = problem->shape.extent[0];
    problem->inputs[0].bytes = problem->elements * type_size(problem->type);
    problem->inputs[1].bytes = op == OP_DOT ? problem->inputs[0].bytes : 0;
    problem->outputs[0].bytes = reduction_output_bytes(problem);
    double bytes = (double)(problem->inputs[0].bytes + problem->inputs[1].bytes);
    problem->work = (Work){bytes, "GB/s", .memory = {CEILING_READ, bytes}};
    if (problem->elements == 0 && op != OP_SUM && op != OP_DOT)
        return error_set(error, ERROR_LIMIT, "no elements, so there is no answer");
    return problem->source || reduction_can_generate(problem, error);
}

static bool fill(Problem *problem, Error *error) {
    const Source *source = problem->source;
    for (int port = 0; port <= (reduction_op(problem) == OP_DOT) && error_ok(error); port++) {
        if (source) {
            /* One file is multiplied with itself. */
            problem_take_input(problem, port, &source->arrays[port && source->paths.count > 1], problem->type,
                               error);
            continue;
        }
        void *data = problem_new_input(problem, port, error);
        if (data)
            reduction_generate(problem, port, data);
    }
    return error_ok(error) && reduction_make_reference(problem, error);
}

static bool save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    Array scalar = {.type = reduction_result_type(problem), .data = (void *)outputs[0]};
    return array_write(path, &scalar, error);
}

static bool is_sum(const Problem *problem) {
    return reduction_op(problem) == OP_SUM;
}

#define CLASSIC(name, idea)                                                                                  \
    { #name, idea, ON_KERNELS, VARIANT_BLOCK, reduction_##name##_prepare, reduction_ladder_run, is_sum }

static const Variant variants[] = {
    {"plain", "one loop, with OpenMP's reduction clause", ON_HOST, 0, NULL, reduction_plain_run},
    {"tuned", "SIMD accumulators over several memory streams, joined in a fixed order", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, NULL, reduction_simd_run},
    CLASSIC(k0, "a tree in shared memory; a modulo picks interleaved pairs, and costs many instructions"),
    CLASSIC(k1, "the same pairs on consecutive threads: no modulo, but bank conflicts"),
    CLASSIC(k2, "sequential addressing: no bank conflicts"),
    CLASSIC(k3, "the first add is done during the load, so no thread starts idle"),
    CLASSIC(k4, "the last warp is unrolled, and needs no block-wide barriers"),
    CLASSIC(k5, "the block size is fixed at compile time, and the whole tree unrolled"),
    CLASSIC(k6, "many elements per thread, so the tree's cost no longer matters"),
    {"tuned", "16-byte loads, several in flight; on CUDA shuffles and a single launch", ON_KERNELS,
     VARIANT_TUNED | VARIANT_BLOCK, reduction_tuned_prepare, reduction_tuned_run, .configs = &fold_configs},
#if HAVE_CUDA
    {"cub", "NVIDIA's cub::DeviceReduce", ON_CUDA, VARIANT_LIBRARY, reduction_cub_prepare, reduction_cub_run,
     reduction_cub_applies},
#endif
    {0},
};

static const Parameter parameters[] = {
    [SETTING_OP] = {"op", "what to compute; the variance is the population's",
                    (const char *const[]){"sum", "min", "max", "mean", "variance", "dot", NULL}},
    [SETTING_DATA] =
        {"data",
         "generated input: around 0; small integers, checked exactly; or a mean 10^6 times the spread",
         (const char *const[]){"uniform", "integers", "offset", NULL}, .verify_quick = "integers"},
    {0},
};

static const UserInterface user_interface = {
    (const UserEntry[]){{"sum", 1, 1, "const T *in, R *sum", "size_t n"},
                        {"min", 1, 1, "const T *in, T *least", "size_t n"},
                        {"max", 1, 1, "const T *in, T *greatest", "size_t n"},
                        {"dot", 2, 1, "const T *a, const T *b, R *sum", "size_t n"},
                        {0}},
    .result_type = reduction_result_type,
};

const Workload reduction_workload = {
    .name = "reduction",
    .summary = "an array to one number: sum, min, max, mean, variance or dot product",
    .size_counts = "elements",
    .types = (const Type[]){TYPE_F32, TYPE_I32, TYPE_F64, TYPE_I64, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 2,
    .sizes = sizes,
    .load = numbers_load,
    .plan = plan,
    .fill = fill,
    .check = reduction_check,
    .save = save,
    .splitting = &reduction_splitting,
};
