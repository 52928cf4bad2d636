/* The ceilings' problems, checker and probes. A ceiling is the best rate that any of its probes reaches. */
#include "bench/ceiling/ceiling.h"

#include "base/random.h"
#include "bench/reduction/reduction.h"

#include <inttypes.h>
#include <string.h>

/* The device repeats this much random data, so a probe of gigabytes takes little host memory. */
enum { TILE_BYTES = 4 << 20 };

static bool is_read(const Problem *problem) {
    return ceiling_of(problem) == CEILING_READ;
}

static bool is_copy(const Problem *problem) {
    return ceiling_of(problem) == CEILING_COPY;
}

static bool is_read_or_copy(const Problem *problem) {
    return is_read(problem) || is_copy(problem);
}

/* A library's call cannot be told to make several passes. */
static bool is_one_copy(const Problem *problem) {
    return is_copy(problem) && ceiling_passes(problem) == 1;
}

#if HAVE_CUDA
static bool is_one_read(const Problem *problem) {
    return is_read(problem) && ceiling_passes(problem) == 1;
}
#endif

static bool is_fma(const Problem *problem) {
    return ceiling_of(problem) == CEILING_FMA_F32 || ceiling_of(problem) == CEILING_FMA_F64;
}

static bool is_tensor(const Problem *problem) {
    return ceiling_of(problem) >= CEILING_TENSOR_BF16 && ceiling_of(problem) <= CEILING_TENSOR_F64;
}

static bool is_narrow_tensor(const Problem *problem) {
    return is_tensor(problem) && problem->type != TYPE_F64;
}

static bool is_link(const Problem *problem) {
    return ceiling_of(problem) >= CEILING_UPLOAD && ceiling_of(problem) <= CEILING_DUPLEX;
}

static bool is_launch(const Problem *problem) {
    return ceiling_of(problem) == CEILING_LAUNCH;
}

static bool plan(Problem *problem, Error *error) {
    (void)error;
    uint64_t size = problem->elements = problem->shape.extent[0];
    Port data = {size, size_min(size & -size, TILE_BYTES)};
    bool moves = is_copy(problem) || is_link(problem), computes = is_fma(problem) || is_tensor(problem);
    problem->inputs[0] = moves || is_read(problem) ? data : (Port){0};
    problem->outputs[0] = moves ? data : (Port){sizeof(uint64_t)};
    bool twice = computes || is_copy(problem) || ceiling_of(problem) == CEILING_DUPLEX;
    problem->work =
        (Work){(double)(size * ceiling_passes(problem)) * (twice ? 2 : 1), computes ? "GFLOP/s" : "GB/s"};
    return true;
}

static bool fill(Problem *problem, Error *error) {
    uint32_t *tile = problem_new_input(problem, 0, error);
    for (uint64_t i = 0; tile && i < problem->inputs[0].host_bytes / 4; i++)
        tile[i] = (uint32_t)random_bits(problem->seed, i);
    return tile != NULL;
}

static void check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    const Port *input = &problem->inputs[0];
    if (is_copy(problem) || is_link(problem)) {
        if (memcmp(outputs[0], input->data, input->host_bytes) != 0)
            error_set(&verdict->failure, ERROR_WRONG, "the copy differs from its source");
        return;
    }
    uint64_t got = *(const uint64_t *)outputs[0], expected = problem->elements;
    if (is_read(problem)) {
        uint32_t sum = 0;
        for (uint64_t i = 0; i < input->host_bytes / 4; i++)
            sum += ((const uint32_t *)input->data)[i];
        expected = (uint32_t)(sum * (input->bytes / input->host_bytes) * ceiling_passes(problem));
        got = (uint32_t)got;
    }
    if (got != expected)
        error_set(&verdict->failure, ERROR_WRONG, "the probe gave %" PRIu64 ", expected %" PRIu64, got,
                  expected);
}

static const Variant variants[] = {
    {"one-stream", "each thread reads its range in order", ON_HOST, 0, NULL, ceiling_read_one_run, is_read},
    {"four-streams", "four ranges at once", ON_HOST, 0, NULL, ceiling_read_four_run, is_read},
    {"eight-streams", "eight ranges at once", ON_HOST, 0, NULL, ceiling_read_eight_run, is_read},
    {"streaming", "stores that bypass the cache", ON_HOST, 0, NULL, ceiling_stream_copy_run, is_copy},
    {"cached", "plain loads and stores, with no prefetching", ON_HOST, 0, NULL, ceiling_cached_run,
     is_read_or_copy},
    {"vectors", "independent chains in registers", ON_HOST, 0, NULL, ceiling_host_fma_run, is_fma},
    {"region", "an empty parallel region", ON_OPENMP, 0, NULL, ceiling_region_run, is_launch},
    {"api", "the backend's own copy", ON_HOST | ON_KERNELS, 0, NULL, ceiling_api_copy_run, is_one_copy},
    {"kernel", "16-byte loads", ON_KERNELS, 0, ceiling_kernel_prepare, ceiling_fold_run, is_read},
    {"kernel", "16-byte loads and stores", ON_KERNELS, 0, ceiling_kernel_prepare, ceiling_kernel_run,
     is_copy},
    {"kernel", "independent chains in registers", ON_KERNELS, 0, ceiling_kernel_prepare, ceiling_fold_run,
     is_fma},
    {"kernel", "one thread, one store", ON_KERNELS, 0, ceiling_kernel_prepare, ceiling_kernel_run, is_launch},
    {"mma", "warp-level tensor instructions", ON_CUDA, 0, ceiling_kernel_prepare, ceiling_fold_run,
     is_tensor},
    {"wgmma", "Hopper's warp-group instructions", ON_CUDA, 0, ceiling_wgmma_prepare, ceiling_fold_run,
     is_narrow_tensor},
    {"pinned", "copies with page-locked memory", ON_KERNELS, VARIANT_HOST_TIMED, ceiling_link_prepare,
     ceiling_link_run, is_link, .collect = ceiling_link_collect},
#if HAVE_CUDA
    {"cub", "cub::DeviceReduce", ON_CUDA, VARIANT_LIBRARY, reduction_cub_prepare_sum_i32, reduction_cub_run,
     is_one_read},
    {"cublas", "cublasGemmEx", ON_CUDA, VARIANT_LIBRARY, ceiling_cublas_prepare, ceiling_cublas_run,
     is_tensor, .collect = ceiling_cublas_collect},
#endif
    {0},
};

const Workload ceiling_workload = {
    .name = "ceiling",
    .parameters = (const Parameter[]){{0}},
    .variants = variants,
    .plan = plan,
    .fill = fill,
    .check = check,
    .is_probe = true,
};
