#include "src/explain/metrics.h"

enum {
    INSTRUCTIONS,
    THREAD_INSTRUCTIONS,
    LOAD_CONFLICTS,
    STORE_CONFLICTS,
    LOAD_REQUESTS,
    STORE_REQUESTS,
    LOAD_SECTORS,
    STORE_SECTORS,
    LOAD_LINES,
    STORE_LINES,
    LOCAL_LOAD_SECTORS,
    LOCAL_STORE_SECTORS,
    L1_HITS,
    L2_HITS,
    BYTES_READ,
    BYTES_WRITTEN,
    ACTIVE_CYCLES,
    TENSOR_BUSY,
    ISSUE_BUSY,
    L1_BUSY,
    WARP_CYCLES,
    BARRIER_CYCLES,
    LOAD_CYCLES,
    THROTTLED_CYCLES,
};

/* Shares are of the cycles in which a multiprocessor has work, since a range also spans the host's launches.
 * None of these needs a kernel to be patched, which a range of several kernels does not allow. */
const char *const gpu_metrics[GPU_METRIC_COUNT] = {
    [INSTRUCTIONS] = "smsp__inst_executed.sum",
    [THREAD_INSTRUCTIONS] = "smsp__thread_inst_executed.sum",
    [LOAD_CONFLICTS] = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum",
    [STORE_CONFLICTS] = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum",
    [LOAD_REQUESTS] = "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    [STORE_REQUESTS] = "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    [LOAD_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    [STORE_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    [LOAD_LINES] = "l1tex__t_set_accesses_pipe_lsu_mem_global_op_ld.sum",
    [STORE_LINES] = "l1tex__t_set_accesses_pipe_lsu_mem_global_op_st.sum",
    [LOCAL_LOAD_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum",
    [LOCAL_STORE_SECTORS] = "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum",
    [L1_HITS] = "l1tex__t_sector_hit_rate.pct",
    [L2_HITS] = "lts__t_sector_hit_rate.pct",
    [BYTES_READ] = "dram__bytes_read.sum",
    [BYTES_WRITTEN] = "dram__bytes_write.sum",
    [ACTIVE_CYCLES] = "sm__cycles_active.sum",
    [TENSOR_BUSY] = "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active",
    [ISSUE_BUSY] = "smsp__issue_active.avg.pct_of_peak_sustained_active",
    [L1_BUSY] = "l1tex__data_pipe_lsu_wavefronts.sum",
    [WARP_CYCLES] = "smsp__warps_active.sum",
    [BARRIER_CYCLES] = "smsp__warps_issue_stalled_barrier.sum",
    [LOAD_CYCLES] = "smsp__warps_issue_stalled_long_scoreboard.sum",
    [THROTTLED_CYCLES] = "smsp__warps_issue_stalled_lg_throttle.sum",
};

void metrics_from_gpu(Figures *figures, const double values[GPU_METRIC_COUNT], double runs,
                      double least_bytes) {
    double *of = figures->of;
    double conflicts = values[LOAD_CONFLICTS] + values[STORE_CONFLICTS];
    double requests = values[LOAD_REQUESTS] + values[STORE_REQUESTS];
    double sectors = values[LOAD_SECTORS] + values[STORE_SECTORS];
    double local_sectors = values[LOCAL_LOAD_SECTORS] + values[LOCAL_STORE_SECTORS];
    of[FIGURE_INSTRUCTIONS] = values[INSTRUCTIONS] / runs;
    of[FIGURE_ACTIVE_THREADS] = values[THREAD_INSTRUCTIONS] / values[INSTRUCTIONS];
    of[FIGURE_BANK_CONFLICTS] = conflicts / runs;
    of[FIGURE_REQUESTS] = requests / runs;
    of[FIGURE_SECTORS_PER_REQUEST] = sectors / requests;
    of[FIGURE_SECTORS_PER_LINE] = sectors / (values[LOAD_LINES] + values[STORE_LINES]);
    of[FIGURE_L1_HITS] = values[L1_HITS] / 100;
    of[FIGURE_L2_HITS] = values[L2_HITS] / 100;
    of[FIGURE_MEMORY_BYTES] = (values[BYTES_READ] + values[BYTES_WRITTEN]) / runs;
    of[FIGURE_TRAFFIC] = of[FIGURE_MEMORY_BYTES] / least_bytes;
    of[FIGURE_TENSOR_BUSY] = values[TENSOR_BUSY] / 100;
    of[FIGURE_ACTIVE_CYCLES] = values[ACTIVE_CYCLES] / runs;
    of[FIGURE_ISSUE_BUSY] = values[ISSUE_BUSY] / 100;
    /* L1 and shared memory serve one wavefront a cycle, and each conflict is one more. */
    of[FIGURE_L1_BUSY] = values[L1_BUSY] / values[ACTIVE_CYCLES];
    of[FIGURE_CONFLICT_SHARE] = conflicts / values[ACTIVE_CYCLES];
    of[FIGURE_SECTOR_RATE] = (local_sectors + sectors) / values[ACTIVE_CYCLES];
    of[FIGURE_LOCAL_SHARE] = local_sectors / (local_sectors + sectors);
    of[FIGURE_BARRIER_WAIT] = values[BARRIER_CYCLES] / values[WARP_CYCLES];
    of[FIGURE_LOAD_WAIT] = (values[LOAD_CYCLES] + values[THROTTLED_CYCLES]) / values[WARP_CYCLES];
}

void metrics_from_cpu(Figures *figures, const double counts[PERF_EVENT_COUNT], double runs,
                      double least_bytes, double elapsed_ns) {
    enum { LINE_BYTES = 64, BRANCH_MISS_CYCLES = 15 };
    double *of = figures->of;
    of[FIGURE_BUSY_CORES] = counts[PERF_BUSY_NS] / elapsed_ns;
    of[FIGURE_INSTRUCTIONS] = counts[PERF_INSTRUCTIONS] / runs;
    of[FIGURE_IPC] = counts[PERF_INSTRUCTIONS] / counts[PERF_CYCLES];
    of[FIGURE_BRANCH_MISSES] = counts[PERF_BRANCH_MISSES] / runs;
    of[FIGURE_BRANCH_SHARE] = BRANCH_MISS_CYCLES * counts[PERF_BRANCH_MISSES] / counts[PERF_CYCLES];
    of[FIGURE_L1_MISSES] = counts[PERF_L1_MISSES] / runs;
    /* Prefetches count as misses, and not as loads. */
    double hits = 1 - counts[PERF_L1_MISSES] / counts[PERF_L1_LOADS];
    of[FIGURE_L1_HITS] = hits < 0 ? 0 : hits;
    of[FIGURE_MEMORY_BYTES] = LINE_BYTES * counts[PERF_CACHE_MISSES] / runs;
    of[FIGURE_TRAFFIC] = of[FIGURE_MEMORY_BYTES] / least_bytes;
}
