#include "base/memory.h"

#include "base/size.h"
#include "base/system.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, WORTH_ASKING = 16 << 20 };

/* glibc maps a heap of 64 MiB for each thread that allocates. */
enum { THREAD_HEAP = 64 << 20, LEAST_STACK = 512 << 10, BOOKKEEPING = 32 << 20 };

static uint64_t set_aside;

static void *require(void *memory) {
    if (!memory) {
        fprintf(stderr, "gpubench: out of memory%s\n", memory_limit_label().text);
        _exit(ERROR_SYSTEM);
    }
    return memory;
}

void *memory_new(size_t count, size_t size) {
    return require(calloc(count ? count : 1, size ? size : 1));
}

char *memory_copy_string(const char *string) {
    return require(strdup(string));
}

void *memory_grow(void *items, size_t count, size_t size) {
    bool full = (count & (count - 1)) == 0;
    if (full || !items)
        items = require(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}

uint64_t memory_available(void) {
    uint64_t kibibytes = 0;
    uint64_t available = system_read_number("/proc/meminfo", "MemAvailable:", &kibibytes)
                             ? kibibytes * 1024
                             : (uint64_t)sysconf(_SC_AVPHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return size_min(available, size_min(system_cgroup_memory_left(), memory_limit_left()));
}

bool memory_check(uint64_t bytes, Error *error) {
    uint64_t left = memory_limit_left(), available = bytes >= WORTH_ASKING ? memory_available() : left;
    return bytes <= available ||
           error_set(error, ERROR_LIMIT, "needs %s more host memory, and %s is free%s",
                     label_bytes((double)bytes).text, label_bytes((double)available).text,
                     bytes > left ? memory_limit_label().text : "");
}

void *memory_bulk(uint64_t bytes) {
    if (!memory_check(bytes, &(Error){0}))
        return NULL;
    void *memory = NULL;
    if (posix_memalign(&memory, bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE, bytes ? bytes : 1) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

bool memory_is_limited(void) {
    return system_ulimit().flag;
}

Label memory_limit_label(void) {
    Ulimit limit = system_ulimit();
    return limit.flag ? label_printf(" under ulimit -%c %" PRIu64, limit.flag, limit.bytes / 1024)
                      : (Label){""};
}

uint64_t memory_limit_left(void) {
    Ulimit limit = system_ulimit();
    return limit.flag ? limit.left - size_min(set_aside, limit.left) : UINT64_MAX;
}

void memory_set_aside(uint64_t bytes) {
    set_aside += bytes;
}

void memory_fit_threads(int threads) {
    static bool is_done;
    pthread_attr_t defaults;
    if (is_done || !memory_is_limited() || pthread_getattr_default_np(&defaults) != 0)
        return;
    is_done = true;
    uint64_t share = memory_limit_left() / 8;
    size_t stack = 0;
    pthread_attr_getstacksize(&defaults, &stack);
    stack = size_min(stack, size_max(share / (uint64_t)threads / PAGE * PAGE, LEAST_STACK));
    pthread_attr_setstacksize(&defaults, stack);
    pthread_setattr_default_np(&defaults);
    pthread_attr_destroy(&defaults);
#ifdef M_ARENA_MAX
    mallopt(M_ARENA_MAX, 1 + (int)size_min(share / 2 / THREAD_HEAP, 8 * (uint64_t)threads));
#endif
    memory_set_aside((uint64_t)threads * stack + size_min(share, BOOKKEEPING));
}
