/* Compiled kernels on disk: in $GPUBENCH_CACHE, or else in `gpubench` under the XDG cache folder.
 *
 * Any number of threads and processes may share the folder. An entry is written whole or not at all, and one
 * that is damaged later counts as absent. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { KERNEL_CACHE_BYTES = 256 << 20 };

/* A hash of everything that decides what the compiler makes. */
typedef struct CacheKey {
    uint64_t words[2];
} CacheKey;

/* Starts from a zeroed key. */
void cache_key_add(CacheKey *key, const char *text);

/* Empty if the environment names no folder. */
void kernel_cache_folder(Text *folder);
/* `code` starts empty. */
bool kernel_cache_read(CacheKey key, Text *code);
bool kernel_cache_write(CacheKey key, const Text *code, Error *error);
/* Deletes the entries that were used longest ago, until the rest fit in `most_bytes`. Other files stay. */
void kernel_cache_trim(uint64_t most_bytes);
