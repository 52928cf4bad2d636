/* Optional shared libraries, loaded when first needed so that the program starts without them. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct Symbol {
    const char *name;
    void *pointer; /* the address of the function pointer to fill */
} Symbol;

/* dlopen, for good. NULL with ERROR_SYSTEM if there is no such file, and with ERROR_LIMIT and the cause if it
 * is there and does not load. */
void *library_open(const char *file, Error *error);

/* Loads the first of `files` (which ends with NULL) that loads, and fills `symbols` (which ends with a zeroed
 * entry). Failure is ERROR_LIMIT: the cause for one that is installed, or else "library missing: ..." with
 * `fix` as advice. Under a memory limit, a library is first tried in a copy of the process. */
bool library_load(const char *const files[], const Symbol symbols[], const char *fix, Error *error);

/* The same, but it first looks for the files in each of `folders`, which ends with NULL. */
bool library_load_from(const char *const folders[], const char *const files[], const Symbol symbols[],
                       const char *fix, Error *error);

/* Writes the C library's name and version. */
void library_name_libc(char *name, size_t size);
