#include "src/measure/watch.h"

#include <unistd.h>

void watch_enter(Watch *watch, const Group *group, const Case *one) {
    if (!watch || group->cases != watch->cases)
        return;
    watch->shape = group->problem.shape;
    watch_step(watch);
    watch->case_number = (size_t)(one - group->cases) + 1;
}

void watch_step(Watch *watch) {
    if (watch)
        watch->steps++;
}

void watch_set_checking(Watch *watch, bool is_checking) {
    watch_step(watch);
    if (watch)
        watch->is_checking = is_checking;
}

void watch_set_filling(Watch *watch, const Problem *problem) {
    watch_step(watch);
    if (watch && problem && workload_file(problem->workload))
        watch->shape = problem->shape;
    if (watch)
        watch->is_filling = problem && workload_file(problem->workload);
}

void watch_end_if_lost(Watch *watch, const Device *device) {
    if (!watch || !watch->case_number || !device->lost)
        return;
    error_set(&watch->loss, ERROR_SYSTEM, "%s", device->error.text);
    _exit(ERROR_SYSTEM);
}

void watch_leave(Watch *watch) {
    if (watch)
        watch->case_number = 0;
}
