/* The figures of a device group's row: its shares, its speed-up and its efficiency. */
#pragma once

#include "src/records/reader.h"

/* A group's row is written with a speed-up and an efficiency from its trial runs. This works them out again,
 * in each of `runs` from `first` on, from the rows in any of them that time the group's devices alone. A
 * group in which one device did all the work is left with no efficiency. */
void sharing_revise(Results runs[], size_t first, size_t count);
/* Appends the shares as percentages; those after the first are padded to `width` digits. */
void sharing_append_shares(Text *text, const Row *row, int width);
