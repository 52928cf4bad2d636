/* Turns text in the encodings that editors and spreadsheets save into UTF-8. */
#pragma once

#include "base/file.h"

typedef struct Decoded {
    const char *start, *end; /* UTF-8, with no BOM and no zero byte */
    char *storage; /* the caller frees it, after a failure too; NULL when `start` points into the original */
} Decoded;

/* Judges by the head of a file whether it can be text. Failure is ERROR_USAGE, and says what the
 * file is instead. */
bool encoding_check(const char *name, Bytes head, Error *error);

/* Takes UTF-8, UTF-16 with or without a BOM, UTF-32 with one, and else Windows-1252. Failure is
 * ERROR_USAGE. */
bool encoding_decode(const char *name, Bytes text, Decoded *decoded, Error *error);
