/* Whole files in, and atomic files out. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <stdio.h>

/* `data` is never NULL, is aligned to at least 64 bytes, and has a zero byte after its end. */
typedef struct Bytes {
    unsigned char *data;
    uint64_t size;
    bool is_mapped; /* see file_read_or_map */
} Bytes;

/* Reads a file, a pipe or, for "-", stdin, holding the data once. ERROR_USAGE if it cannot be read or is
 * larger than `limit` or than the available memory; a regular file is refused before any reading. */
bool file_read(const char *path, uint64_t limit, Bytes *bytes, Error *error);
/* The same, but `accept` first sees up to FILE_HEAD bytes, so that a huge or endless input of the wrong kind
 * is refused at once. It returns false, with `error` set, to refuse. */
enum { FILE_HEAD = 4096 };
typedef bool FileFilter(const char *name, Bytes head, Error *error);
bool file_read_filtered(const char *path, uint64_t limit, FileFilter *accept, Bytes *bytes, Error *error);
/* file_read, except that a regular file of more than `most_held` bytes is mapped, read-only and with no zero
 * byte after its end. Its pages then come into memory as they are read, and bytes_forget drops them again. */
bool file_read_or_map(const char *path, uint64_t most_held, Bytes *bytes, Error *error);
/* Does nothing unless `bytes` is mapped and holds `data`. */
void bytes_forget(Bytes bytes, const void *data, uint64_t count);
/* Only for what these gave, or a zeroed value: the data is not from malloc. */
void bytes_free(Bytes *bytes);

/* Moves a new descriptor that has taken the place of a closed stdin, stdout or stderr. Passes -1 through. */
int file_above_stderr(int descriptor);

/* Copies, in memory, of the inputs that can be read only once: stdin, pipes and devices. Starts zeroed. */
typedef struct FileCopies {
    int descriptors[8]; /* in the order of reading; the owner closes them */
    int count, replayed;
    bool replays; /* in a process that inherited them, and reads the same inputs in the same order */
} FileCopies;

/* Until the next call, reading such an input adds a copy, or reads the next copy instead. NULL is neither. */
void file_use_copies(FileCopies *copies);

/* What to call an input in messages: its path, or "stdin". */
const char *file_name(const char *path);

/* Whether `path` could be written; creates and changes nothing. Failure is ERROR_USAGE. */
bool file_check_writable(const char *path, Error *error);
/* Makes what it can of the folders that lead to `path`, which it changes and puts back. */
void file_make_folders_above(char *path);
/* Whether two paths name one file, through links too, whether or not it exists yet. */
bool file_same(const char *a, const char *b);
/* Whether `path` names the file that `descriptor` has open. */
bool file_is_open_as(const char *path, int descriptor);
/* The same for every path that leads to one name in one folder, whether or not a file is there. */
uint64_t file_place_hash(const char *path);
/* Compares without case; `extension` has its dot. */
bool file_has_extension(const char *path, const char *extension);

/* Calls `write` on a temporary file beside `path`, and renames it into place only if all went well, so an
 * existing file is never damaged. A failed write is ERROR_SYSTEM. Ctrl-C waits for it. Devices and pipes are
 * written directly. */
typedef bool FileWriter(FILE *file, const void *context, Error *error);
bool file_write_atomic(const char *path, FileWriter *write, const void *context, Error *error);
