#include "base/lock.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* These two return false only if another process has the lock. A system that has no such locks must not stop
 * a run. */

/* A name that starts with a zero byte is in Linux's abstract namespace, and goes with its socket. Nothing
 * listens there. */
static bool take_name(Lock *lock, const char *path) {
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "gpubench-lock-%016" PRIx64,
             file_place_hash(path));
    lock->name = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    return lock->name < 0 || bind(lock->name, (struct sockaddr *)&address, sizeof address) == 0 ||
           errno != EADDRINUSE;
}

static bool take_file(const Lock *lock) {
    return fcntl(lock->file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

static bool refuse_second_writer(const char *path, Error *error) {
    return error_set(error, ERROR_USAGE,
                     "another gpubench is writing %s; wait for it to end, or choose another name", path);
}

static bool refuse_open(const char *path, ErrorKind kind, Error *error) {
    return error_set(error, kind, "cannot write %s: %s", path, strerror(errno));
}

bool lock_take(Lock *lock, const char *path, Error *error) {
    *lock = (Lock){-1, -1};
    if (!file_check_writable(path, error))
        return false;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return true;
    if (exists && (lock->file = open(path, O_WRONLY | O_CLOEXEC)) < 0)
        return refuse_open(path, ERROR_USAGE, error);
    if (take_name(lock, path) && (!exists || take_file(lock)))
        return true;
    lock_release(lock);
    return refuse_second_writer(path, error);
}

bool lock_open_file(Lock *lock, const char *path, Error *error) {
    struct stat status;
    /* The user may have moved or removed the old file since it was locked. */
    if (lock->file >= 0 && file_is_open_as(path, lock->file))
        return true;
    if (lock->file >= 0)
        close(lock->file);
    if ((lock->file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) < 0)
        return refuse_open(path, ERROR_SYSTEM, error);
    if (fstat(lock->file, &status) != 0 || !S_ISREG(status.st_mode) || (take_file(lock) && !status.st_size))
        return true;
    close(lock->file);
    lock->file = -1;
    return error_set(error, ERROR_USAGE,
                     "another process has written %s since this one started; give each its own name", path);
}

bool lock_release(Lock *lock) {
    if (lock->name >= 0)
        close(lock->name);
    bool closed = lock->file < 0 || close(lock->file) == 0;
    *lock = (Lock){-1, -1};
    return closed;
}
