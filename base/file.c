/* The half of file.h that reads. */
#include "base/file.h"

#include "base/memory.h"
#include "base/size.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PREFIX = 4096, SMALL_STEP = 1 << 20, LARGE_STEP = 64 << 20, FAULT_REACH = 2 << 20 };

/* File contents live in a mapping of their own, because mremap grows one without copying it. The first
 * PREFIX bytes hold the mapping's length, for bytes_free. */
typedef struct Input {
    const char *name;
    int descriptor;
    uint64_t limit, capacity;
    Bytes bytes;
    bool ended;
} Input;

static size_t *mapping_of(Bytes bytes) {
    return (size_t *)(void *)(bytes.data - PREFIX);
}

void bytes_free(Bytes *bytes) {
    if (bytes->is_mapped)
        munmap(bytes->data, bytes->size);
    else if (bytes->data)
        munmap(mapping_of(*bytes), *mapping_of(*bytes));
    *bytes = (Bytes){0};
}

static bool input_reserve(Input *input, uint64_t capacity, Error *error) {
    size_t length = PREFIX + capacity + 1;
    size_t *old = input->bytes.data ? mapping_of(input->bytes) : NULL, *mapping = MAP_FAILED;
    if (capacity <= SMALL_STEP || capacity - input->capacity <= memory_available())
        mapping = old ? mremap(old, *old, length, MREMAP_MAYMOVE)
                      : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return error_set(error, ERROR_USAGE,
                         "%s does not fit in memory (it needs at least %s); use a part of it", input->name,
                         label_bytes((double)capacity).text);
    if (capacity > SMALL_STEP)
        madvise(mapping, length, MADV_HUGEPAGE);
    *mapping = length;
    input->bytes.data = (unsigned char *)mapping + PREFIX;
    input->capacity = capacity;
    return true;
}

static bool input_allows(const Input *input, uint64_t size, Error *error) {
    return size <= input->limit ||
           error_set(error, ERROR_USAGE, "%s is larger than the limit of %s; use a part of it", input->name,
                     label_bytes((double)input->limit).text);
}

/* Grows to `capacity`, and reads until that is full or the input ends. */
static bool input_fill(Input *input, uint64_t capacity, Error *error) {
    if (!input_reserve(input, capacity, error))
        return false;
    Bytes *bytes = &input->bytes;
    while (!input->ended && bytes->size < capacity) {
        ssize_t count = read(input->descriptor, bytes->data + bytes->size, capacity - bytes->size);
        if (count >= 0) {
            bytes->size += (uint64_t)count;
            input->ended = count == 0;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = input->descriptor, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            return error_set(error, ERROR_USAGE, "cannot read %s: %s", input->name, strerror(errno));
        }
    }
    return input_allows(input, bytes->size, error);
}

static bool input_read(Input *input, FileFilter *accept, Error *error) {
    struct stat status;
    if (fstat(input->descriptor, &status) != 0)
        return error_set(error, ERROR_USAGE, "cannot read %s: %s", input->name, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return error_set(error, ERROR_USAGE, "%s is a folder; name a file in it", input->name);
    /* Only a hint: files grow, and those under /proc claim to be empty. */
    uint64_t expected = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    if (!input_allows(input, expected, error))
        return false;
    if (accept && !(input_fill(input, FILE_HEAD, error) && accept(input->name, input->bytes, error)))
        return false;
    while (!input->ended) {
        uint64_t step = input->capacity < LARGE_STEP ? size_max(input->capacity, SMALL_STEP) : LARGE_STEP;
        /* One spare byte lets the end, or an excess, be seen without growing again. */
        uint64_t wanted = expected && expected >= input->capacity ? expected : input->capacity + step - 1;
        if (!input_fill(input, size_min(wanted, input->limit) + 1, error))
            return false;
    }
    return true;
}

int file_above_stderr(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

static FileCopies *copies_in_use;

void file_use_copies(FileCopies *copies) {
    copies_in_use = copies;
}

static bool is_read_once(const char *path) {
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static bool add_copy(FileCopies *copies, const Input *input, Error *error) {
    if (copies->count == COUNT_OF(copies->descriptors))
        return error_set(error, ERROR_USAGE, "too many inputs are pipes; save %s in a file", input->name);
    int copy = file_above_stderr(memfd_create("input", MFD_CLOEXEC));
    bool ok = copy >= 0;
    if (ok)
        copies->descriptors[copies->count++] = copy;
    for (uint64_t done = 0; ok && done < input->bytes.size;) {
        ssize_t count = write(copy, input->bytes.data + done, input->bytes.size - done);
        ok = count > 0;
        done += (uint64_t)count;
    }
    return ok || error_set(error, ERROR_SYSTEM, "cannot keep a copy of %s: %s; save it in a file",
                           input->name, strerror(errno));
}

static int open_copy(FileCopies *copies) {
    int copy = copies->replayed < copies->count ? copies->descriptors[copies->replayed++] : -1;
    return lseek(copy, 0, SEEK_SET) < 0 ? -1 : fcntl(copy, F_DUPFD_CLOEXEC, 0);
}

bool file_read_filtered(const char *path, uint64_t limit, FileFilter *accept, Bytes *bytes, Error *error) {
    *bytes = (Bytes){0};
    FileCopies *copies = copies_in_use && is_read_once(path) ? copies_in_use : NULL;
    bool replays = copies && copies->replays, is_stdin = !replays && strcmp(path, "-") == 0;
    Input input = {.name = file_name(path), .limit = size_min(limit, SIZE_LIMIT)};
    input.descriptor = replays    ? open_copy(copies)
                       : is_stdin ? STDIN_FILENO
                                  : open(path, O_RDONLY | O_CLOEXEC);
    if (input.descriptor < 0)
        return error_set(error, ERROR_USAGE, "cannot read %s: %s", *path ? path : "''", strerror(errno));
    bool ok = input_read(&input, accept, error) && (!copies || replays || add_copy(copies, &input, error));
    if (!is_stdin)
        close(input.descriptor);
    if (!ok)
        bytes_free(&input.bytes);
    *bytes = input.bytes;
    return ok;
}

bool file_read(const char *path, uint64_t limit, Bytes *bytes, Error *error) {
    return file_read_filtered(path, limit, NULL, bytes, error);
}

bool file_read_or_map(const char *path, uint64_t most_held, Bytes *bytes, Error *error) {
    struct stat status;
    bool is_large = strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                    (uint64_t)status.st_size > most_held;
    int descriptor = is_large ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    void *data = MAP_FAILED;
    if (descriptor >= 0) {
        data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, descriptor, 0);
        close(descriptor);
    }
    if (data == MAP_FAILED)
        return file_read(path, SIZE_LIMIT, bytes, error);
    *bytes = (Bytes){data, (uint64_t)status.st_size, true};
    return true;
}

void bytes_forget(Bytes bytes, const void *data, uint64_t count) {
    uint64_t offset = (uintptr_t)data - (uintptr_t)bytes.data;
    if (!bytes.is_mapped || offset >= bytes.size)
        return;
    /* A fault maps up to a huge page's worth of its neighbours, those dropped a moment ago among them. */
    uint64_t begin = (offset - size_min(offset, FAULT_REACH)) / FAULT_REACH * FAULT_REACH;
    uint64_t end = size_min(size_round_up(offset + count, FAULT_REACH), bytes.size);
    madvise(bytes.data + begin, end - begin, MADV_DONTNEED);
}

const char *file_name(const char *path) {
    return strcmp(path, "-") == 0 ? "stdin" : path;
}

bool file_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path), tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}
