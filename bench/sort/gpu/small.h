/* The tuned sorts' methods for small inputs. They are the first SMALL_CONFIGS configurations of each. */
#pragma once

#include "bench/sort/launch.h"

enum { SMALL_CONFIGS = 6 };

Label sort_small_name(int index);
bool sort_small_allows(int index, const Problem *problem, const DeviceInfo *device);
/* The one that should beat a radix sort of that many launches, or else CONFIG_AUTO. */
int sort_small_choose(const Problem *problem, const DeviceInfo *device, uint32_t radix_launches);
/* Sets job->chosen_run. */
void sort_small_prepare(Job *job, int index);
