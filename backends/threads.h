/* Host threads: how many, where they run, and how a range is shared among them. */
#pragma once

#include <stdint.h>

enum { THREADS_LIMIT = 1024 };

/* Notes the affinity mask, and sizes the OpenMP team to fit. Call before any parallel work. */
void threads_initialise(void);
/* The cores that the affinity mask, the cgroup and OMP_NUM_THREADS allow; 1 without OpenMP. */
int threads_available(void);

/* How many of `wanted` threads a parallel region gets: OMP_THREAD_LIMIT may allow fewer. */
int threads_granted(int wanted);

/* Keeps share `turn` of `sharers` of those cores, for a process that has neighbours on them. */
void threads_keep_share(int turn, int sharers);

/* Makes the team `count` strong and gives each thread its own core, physical cores first, unless the user
 * chose a binding. Until unpinned, a parallel region must use the whole team or one thread: libgomp ends the
 * threads that a smaller team leaves out, and their successors would all share the first thread's core. */
void threads_pin(int count);
void threads_unpin(void);
/* Lets a program that this one starts have the same cores and threads. Under OMP_PROC_BIND, OpenMP has bound
 * this thread to one core, and that is all that the program would inherit. */
void threads_hand_on(void);
/* The size of the team now. */
int threads_team(void);
/* Ends OpenMP's idle threads, which would otherwise spin during another runtime's measurement. */
void threads_stop_idle(void);

typedef struct Range {
    uint64_t begin, end;
} Range;

/* Part `part` of `parts` near-equal parts of [0, count), cut at multiples of `grain`. */
static inline Range range_part(uint64_t count, uint64_t grain, int part, int parts) {
    uint64_t grains = (count + grain - 1) / grain;
    uint64_t begin = grains * (uint64_t)part / (uint64_t)parts * grain;
    uint64_t end = grains * (uint64_t)(part + 1) / (uint64_t)parts * grain;
    return (Range){begin < count ? begin : count, end < count ? end : count};
}

/* Calls `work` once for each of `parts` such ranges, part i on thread i. One part starts no threads. */
typedef void RangeWork(void *context, Range range, int part);
void threads_share(int parts, uint64_t count, uint64_t grain, RangeWork *work, void *context);
/* Shares a pass over memory among the team, if it is long enough to repay that. The ranges are those that
 * variants use, so each page is first touched by the thread that will work on it. */
void threads_share_memory(uint64_t bytes, RangeWork *work, void *context);

/* A memcpy for use inside such `work`: the threads whose parts are done help with it. */
void threads_copy(void *to, const void *from, uint64_t bytes);
