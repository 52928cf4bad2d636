/* Images from and to users' files: PGM, PPM, PNG and JPEG. */
#pragma once

#include "base/array.h"

/* 16384 x 16384. */
enum { IMAGE_MOST_PIXELS = 1 << 28 };

/* By the first bytes of a file. */
bool image_recognise(Bytes head);
/* Makes a recognised file an f32 array of [height][width], in the file's own units (up to 255 or 65535, say).
 * Colour becomes BT.601 luma, and transparency is ignored. With `keeps_colour`, a colour file gives
 * [height][width][red, green, blue], and what is transparent is white. On failure the caller still frees
 * `array`. */
bool image_decode(const char *name, Bytes file, bool keeps_colour, Array *array, Error *error);

/* Whether `path` ends in .png, .jpg, .jpeg, .pgm or .ppm. */
bool image_has_extension(const char *path);
/* Writes the magnitudes of an f32 or f64 array atomically, in the format that `path` ends in, as 8-bit grey
 * with the largest white. The last extent is the width, and the others make the height. */
bool image_write(const char *path, const Array *array, Error *error);
/* The same for bytes, as they are: [height][width], or [height][width][3]. Of colour, PGM takes the green. */
bool image_write_bytes(const char *path, const Array *array, Error *error);
