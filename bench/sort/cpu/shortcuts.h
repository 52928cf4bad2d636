/* Input that the CPU's tuned sort need not split: already in either order, or of few distinct keys. */
#pragma once

#include "bench/sort/cpu/buckets.h"

/* Sorts such input, or soon finds that it is not and returns false. There is a workspace for each thread. */
typedef bool Shortcuts(const Job *job, Workspace *workspaces, int threads);
SIMD_DECLARE(Shortcuts, sort_shortcuts);
