/* Sort: keys, or keys with values, into rising order. Its parameters and ladder. */
#include "bench/sort/items.h"

#include <inttypes.h>

static Sizes sizes(const Problem *problem, bool is_gpu) {
    Sizes chosen = {
        .size = is_gpu ? "2^26" : "2^20",
        .shmoo = is_gpu ? "2^10:2^28" : "2^10:2^24",
        .verify =
            is_gpu ? "0,1,2,9,33,257,2047,2049,4097,8192,8193,65537,1000003" : "0,1,2,33,257,5001,20011",
        .verify_quick = is_gpu ? "0,1,520,7001,300007" : "0,37",
        .verify_huge = "2^31+33",
    };
    /* The largest tiles start at several million keys. */
    if (is_gpu && !problem->settings[SETTING_DISTRIBUTION].given)
        chosen.verify = "0,1,2,9,33,257,2047,2049,4097,8192,8193,20011,65537,1000003,9000011";
    if (!is_gpu && problem->settings[SETTING_DISTRIBUTION].given)
        chosen.verify = "33,5001";
    /* These two run u64's code but for the order of the keys, which a few sizes test. */
    if (!is_gpu && (problem->type == TYPE_I64 || problem->type == TYPE_F64)) {
        chosen.verify = problem->settings[SETTING_DISTRIBUTION].given ? "257" : "33,5001";
        chosen.verify_quick = "9";
    }
    /* A simulator takes seconds over one tile, so only one type and op is given that many keys. */
    if (!is_gpu && problem->type == TYPE_F32 && sort_has_values(problem))
        chosen.verify_quick = "1,300";
    return chosen;
}

static bool plan(Problem *problem, Error *error) {
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "sort's size is one number, not %s",
                         label_shape(problem->shape).text);
    if (problem->source && problem->settings[SETTING_DISTRIBUTION].given)
        return error_set(error, ERROR_USAGE, "--dist chooses generated input; drop it or --input");
    uint64_t count = problem->elements = problem->shape.extent[0];
    problem->inputs[0].bytes = problem->outputs[0].bytes = count * type_size(problem->type);
    problem->inputs[1].bytes = problem->outputs[1].bytes =
        sort_has_values(problem) ? count * sizeof(uint32_t) : 0;
    problem->work = (Work){(double)count, "Gkey/s", .memory = {CEILING_COPY, (double)problem_bytes(problem)}};
    return count <= SORT_MOST_KEYS ||
           error_set(error, ERROR_LIMIT, "sort takes at most %" PRIu64 " keys", SORT_MOST_KEYS);
}

static bool fill(Problem *problem, Error *error) {
    const Source *source = problem->source;
    Format keys_alone = {format_of(problem).key_size};
    Items made = {source ? NULL : problem_new_input(problem, 0, error),
                  sort_has_values(problem) ? problem_new_input(problem, 1, error) : NULL};
    if (!error_ok(error) || (source && !problem_take_input(problem, 0, source->arrays, problem->type, error)))
        return false;
#pragma omp parallel for schedule(static) if (problem->elements > 1 << 16)
    for (uint64_t i = 0; i < problem->elements; i++) {
        if (made.keys)
            items_put(keys_alone, made, i, (Item){sort_generated_key(problem, i)});
        if (made.values)
            made.values[i] = (uint32_t)i;
    }
    return sort_make_reference(problem, error);
}

void sort_copy_input(Job *job) {
    for (int port = 0; port < PROBLEM_PORTS; port++)
        queue_copy(job->queue, job->outputs[port], job->inputs[port]);
}

static bool is_keys(const Problem *problem) {
    return !sort_has_values(problem);
}

static const Variant variants[] = {
    {"bitonic", "a sorting network, with a pass over memory for each step", ON_HOST, 0, NULL,
     sort_cpu_bitonic_run},
    {"radix", "a pass for each byte, from the lowest: count, scan and scatter", ON_HOST, 0,
     sort_cpu_radix_prepare, sort_cpu_radix_run},
    {"tuned", "split on the top digit through cache-line buffers, then finish each bucket in cache", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, sort_cpu_tuned_prepare, sort_cpu_tuned_run},
    {"bitonic", "a sorting network, with a launch for each step", ON_KERNELS, VARIANT_BLOCK,
     sort_bitonic_prepare, sort_bitonic_run},
    {"tiled", "the same network, with its short strides in shared memory", ON_KERNELS, VARIANT_BLOCK,
     sort_tiled_prepare, sort_tiled_run},
    {"radix", "a pass for every four bits, from the lowest: count, scan and scatter", ON_KERNELS,
     VARIANT_BLOCK, sort_radix_prepare, sort_radix_run},
    {"tuned", "eight bits a pass, and each tile put in order on chip so that writes form runs", ON_OPENCL,
     VARIANT_TUNED, sort_runs_prepare, job_run_chosen, .configs = &sort_runs_configs},
#if HAVE_CUDA
    {"runs", "OpenCL's tuned: eight bits a pass, and writes that form runs", ON_CUDA, 0, sort_runs_prepare,
     job_run_chosen, .configs = &sort_runs_configs},
    {"tuned", "Onesweep: one count for all digits, then one pass for each, with decoupled look-back", ON_CUDA,
     VARIANT_TUNED, sort_onesweep_prepare, job_run_chosen, .configs = &sort_onesweep_configs},
#endif
    {"qsort", "the C library's qsort", ON_CPU, VARIANT_LIBRARY, sort_qsort_prepare, sort_qsort_run, is_keys,
     sort_copy_input},
    {"vqsort", "Highway's vectorised quicksort", ON_CPU, VARIANT_LIBRARY, sort_vqsort_prepare,
     sort_vqsort_run, is_keys, sort_copy_input},
#if HAVE_CUDA
    {"cub", "NVIDIA's cub::DeviceRadixSort", ON_CUDA, VARIANT_LIBRARY, sort_cub_prepare, sort_cub_run},
#endif
    {0},
};

static const Parameter parameters[] = {
    [SETTING_SORT_OP] = {"op", "keys alone, or each with a 32-bit value: its position in the input",
                         (const char *const[]){"keys", "pairs", NULL}},
    [SETTING_DISTRIBUTION] = {"dist",
                              "generated input; few is 16 extreme values, skewed has one bit in eight set, "
                              "zipf has a heavy tail, and nearly is 99% in order",
                              (const char *const[]){"uniform", "sorted", "reversed", "equal", "few", "skewed",
                                                    "zipf", "normal", "nearly", NULL},
                              .verify_quick = "skewed"},
    {0},
};

static const UserInterface user_interface = {
    (const UserEntry[]){{"keys", 1, 1, "const T *in, T *out", "size_t n"},
                        {"pairs", 2, 2,
                         "const T *keys, const uint32_t *values, T *keys_out, uint32_t *values_out",
                         "size_t n"},
                        {0}},
};

const Workload sort_workload = {
    .name = "sort",
    .summary = "keys, or keys with values, into rising order",
    .size_counts = "elements",
    .types = (const Type[]){TYPE_U32, TYPE_I32, TYPE_F32, TYPE_U64, TYPE_I64, TYPE_F64, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 1,
    .sizes = sizes,
    .load = sort_load,
    .plan = plan,
    .fill = fill,
    .check = sort_check,
    .save = sort_save,
    .splitting = &sort_splitting,
};
