/* Numeric arrays from and to users' files: NumPy .npy, or text with one number or one matrix row a line. */
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "base/size.h"
#include "base/text.h"
#include "base/type.h"

/* Dense, in C order and the machine's byte order. */
typedef struct Array {
    Type type;       /* i32, i64, u32, u64, f32 or f64 */
    bool is_complex; /* each element is a real and an imaginary part of `type` */
    bool typed;      /* the file stated a type; text does not */
    Shape shape;     /* slowest extent first, as in NumPy; one text column has rank 1 */
    Words headings;  /* a text file's column names, one for each column kept; empty without a header */
    void *data;      /* aligned to at least 64 bytes */
    void *storage;   /* what array_free releases, with free() */
    Bytes file;      /* released too: a .npy file whose data is used where it was read */
} Array;

/* Recognises the format by content. Narrow .npy types are widened without loss: bool and small integers to
 * i32, float16 to f32. Text is i64 if it holds only integers (u64 if they need it), else f64.
 * Extents before the last three are merged into the first, and a scalar becomes one element.
 * `column` picks one column of a text file, by header name or by number from 1; NULL takes all.
 * Failure is ERROR_USAGE, and names the file and, for text, the line. */
bool array_read(const char *path, const char *column, Array *array, Error *error);
/* The same, but it also takes the images of base/image.h. */
bool array_read_or_image(const char *path, const char *column, Array *array, Error *error);
/* The same again, but a colour image keeps its channels. */
bool array_read_or_colour_image(const char *path, const char *column, Array *array, Error *error);

/* Whether every value survives array_convert to `type`. */
bool array_fits(const Array *array, Type type);
/* Makes a converted copy, without the headings. A float type takes any value in its range, rounded; an
 * integer type takes only values that it holds exactly. Failure is ERROR_USAGE, and names the first value
 * that does not fit; or ERROR_LIMIT, for want of memory. */
bool array_convert(const Array *array, Type type, Array *copy, Error *error);

/* Writes atomically: text that reads back to the same values if `path` ends in .txt, .csv or .tsv, else
 * .npy. Rank 0 is a scalar. */
bool array_write(const char *path, const Array *array, Error *error);

/* The same, with a line of column names above text. They need no quoting. */
bool array_write_table(const char *path, const Array *array, const Words *headings, Error *error);

/* Gives `array` unfilled data for its type and shape. Failure is ERROR_LIMIT. */
bool array_allocate(Array *array, Error *error);
/* How many values of `type` the data holds: two for each complex element. */
uint64_t array_values(const Array *array);

void array_free(Array *array);
