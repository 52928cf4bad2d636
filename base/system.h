/* What the operating system says about this machine and this process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A monotonic clock. */
double system_now_ns(void);

/* The rest of the first line of `path` that starts with `prefix`, less leading blanks and a colon. */
bool system_read_line(const char *path, const char *prefix, char *line, size_t size);
bool system_read_number(const char *path, const char *prefix, uint64_t *value);

/* The tightest limits of this process's cgroup and its ancestors; UINT64_MAX where there is none. */
uint64_t system_cgroup_memory_left(void);
uint64_t system_cgroup_cores(void);

/* The tighter of `ulimit -v` and `ulimit -d`. */
typedef struct Ulimit {
    char flag;            /* 'v' or 'd'; 0 where there is neither */
    uint64_t bytes, left; /* UINT64_MAX where there is neither */
} Ulimit;

Ulimit system_ulimit(void);

/* How often the cgroup has been paused for passing its CPU quota. */
uint64_t system_cgroup_throttles(void);

const char *system_host_name(void);
