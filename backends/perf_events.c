#include "backends/perf_events.h"

#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define L1_READS(result) (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_OP_READ << 8 | (result) << 16)

static const struct {
    uint32_t type;
    uint64_t config;
} kinds[PERF_EVENT_COUNT] = {
    [PERF_BUSY_NS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    [PERF_INSTRUCTIONS] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    [PERF_CYCLES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    [PERF_BRANCH_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    [PERF_L1_LOADS] = {PERF_TYPE_HW_CACHE, L1_READS(PERF_COUNT_HW_CACHE_RESULT_ACCESS)},
    [PERF_L1_MISSES] = {PERF_TYPE_HW_CACHE, L1_READS(PERF_COUNT_HW_CACHE_RESULT_MISS)},
    [PERF_CACHE_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
};

static void explain_refusal(int cause, Error *why) {
    if (cause == EACCES || cause == EPERM)
        error_set(why, ERROR_LIMIT,
                  "perf events are not permitted (sysctl kernel.perf_event_paranoid=2, or give a container "
                  "CAP_PERFMON)");
    else if (cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
        error_set(why, ERROR_LIMIT,
                  "this CPU shows none, as is usual in a virtual machine (its host must enable the PMU)");
    else
        error_set(why, ERROR_LIMIT, "perf events cannot be opened: %s", strerror(cause));
}

static int open_event(PerfEvent event, pid_t thread) {
    struct perf_event_attr wanted = {.type = kinds[event].type,
                                     .size = sizeof wanted,
                                     .config = kinds[event].config,
                                     .read_format =
                                         PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
                                     .disabled = 1,
                                     .exclude_kernel = 1,
                                     .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

PerfEvents perf_events_open(Error *why) {
    /* A machine of many cores needs more files than the usual soft limit. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    PerfEvents events = {0};
    DIR *threads = opendir("/proc/self/task");
    if (!threads) {
        explain_refusal(ENOSYS, why);
        return events;
    }
    for (struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (!thread)
            continue;
        int *own = *MEMORY_APPEND(events.files, events.threads);
        for (PerfEvent event = 0; event < PERF_EVENT_COUNT; event++) {
            own[event] = open_event(event, thread);
            if (own[event] < 0 && errno == ESRCH) /* the thread has just ended */
                own[event] = -2;
            else if (own[event] < 0 && event == PERF_INSTRUCTIONS)
                explain_refusal(errno, why);
        }
    }
    closedir(threads);
    return events;
}

/* One call reaches every counter that this thread opened. */
void perf_events_start(void *events) {
    (void)events;
    prctl(PR_TASK_PERF_EVENTS_ENABLE);
}

void perf_events_stop(void *events) {
    (void)events;
    prctl(PR_TASK_PERF_EVENTS_DISABLE);
}

/* Events that outnumber the CPU's counters take turns, and are scaled up. */
static double read_and_close(int file) {
    struct {
        uint64_t count, enabled_ns, running_ns;
    } got;
    if (file < 0)
        return file == -1 ? NAN : 0;
    bool is_read = read(file, &got, sizeof got) == sizeof got;
    close(file);
    if (!is_read || (got.enabled_ns && !got.running_ns))
        return NAN;
    return got.running_ns ? (double)got.count * (double)got.enabled_ns / (double)got.running_ns : 0;
}

void perf_events_close(PerfEvents *events, double counts[PERF_EVENT_COUNT]) {
    for (PerfEvent event = 0; event < PERF_EVENT_COUNT; event++) {
        counts[event] = events->threads ? 0 : NAN;
        for (size_t thread = 0; thread < events->threads; thread++)
            counts[event] += read_and_close(events->files[thread][event]);
    }
    free(events->files);
}
