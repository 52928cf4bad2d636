/* Memory: what a load costs at each level of the hierarchy, and what strides and bank conflicts add. */
#include "bench/memory/memory.h"

#include "backends/threads.h"
#include "base/random.h"
#include "bench/ceiling/ceiling.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    TILE_BYTES = 4 << 20,    /* of random words, which the device repeats */
    STRIDE_GRAIN = 32 << 10, /* a block of 256 threads at the largest stride */
    LEAST_BANK_BYTES = 256,
    MOST_BANK_BYTES = 16 << 10,
};

static MemoryOp op_of(const Problem *problem) {
    return (MemoryOp)problem->settings[0].number;
}

static bool is_latency(const Problem *problem) {
    return op_of(problem) == MEMORY_LATENCY;
}

static bool is_bandwidth(const Problem *problem) {
    return op_of(problem) == MEMORY_BANDWIDTH;
}

static bool is_stride(const Problem *problem) {
    return op_of(problem) == MEMORY_STRIDE;
}

static bool is_banks(const Problem *problem) {
    return op_of(problem) == MEMORY_BANKS;
}

/* Caches come in powers of two, and in one and a half times those. The far half of a large GPU's L2 shows
 * over a narrow range, which needs finer steps. */
#define SMALL_FOOTPRINTS                                                                                     \
    "16K,32K,48K,64K,96K,128K,192K,256K,384K,512K,768K,1M,1536K,2M,3M,4M,6M,8M,12M,16M,24M,"
#define CPU_FOOTPRINTS SMALL_FOOTPRINTS "32M,48M,64M,96M,128M,256M,512M"
#define GPU_FOOTPRINTS SMALL_FOOTPRINTS "28M,32M,36M,40M,44M,48M,64M,96M,128M,256M,512M"

static Sizes sizes(const Problem *problem, bool is_gpu) {
    switch (op_of(problem)) {
    case MEMORY_LATENCY:
        return (Sizes){"16K,256K,4M,256M", is_gpu ? "4K,8K," GPU_FOOTPRINTS : "4K,8K," CPU_FOOTPRINTS,
                       "128,192,4097,1000003", "128,1027"};
    case MEMORY_BANDWIDTH:
        return (Sizes){"16K,256K,4M,256M", is_gpu ? GPU_FOOTPRINTS ",1G" : CPU_FOOTPRINTS, "16K,48K,1000003",
                       "16K"};
    case MEMORY_STRIDE:
        return (Sizes){is_gpu ? "1G" : "64M", is_gpu ? "1M:1G:4" : "64K:64M:4", "32K,1000003", "32K"};
    default:
        return (Sizes){"8K", "1K:16K", "256,5000,16K", "256"};
    }
}

/* The size is rounded down to what the op can divide evenly. */
static bool find_footprint(Problem *problem, Error *error) {
    static const uint64_t grains[] = {LINE_BYTES, CEILING_LEAST_BYTES, STRIDE_GRAIN, LEAST_BANK_BYTES};
    uint64_t size = problem->shape.extent[0], grain = grains[op_of(problem)];
    uint64_t least = is_latency(problem) ? 2 * grain : grain;
    uint64_t most = is_banks(problem) ? MOST_BANK_BYTES : UINT64_C(1) << (is_latency(problem) ? 34 : 39);
    if (size < least || size > most)
        return error_set(error, ERROR_LIMIT, "this --op takes footprints from %s to %s",
                         label_bytes((double)least).text, label_bytes((double)most).text);
    problem->elements = is_banks(problem) ? UINT64_C(1) << size_log2(size) : size / grain * grain;
    return true;
}

static bool plan(Problem *problem, Error *error) {
    if (problem->shape.rank != 1)
        return error_set(error, ERROR_USAGE, "memory's size is one number, not %s",
                         label_shape(problem->shape).text);
    problem->work = (Work){1, is_latency(problem) ? "Gload/s" : "GB/s"};
    if (!find_footprint(problem, error))
        return false;
    uint64_t bytes = problem->elements;
    problem->inputs[0] = is_latency(problem) ? (Port){bytes, .is_control = true}
                                             : (Port){bytes, size_min(bytes & -bytes, TILE_BYTES)};
    problem->outputs[0].bytes = sizeof(uint64_t);
    problem->outputs[1].bytes = sizeof(Claim);
    if (!is_latency(problem))
        problem->work.amount = (double)bytes;
    if (is_stride(problem))
        problem->work.memory = (Demand){CEILING_READ, (double)bytes};
    return true;
}

static bool fill(Problem *problem, Error *error) {
    uint32_t *words = problem_new_input(problem, 0, error);
    if (!words)
        return false;
    if (!is_latency(problem)) {
        for (uint64_t i = 0; i < problem->inputs[0].host_bytes / 4; i++)
            words[i] = (uint32_t)random_bits(problem->seed, i);
        return true;
    }
    memset(words, 0, problem->elements);
    for (uint32_t position = 1, word = chain_word(problem, 0); position <= chain_lines(problem); position++)
        word = words[word] = chain_word(problem, position);
    return true;
}

/* Of the words at which the chasers must end. It follows no link, so it does not trust the input either. */
static uint64_t sum_of_ends(const Problem *problem, Claim claim) {
    uint64_t sum = 0;
    for (uint32_t chaser = 0; chaser < claim.chasers; chaser++)
        sum += chain_word(problem, chaser_position(problem, claim, chaser) + claim.repeats);
    return sum;
}

static uint32_t sum_of_words(const Port *input) {
    uint32_t sum = 0;
    for (uint64_t i = 0; i < input->host_bytes / 4; i++)
        sum += ((const uint32_t *)input->data)[i];
    return sum * (uint32_t)(input->bytes / input->host_bytes);
}

static void check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    Claim claim = *(const Claim *)outputs[1];
    if (!claim.repeats || !claim.chasers || claim.chasers > THREADS_LIMIT) {
        error_set(&verdict->failure, ERROR_WRONG, "the probe did not run");
        return;
    }
    uint64_t got =
        is_latency(problem) ? *(const uint64_t *)outputs[0] : (uint32_t) * (const uint64_t *)outputs[0];
    uint64_t expected = is_latency(problem) ? sum_of_ends(problem, claim)
                                            : (uint32_t)(sum_of_words(&problem->inputs[0]) * claim.repeats);
    if (got != expected)
        error_set(&verdict->failure, ERROR_WRONG, "the probe gave %" PRIu64 ", expected %" PRIu64, got,
                  expected);
    snprintf(verdict->answer, sizeof verdict->answer, "%s=%" PRIu64, is_latency(problem) ? "loads" : "passes",
             claim.repeats);
}

Probe *memory_start_probe(Job *job, uint64_t repeats, Hierarchy hierarchy) {
    Probe *probe = job_state(job, sizeof *probe);
    probe->claim = (Claim){repeats, .chasers = (uint32_t)job->threads};
    job->notes.repeats = repeats;
    job->notes.hierarchy = hierarchy;
    /* A core's own caches show their true sizes only in a moment when its other hardware thread is idle. */
    uint64_t bytes = job->problem->elements;
    if (hierarchy == HIERARCHY_LATENCY && !job->device->info.is_gpu && bytes >= 32 << 10 && bytes <= 2 << 20)
        job->notes.patience = 6;
    return probe;
}

void memory_advance(const Job *job) {
    Claim *claim = &((Probe *)job->state)->claim;
    claim->position = (uint32_t)((claim->position + claim->repeats) % chain_lines(job->problem));
}

uint32_t memory_warm_position(const Job *job) {
    uint64_t lines = chain_lines(job->problem);
    return (uint32_t)(lines - size_min(lines, 2 * device_last_cache_bytes(&job->device->info) / LINE_BYTES));
}

static void collect(Job *job) {
    queue_upload(job->queue, job->outputs[1], &((const Probe *)job->state)->claim);
    queue_finish(job->queue);
}

#define DEFINE_STRIDE(stride)                                                                                \
    static void host_stride_##stride(Job *job) {                                                             \
        memory_host_stride_run(job, stride);                                                                 \
    }                                                                                                        \
    static void prepare_stride_##stride(Job *job) {                                                          \
        (is_banks(job->problem) ? memory_banks_prepare : memory_stride_prepare)(job, stride);                \
    }
DEFINE_STRIDE(1)
DEFINE_STRIDE(2)
DEFINE_STRIDE(4)
DEFINE_STRIDE(8)
DEFINE_STRIDE(16)
DEFINE_STRIDE(32)

static void prepare_padded(Job *job) {
    memory_banks_prepare(job, 33);
}

/* clang-format off */
#define STRIDE(stride, idea)                                                                                 \
    {"stride" #stride, idea, ON_HOST, 0, memory_host_stride_prepare, host_stride_##stride, is_stride,        \
     .collect = collect},                                                                                    \
    {"stride" #stride, idea, ON_KERNELS, 0, prepare_stride_##stride, memory_pattern_run, is_stride,           \
     .collect = collect}
#define BANKS(name, prepare, idea)                                                                           \
    {name, idea, ON_KERNELS, 0, prepare, memory_pattern_run, is_banks, .collect = collect}
/* clang-format on */

static const Variant variants[] = {
    {"chase", "each load's address comes from the load before, in random order", ON_HOST, 0,
     memory_host_chase_prepare, memory_host_chase_run, is_latency, memory_host_chase_warm, collect},
    {"chase", "the same, by one thread of the device", ON_KERNELS, 0, memory_chase_prepare, memory_chase_run,
     is_latency, memory_chase_warm, collect},
    {"read", "each thread sums its share again and again, in the widest vectors", ON_HOST, 0,
     memory_host_read_prepare, memory_host_read_run, is_bandwidth, .collect = collect},
    {"read", "every block sums the footprint again and again, with 16-byte loads", ON_KERNELS, 0,
     memory_read_prepare, memory_read_run, is_bandwidth, .collect = collect},
    STRIDE(32, "every 32nd word, in 32 sweeps: each load has 128 bytes to itself"),
    STRIDE(16, "every 16th word: each load has a CPU's cache line to itself"),
    STRIDE(8, "every 8th word: each load has a GPU's sector to itself"),
    STRIDE(4, "every 4th word: a quarter of each sector is used"),
    STRIDE(2, "every other word: half of each sector is used"),
    STRIDE(1, "consecutive words, which a GPU coalesces"),
    BANKS("conflict32", prepare_stride_32,
          "threads 32 words apart, as down a tile's column: all in one bank"),
    BANKS("conflict16", prepare_stride_16, "16 words apart: a warp uses 2 banks"),
    BANKS("conflict8", prepare_stride_8, "8 words apart: a warp uses 4 banks"),
    BANKS("conflict4", prepare_stride_4, "4 words apart: a warp uses 8 banks"),
    BANKS("conflict2", prepare_stride_2, "2 words apart: a warp uses 16 banks"),
    BANKS("adjacent", prepare_stride_1, "each thread of a warp has its own bank"),
    BANKS("padded", prepare_padded,
          "33 words apart, as down a padded tile's column: each has its own bank again"),
    {0},
};

static const Parameter parameters[] = {
    {"op", "the time of one load; the rate of reading; strided reads; bank conflicts in shared memory",
     (const char *const[]){"latency", "bandwidth", "stride", "banks", NULL}, .sweep = "latency,bandwidth"},
    {0},
};

const Workload memory_workload = {
    .name = "memory",
    .summary =
        "the latency and bandwidth of each cache and of memory, and what strides and bank conflicts cost",
    .size_counts = "bytes",
    .types = (const Type[]){TYPE_BYTE, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .sizes = sizes,
    .plan = plan,
    .fill = fill,
    .check = check,
    .is_probe = true,
};
