#include "base/system.h"

#include "base/size.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

double system_now_ns(void) {
    static time_t first_second; /* keeps the result small enough for a double to hold every nanosecond */
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!first_second)
        first_second = now.tv_sec;
    return (double)(now.tv_sec - first_second) * 1e9 + (double)now.tv_nsec;
}

bool system_read_line(const char *path, const char *prefix, char *line, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char buffer[PATH_MAX];
    bool found = false;
    while (!found && fgets(buffer, sizeof buffer, file))
        found = strncmp(buffer, prefix, strlen(prefix)) == 0;
    fclose(file);
    if (found) {
        const char *rest = buffer + strlen(prefix);
        rest += strspn(rest, " \t:");
        snprintf(line, size, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    return found;
}

bool system_read_number(const char *path, const char *prefix, uint64_t *value) {
    char line[64], *end;
    if (!system_read_line(path, prefix, line, sizeof line) || line[0] == '-')
        return false;
    *value = strtoull(line, &end, 10);
    return end != line;
}

static bool read_in(const char *folder, const char *name, const char *prefix, uint64_t *value) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return system_read_number(path, prefix, value);
}

/* This process's folder for a controller: cgroup v1's if that is mounted, else v2's. Returns the length of
 * its mount point. */
static size_t cgroup_folder(const char *controller, char folder[PATH_MAX]) {
    char line[PATH_MAX / 2], group[PATH_MAX / 2] = "";
    size_t root = (size_t)snprintf(folder, PATH_MAX, "/sys/fs/cgroup/%s", controller);
    bool version_1 = access(folder, F_OK) == 0;
    if (!version_1)
        root = strlen("/sys/fs/cgroup");
    Label alone = label_printf(":%s:", controller), first = label_printf(":%s,", controller);
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && fgets(line, sizeof line, file)) {
        bool ours =
            version_1 ? strstr(line, alone.text) || strstr(line, first.text) : !strncmp(line, "0::", 3);
        const char *path = strchr(line, '/');
        if (ours && path)
            snprintf(group, sizeof group, "%.*s", (int)strcspn(path, "\n"), path);
    }
    if (file)
        fclose(file);
    snprintf(folder + root, PATH_MAX - root, "%s", group);
    return root;
}

static uint64_t cgroup_tightest(const char *controller, uint64_t (*limit_in)(const char *folder)) {
    char folder[PATH_MAX];
    size_t root = cgroup_folder(controller, folder);
    uint64_t tightest = limit_in(folder);
    for (char *slash; (slash = strrchr(folder + root, '/'));) {
        *slash = '\0';
        tightest = size_min(tightest, limit_in(folder));
    }
    return tightest;
}

static uint64_t memory_left_in(const char *folder) {
    uint64_t limit, used = 0;
    if (read_in(folder, "memory.max", "", &limit))
        read_in(folder, "memory.stat", "anon ", &used);
    else if (read_in(folder, "memory.limit_in_bytes", "", &limit))
        read_in(folder, "memory.stat", "total_rss ", &used);
    else
        return UINT64_MAX;
    return limit - size_min(used, limit);
}

static uint64_t cores_in(const char *folder) {
    uint64_t quota, period = 0;
    if (read_in(folder, "cpu.max", "", &quota))
        read_in(folder, "cpu.max", label_shape((Shape){1, {quota}}).text, &period);
    else if (read_in(folder, "cpu.cfs_quota_us", "", &quota))
        read_in(folder, "cpu.cfs_period_us", "", &period);
    return period ? size_max(1, quota / period) : UINT64_MAX;
}

uint64_t system_cgroup_memory_left(void) {
    return cgroup_tightest("memory", memory_left_in);
}

uint64_t system_cgroup_cores(void) {
    return cgroup_tightest("cpu", cores_in);
}

uint64_t system_cgroup_throttles(void) {
    char folder[PATH_MAX];
    uint64_t count = 0;
    cgroup_folder("cpu", folder);
    read_in(folder, "cpu.stat", "nr_throttled ", &count);
    return count;
}

Ulimit system_ulimit(void) {
    static const struct {
        int resource;
        char flag;
        const char *use;
    } kinds[] = {{RLIMIT_AS, 'v', "VmSize:"}, {RLIMIT_DATA, 'd', "VmData:"}};
    Ulimit tightest = {0, UINT64_MAX, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct rlimit limit;
        uint64_t kibibytes = 0;
        if (getrlimit(kinds[i].resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
            continue;
        system_read_number("/proc/self/status", kinds[i].use, &kibibytes);
        uint64_t left = limit.rlim_cur - size_min(kibibytes * 1024, limit.rlim_cur);
        if (left < tightest.left)
            tightest = (Ulimit){kinds[i].flag, limit.rlim_cur, left};
    }
    return tightest;
}

const char *system_host_name(void) {
    static char name[HOST_NAME_MAX + 1];
    if (!name[0] && gethostname(name, sizeof name - 1) != 0)
        name[0] = '\0';
    return name;
}
