#include "src/cli/progress.h"

#include "base/system.h"
#include "src/measure/fixture/kind.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static double weight_of(const Group *group) {
    return (double)problem_bytes(&group->problem) * (double)group->case_count;
}

Progress progress_start(const CaseList *list, bool forced) {
    bool on_terminal = isatty(STDERR_FILENO);
    Progress progress = {forced || on_terminal,     on_terminal,
                         .total = list->case_count, .start_ns = system_now_ns(),
                         .last_line_ns = -INFINITY, .least_case_ns = INFINITY};
    for (size_t i = 0; i < list->group_count; i++)
        progress.total_bytes += weight_of(&list->groups[i]);
    return progress;
}

/* Each case costs a fixed time, and the rest of what has been spent goes with the bytes. Early in a sweep
 * that rest is mostly noise, so it is trusted for at most a few times what it has seen. */
static Label time_left(const Progress *progress, double now) {
    if (!progress->done)
        return label_printf("%s", "");
    double fixed = progress->least_case_ns, rest = now - progress->start_ns - fixed * (double)progress->done;
    double cases_ahead = (double)(progress->total - progress->done);
    double bytes_ratio = (progress->total_bytes - progress->done_bytes) / fmax(progress->done_bytes, 1);
    double seconds =
        (fixed * cases_ahead + rest * fmin(bytes_ratio, 1 + cases_ahead / (double)progress->done)) / 1e9;
    return seconds < 90 ? label_printf(", about %.0f s left", ceil(seconds))
                        : label_printf(", about %.0f min left", seconds / 60);
}

/* Off a terminal, lines come at most once a second. */
static bool begin_line(Progress *progress, double now) {
    if (!progress->shown || (!progress->on_terminal && now - progress->last_line_ns < 1e9))
        return false;
    progress_clear(progress);
    progress->drawn = progress->on_terminal;
    progress->last_line_ns = now;
    return true;
}

void progress_show_compiling(void *context, size_t done, size_t total) {
    Progress *progress = context;
    if (begin_line(progress, system_now_ns()))
        fprintf(stderr, "[%zu/%zu] compiling CUDA kernels%s", done, total, progress->on_terminal ? "" : "\n");
}

void progress_show_text(Progress *progress, const char *done, const char *activity) {
    if (begin_line(progress, system_now_ns()))
        fprintf(stderr, "[%s] %s%s", done, activity, progress->on_terminal ? "" : "\n");
}

void progress_show(Progress *progress, const Group *group) {
    double now = system_now_ns();
    if (progress->group) {
        progress->done += progress->group->case_count;
        progress->done_bytes += weight_of(progress->group);
        progress->least_case_ns = fmin(progress->least_case_ns, (now - progress->group_start_ns) /
                                                                    (double)progress->group->case_count);
    }
    progress->group = group;
    progress->group_start_ns = now;
    if (!begin_line(progress, now))
        return;
    fprintf(stderr, "[%zu/%zu] %s %s on %s%s%s", progress->done, progress->total,
            group->problem.workload->name, label_shape_short(group->problem.shape).text,
            group_place(group).text, time_left(progress, now).text, progress->on_terminal ? "" : "\n");
}

void progress_clear(Progress *progress) {
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
