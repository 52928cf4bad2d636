#include "backends/threads.h"

#include "base/size.h"
#include "base/system.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#define omp_get_thread_limit() 1
#define omp_get_max_active_levels() 0
#define omp_set_num_threads(count) (void)(count)
#define omp_set_dynamic(dynamic) (void)(dynamic)
#define omp_pause_resource_all(kind) (void)0
#endif

static struct {
    int available, pinned;
    bool user_binds;
    cpu_set_t allowed;
    int order[CPU_SETSIZE], count; /* allowed CPUs, one per physical core before any second one */
} host;

static bool is_first_of_its_core(int cpu) {
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
    uint64_t first;
    return !system_read_number(path, "", &first) || first == (uint64_t)cpu;
}

int threads_granted(int wanted) {
    int limit = omp_get_max_active_levels() > 0 ? omp_get_thread_limit() : 1;
    return wanted < limit ? wanted : limit;
}

void threads_initialise(void) {
    if (host.available)
        return;
    host.user_binds = getenv("OMP_PROC_BIND") || getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") ||
                      sched_getaffinity(0, sizeof host.allowed, &host.allowed) != 0;
    for (int pass = 0; pass < 2; pass++)
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &host.allowed) && is_first_of_its_core(cpu) == (pass == 0))
                host.order[host.count++] = cpu;
    uint64_t cores = size_min((uint64_t)threads_granted(omp_get_max_threads()), system_cgroup_cores());
    host.available = (int)size_min(cores, THREADS_LIMIT);
    omp_set_dynamic(0);
    omp_set_num_threads(host.available);
}

int threads_available(void) {
    threads_initialise();
    return host.available;
}

void threads_keep_share(int turn, int sharers) {
    if (sharers < 2 || host.user_binds)
        return;
    /* Every `sharers`th in the order, which keeps a core's second thread with its first where the counts
     * divide. */
    int kept = 0;
    CPU_ZERO(&host.allowed);
    for (int i = turn % host.count; i < host.count; i += sharers)
        CPU_SET(host.order[i], &host.allowed);
    for (int i = turn % host.count; i < host.count; i += sharers)
        host.order[kept++] = host.order[i];
    host.count = kept;
    uint64_t quota = size_max(system_cgroup_cores() / (uint64_t)sharers, 1);
    host.available = (int)size_min(size_min((uint64_t)host.available, (uint64_t)kept), quota);
    sched_setaffinity(0, sizeof host.allowed, &host.allowed);
    omp_set_num_threads(host.available);
}

void threads_pin(int count) {
    omp_set_num_threads(count);
    if (host.user_binds)
        return;
    host.pinned = count;
    /* One thread stays where it is: the scheduler has found it a core that other processes leave free. */
    int current = count == 1 ? sched_getcpu() : -1;
#pragma omp parallel num_threads(count)
    {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(current >= 0 ? current : host.order[omp_get_thread_num() % host.count], &one);
        sched_setaffinity(0, sizeof one, &one);
    }
}

void threads_unpin(void) {
    if (host.pinned) {
#pragma omp parallel num_threads(host.pinned)
        sched_setaffinity(0, sizeof host.allowed, &host.allowed);
    }
    host.pinned = 0;
    omp_set_num_threads(host.available);
}

void threads_hand_on(void) {
#ifdef _OPENMP
    if (!omp_get_num_places())
        return;
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int place = 0; place < omp_get_num_places(); place++) {
        int cpus[CPU_SETSIZE], count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE)
            return;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET(cpus[i], &all);
    }
    sched_setaffinity(0, sizeof all, &all);
    setenv("OMP_NUM_THREADS", label_printf("%d", host.available).text, 0);
#endif
}

int threads_team(void) {
    return omp_get_max_threads();
}

void threads_stop_idle(void) {
    omp_pause_resource_all(omp_pause_soft);
}

void threads_share(int parts, uint64_t count, uint64_t grain, RangeWork *work, void *context) {
    if (parts == 1) {
        work(context, (Range){0, count}, 0);
        return;
    }
#pragma omp parallel for num_threads(parts) schedule(static, 1)
    for (int part = 0; part < parts; part++)
        work(context, range_part(count, grain, part, parts), part);
}

void threads_share_memory(uint64_t bytes, RangeWork *work, void *context) {
    threads_share(bytes >= 1 << 20 ? threads_team() : 1, bytes, 4096, work, context);
}

void threads_copy(void *to, const void *from, uint64_t bytes) {
    /* Handing out a piece costs about as much as copying a few kilobytes. */
    uint64_t pieces = size_min(size_divide_up(bytes, 128 << 10), 2 * (uint64_t)host.available);
#pragma omp taskloop grainsize(1) if (pieces > 1)
    for (uint64_t piece = 0; piece < pieces; piece++) {
        Range range = range_part(bytes, 4096, (int)piece, (int)pieces);
        memcpy((char *)to + range.begin, (const char *)from + range.begin, range.end - range.begin);
    }
}
