#include "src/measure/ceilings.h"

#include "base/memory.h"
#include "bench/ceiling/ceiling.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Timing PROBE_TIMING = {3, 100e6, 900e6};

/* A rate this far above a ceiling has it probed again. */
static const double DOUBTFUL_SHARE = 1.02;

enum {
    MOST_ATTEMPTS = 3,
    /* What a probe goes over in one run, to make its start negligible. */
    THREAD_BYTES = 2 << 20,
    GPU_BYTES = 1 << 30,
    /* Less would stay in the multiprocessors' own caches from pass to pass, as no data does between launches.
     */
    LEAST_GPU_FOOTPRINT = 8 << 20,
};

static uint64_t memory_probe_bytes(const Ceilings *ceilings, const Device *device, uint64_t buffers) {
    /* On a fast card, a launch is a tenth of a percent of this. */
    uint64_t bytes = UINT64_C(4) << 30;
    if (device->info.uses_host_memory)
        bytes = size_min(size_max(UINT64_C(1) << 30, 4 * device->info.cache_bytes), ceilings->host_bytes);
    /* Some of the budget is for partial sums and the result. */
    bytes = size_min(bytes, device->budget / 16 * 15) / buffers;
    return size_min(bytes, device->info.max_buffer_bytes);
}

/* A power of two, for a few milliseconds of work; 0 if what is allowed would measure only the cache. */
static uint64_t probe_size(const Ceilings *ceilings, const Device *device, Ceiling ceiling, int threads) {
    const DeviceInfo *info = &device->info;
    uint64_t size, units = (uint64_t)(threads ? threads : info->units);
    if (ceiling == CEILING_LAUNCH)
        return 1;
    if (ceiling == CEILING_READ || ceiling == CEILING_COPY)
        size = memory_probe_bytes(ceilings, device, ceiling == CEILING_COPY ? 2 : 1);
    else if (ceiling >= CEILING_UPLOAD)
        size = size_min(64 << 20, device->budget / 2);
    else if (ceiling >= CEILING_TENSOR_BF16 && ceiling < CEILING_TENSOR_F64)
        size = units << 34;
    else
        size = units << (info->is_gpu ? 30 : info->backend == BACKEND_OPENCL ? 24 : 28);
    return size < (16 << 20) ? 0 : UINT64_C(1) << size_log2(size);
}

/* Sizes a read or a copy to fill the footprint, to within 6%. */
static Problem footprint_problem(const Device *device, Ceiling ceiling, uint64_t footprint, int threads) {
    const DeviceInfo *info = &device->info;
    uint64_t buffers = ceiling == CEILING_COPY ? 2 : 1;
    if (info->is_gpu)
        footprint = size_max(footprint, size_min(LEAST_GPU_FOOTPRINT, device_last_cache_bytes(info) / 2));
    uint64_t size = size_max(footprint / buffers, CEILING_LEAST_BYTES);
    uint64_t grain = size_max((UINT64_C(1) << size_log2(size)) / 16, CEILING_LEAST_BYTES);
    Problem problem = ceiling_problem(ceiling, size / grain * grain);
    uint64_t wanted = info->is_gpu ? GPU_BYTES : THREAD_BYTES * size_max((uint64_t)threads, 1);
    ceiling_set_passes(&problem, size_min(size_divide_up(wanted, size * buffers), CEILING_MOST_PASSES));
    return problem;
}

static Problem probe_problem(const Ceilings *ceilings, const Device *device, const Peak *peak, int threads) {
    uint64_t size = probe_size(ceilings, device, peak->ceiling, threads),
             footprint = peak->conditions.footprint;
    if (!footprint || footprint >= memory_probe_bytes(ceilings, device, 1))
        return ceiling_problem(peak->ceiling, size);
    return footprint_problem(device, peak->ceiling, footprint, threads);
}

/* A sweep probes every size's footprint, so those probes are brief. */
static Timing probe_timing(const Peak *peak, const Problem *problem) {
    return peak->conditions.footprint
               ? (Timing){3, 6e6, fmin(30e6 + problem->work.amount, PROBE_TIMING.max_ns)}
               : PROBE_TIMING;
}

static void keep_row(Peak *peak, const Group *group, const Case *one, const Outcome *outcome) {
    Words strings = {0};
    Row row = rows_make(group, one, &(Findings){outcome, probe_timing(peak, &group->problem), NAN}, &strings);
    results_free(&peak->best);
    results_add(&peak->best, &row);
    words_free(&strings);
}

static void probe_device(const Ceilings *ceilings, Machine *machine, const DeviceInfo *info, Peak *peak) {
    const Device *device = machine_open(machine, info->backend, info->index)->device;
    int threads = info->backend != BACKEND_OPENMP ? 0
                  : peak->conditions.threads      ? peak->conditions.threads
                                                  : info->units;
    Group group = group_resident(probe_problem(ceilings, device, peak, threads), info);
    ceiling_workload.plan(&group.problem, &(Error){0});
    for (const Variant *variant = ceiling_workload.variants; group.problem.elements && variant->name;
         variant++)
        if ((variant->backends & 1U << info->backend) && variant->applies(&group.problem))
            *MEMORY_APPEND(group.cases, group.case_count) = (Case){variant, threads, .isa = info->isa};

    Outcome *outcomes = memory_new(group.case_count, sizeof *outcomes);
    Fixture fixture;
    if (group.case_count) {
        fixture_open(&fixture, machine, &group);
        sampler_rounds(&fixture, &group, probe_timing(peak, &group.problem), outcomes);
        fixture_close(&fixture);
    }
    for (size_t i = 0; i < group.case_count; i++) {
        const Error *failure = &outcomes[i].failure;
        const char *name = group.cases[i].variant->name;
        double rate = group.problem.work.amount / outcomes[i].summary.median;
        if (error_ok(failure) && isfinite(rate) && !(rate <= peak->rate)) {
            peak->rate = rate;
            keep_row(peak, &group, &group.cases[i], &outcomes[i]);
            peak->probe = info == peak->conditions.device
                              ? label_printf("%s", name)
                              : label_printf("%s on %s", name, backend_name(info->backend));
        } else if (!error_ok(failure) && failure->kind != ERROR_LIMIT) {
            error_set(&peak->fault, failure->kind, "the ceiling probe '%s' failed: %s", name, failure->text);
        }
        outcome_free(&outcomes[i]);
    }
    free(outcomes);
    free(group.cases);
}

/* An OpenCL device's hardware can do whatever it does under CUDA or OpenMP. */
static bool find_twin(const DeviceInfo *device, DeviceInfo *twin) {
    if (device->backend != BACKEND_OPENCL)
        return false;
    BackendId backend = device->is_gpu ? BACKEND_CUDA : BACKEND_OPENMP;
    int count = backend_count(backend, &(Error){0});
    for (int index = 0; index < count; index++) {
        *twin = backend_describe(backend, index);
        if (!device->is_gpu || strcmp(twin->id, device->id) == 0)
            return true;
    }
    return false;
}

/* A peak only ever rises. */
static void probe_again(const Ceilings *ceilings, Machine *machine, Peak *peak) {
    DeviceInfo twin;
    const DeviceInfo *device = peak->conditions.device;
    peak->attempts++;
    bool has_twin = peak->ceiling <= CEILING_FMA_F64 && find_twin(device, &twin);
    /* OpenCL's launches on a CPU take far longer than its caches do. */
    if (!has_twin || device->is_gpu || !peak->conditions.footprint)
        probe_device(ceilings, machine, device, peak);
    if (has_twin)
        probe_device(ceilings, machine, &twin, peak);
}

static Peak *find_peak(Ceilings *ceilings, Machine *machine, Conditions conditions, Ceiling ceiling) {
    /* A GPU's memory keeps its speed, so one probe serves all that is too large for the cache. */
    const DeviceInfo *device = conditions.device;
    if (ceiling > CEILING_COPY ||
        (device->is_gpu && conditions.footprint > 4 * device_last_cache_bytes(device)))
        conditions.footprint = 0;
    for (size_t i = 0; i < ceilings->count; i++) {
        Peak *peak = ceilings->peaks[i];
        if (peak->ceiling == ceiling && peak->conditions.device == device &&
            peak->conditions.threads == conditions.threads &&
            peak->conditions.footprint == conditions.footprint)
            return peak;
    }
    Peak *peak = *MEMORY_APPEND(ceilings->peaks, ceilings->count) = memory_new(1, sizeof *peak);
    *peak = (Peak){conditions, ceiling, NAN};
    probe_again(ceilings, machine, peak);
    return peak;
}

const Peak *ceilings_measure(Ceilings *ceilings, Machine *machine, const DeviceInfo *device,
                             Ceiling ceiling) {
    return find_peak(ceilings, machine, (Conditions){device}, ceiling);
}

double ceilings_rate(Ceilings *ceilings, Machine *machine, Conditions conditions, Work work, double seen_ns,
                     Error *fault) {
    double least_ns = 0;
    const Demand demands[] = {work.memory, work.arithmetic};
    for (size_t i = 0; i < COUNT_OF(demands); i++) {
        if (demands[i].ceiling == CEILING_NONE)
            continue;
        Peak *peak = find_peak(ceilings, machine, conditions, demands[i].ceiling);
        while (demands[i].amount / seen_ns > peak->rate * DOUBTFUL_SHARE && peak->attempts < MOST_ATTEMPTS)
            probe_again(ceilings, machine, peak);
        if (!error_ok(&peak->fault))
            error_set(fault, peak->fault.kind, "%s", peak->fault.text);
        if (isnan(peak->rate))
            return NAN;
        least_ns = fmax(least_ns, demands[i].amount / peak->rate);
    }
    return least_ns > 0 ? work.amount / least_ns : NAN;
}

double ceilings_link_ns(Ceilings *ceilings, Machine *machine, const DeviceInfo *device, double up_bytes,
                        double down_bytes, double seen_ns, Error *fault) {
    /* Neither direction can beat its own rate, and the two together cannot beat the link's. A result of a few
     * bytes is not worth a probe. */
    bool is_two_way = fmin(up_bytes, down_bytes) > fmax(up_bytes, down_bytes) / 100;
    Work directions = {
        1, .memory = {up_bytes >= down_bytes ? CEILING_UPLOAD : CEILING_DOWNLOAD, fmax(up_bytes, down_bytes)},
        .arithmetic = {is_two_way ? CEILING_DUPLEX : CEILING_NONE, up_bytes + down_bytes}};
    return 1 / ceilings_rate(ceilings, machine, (Conditions){device}, directions, seen_ns, fault);
}

static void free_peak(Peak *peak) {
    results_free(&peak->best);
    free(peak);
}

void ceilings_forget_footprints(Ceilings *ceilings) {
    size_t kept = 0;
    for (size_t i = 0; i < ceilings->count; i++) {
        if (ceilings->peaks[i]->conditions.footprint)
            free_peak(ceilings->peaks[i]);
        else
            ceilings->peaks[kept++] = ceilings->peaks[i];
    }
    ceilings->count = kept;
}

void ceilings_free(Ceilings *ceilings) {
    for (size_t i = 0; i < ceilings->count; i++)
        free_peak(ceilings->peaks[i]);
    free(ceilings->peaks);
    ceilings->peaks = NULL;
    ceilings->count = 0;
}
