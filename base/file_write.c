/* The half of file.h that finds where a path leads, and writes there. */
#include "base/file.h"

#include "base/interrupt.h"
#include "base/random.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_LIMIT = 40 };

/* Where a write to some path lands, once links are followed; the file need not exist. */
typedef struct Place {
    char path[PATH_MAX];
    char folder[PATH_MAX]; /* with its closing slash */
    const char *name;      /* within `path` */
} Place;

/* Sets errno on failure. */
static bool place_find(const char *path, Place *place) {
    char target[PATH_MAX];
    size_t kept = 0;
    for (int links = 0; links < LINK_LIMIT; links++) {
        if (!*path || kept + strlen(path) >= PATH_MAX) {
            errno = *path ? ENAMETOOLONG : ENOENT;
            return false;
        }
        memcpy(place->path + kept, path, strlen(path) + 1);
        const char *slash = strrchr(place->path, '/');
        place->name = slash ? slash + 1 : place->path;
        kept = (size_t)(place->name - place->path);
        ssize_t length = readlink(place->path, target, sizeof target - 1);
        if (length < 0) {
            snprintf(place->folder, sizeof place->folder, "%.*s", kept ? (int)kept : 2,
                     kept ? place->path : "./");
            return errno == EINVAL || errno == ENOENT;
        }
        target[length] = '\0';
        path = target;
        if (*target == '/')
            kept = 0;
    }
    errno = ELOOP;
    return false;
}

static bool same_inode(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

void file_make_folders_above(char *path) {
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

bool file_same(const char *a, const char *b) {
    Place first, second;
    return strcmp(a, b) == 0 || same_inode(a, b) ||
           (place_find(a, &first) && place_find(b, &second) && strcmp(first.name, second.name) == 0 &&
            same_inode(first.folder, second.folder));
}

bool file_is_open_as(const char *path, int descriptor) {
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

uint64_t file_place_hash(const char *path) {
    Place place;
    struct stat folder;
    bool found = place_find(path, &place) && stat(place.folder, &folder) == 0;
    const char *name = found ? place.name : path;
    return random_hash(name, strlen(name), found ? random_bits(folder.st_dev, folder.st_ino) : 0);
}

static bool refuse_write(const char *path, ErrorKind kind, Error *error) {
    return error_set(error, kind, "cannot write %s: %s", *path ? path : "''", strerror(errno));
}

bool file_check_writable(const char *path, Error *error) {
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return error_set(error, ERROR_USAGE, "cannot write %s: it is a folder; name a file in it", path);
        if (access(path, W_OK) != 0)
            return refuse_write(path, ERROR_USAGE, error);
        if (!S_ISREG(status.st_mode))
            return true;
    }
    Place place;
    if (!place_find(path, &place))
        return refuse_write(path, ERROR_USAGE, error);
    if (access(place.folder, W_OK | X_OK) == 0)
        return true;
    if (errno == ENOENT)
        return error_set(error, ERROR_USAGE, "cannot write %s: there is no folder %s; create it first", path,
                         place.folder);
    return refuse_write(path, ERROR_USAGE, error);
}

/* Closes `file`, whatever happens. */
static bool write_and_close(const char *path, FILE *file, FileWriter *write, const void *context,
                            Error *error) {
    bool ok = write(file, context, error);
    /* Pipes and devices cannot be synced, and say EINVAL. */
    if (fflush(file) != 0 || ferror(file) || (ok && fsync(fileno(file)) != 0 && errno != EINVAL))
        ok = refuse_write(path, ERROR_SYSTEM, error);
    if (fclose(file) != 0)
        ok = refuse_write(path, ERROR_SYSTEM, error);
    return ok;
}

/* Unlike mkstemp, this leaves the permissions to the umask. */
static FILE *create_temporary(const char *folder, Text *path) {
    for (int attempt = 0;; attempt++) {
        text_free(path);
        text_append(path, "%s.gpubench-%ld-%d.tmp", folder, (long)getpid(), attempt);
        FILE *file = fopen(text_string(path), "wbxe");
        if (file || errno != EEXIST)
            return file;
    }
}

bool file_write_atomic(const char *path, FileWriter *write, const void *context, Error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        FILE *file = fopen(path, "wbe");
        return file ? write_and_close(path, file, write, context, error)
                    : refuse_write(path, ERROR_SYSTEM, error);
    }
    Place place;
    if (!place_find(path, &place) || (exists && access(path, W_OK) != 0))
        return refuse_write(path, ERROR_SYSTEM, error);
    Text temporary = {0};
    interrupt_hold();
    FILE *file = create_temporary(place.folder, &temporary);
    if (file && exists)
        fchmod(fileno(file), status.st_mode & 0777);
    bool ok = file && write_and_close(path, file, write, context, error) &&
              rename(text_string(&temporary), place.path) == 0;
    if (!ok) {
        refuse_write(path, ERROR_SYSTEM, error);
        if (file)
            unlink(text_string(&temporary));
    }
    interrupt_release();
    text_free(&temporary);
    return ok;
}
