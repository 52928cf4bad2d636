/* The tuned sorts' methods for small inputs. Each `prepare` sets job->chosen_run. */
#pragma once

#include "bench/sort/launch.h"

bool sort_network_fits(const Problem *problem, const DeviceInfo *device);
/* At the usual block size, with the copy of the input. */
uint32_t sort_network_launches(const Problem *problem, const DeviceInfo *device);
void sort_network_prepare(Job *job);
void sort_rank_prepare(Job *job);
