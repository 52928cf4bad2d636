/* Keeps a second gpubench from writing a file. The kernel holds the lock, so it leaves nothing on disk and
 * ends with the process, however that ends. */
#pragma once

#include "base/error.h"

typedef struct Lock {
    int name; /* a socket, which excludes this host's processes, on any file system and before the file exists
               */
    int file; /* the file, open for writing; its lock excludes other hosts too, and writers by a hard link */
} Lock;

/* Creates and changes nothing. A path that cannot be written, or that another process has locked, is
 * ERROR_USAGE and leaves nothing to release. Devices and pipes are not locked. */
bool lock_take(Lock *lock, const char *path, Error *error);
/* Makes `file` the one at `path`, which is created if need be. Failure is ERROR_SYSTEM, or ERROR_USAGE if
 * another process has written there since lock_take. */
bool lock_open_file(Lock *lock, const char *path, Error *error);
/* Returns false, with errno set, if closing the file showed a failed write. */
bool lock_release(Lock *lock);
