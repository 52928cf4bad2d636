#include "base/image_format.h"

#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Format {
    const char *extension;
    const char *package;  /* what a build needs for it */
    ImageDecoder *decode; /* NULL if this build lacks it */
    FileWriter *write;
} Format;

enum { FORMAT_PGM, FORMAT_PPM, FORMAT_PNG, FORMAT_JPG, FORMAT_JPEG };

#if HAVE_PNG
#define PNG_CODE image_decode_png, image_write_png
#else
#define PNG_CODE NULL
#endif
#if HAVE_JPEG
#define JPEG_CODE image_decode_jpeg, image_write_jpeg
#else
#define JPEG_CODE NULL
#endif

static const Format formats[] = {
    [FORMAT_PGM] = {".pgm", NULL, image_decode_pnm, image_write_pgm},
    [FORMAT_PPM] = {".ppm", NULL, image_decode_pnm, image_write_ppm},
    [FORMAT_PNG] = {".png", "libpng-dev", PNG_CODE},
    [FORMAT_JPG] = {".jpg", "libjpeg-dev", JPEG_CODE},
    [FORMAT_JPEG] = {".jpeg", "libjpeg-dev", JPEG_CODE},
};

static const Format *format_by_content(Bytes head) {
    const unsigned char *bytes = head.data;
    if (head.size < 3)
        return NULL;
    if (bytes[0] == 'P' && bytes[1] && strchr("2356", bytes[1]) && (isspace(bytes[2]) || bytes[2] == '#'))
        return &formats[FORMAT_PGM];
    if (memcmp(bytes, "\x89PN", 3) == 0)
        return &formats[FORMAT_PNG];
    return memcmp(bytes, "\xff\xd8\xff", 3) == 0 ? &formats[FORMAT_JPG] : NULL;
}

static const Format *format_by_extension(const char *path) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (file_has_extension(path, formats[i].extension))
            return &formats[i];
    return NULL;
}

static bool is_built(const Format *format, const char *name, Error *error) {
    return format->decode ||
           error_set(error, ERROR_USAGE, "%s: this build has no %s support; use PGM, or rebuild with %s",
                     name, format->extension, format->package);
}

bool image_recognise(Bytes head) {
    return format_by_content(head);
}

bool image_has_extension(const char *path) {
    return format_by_extension(path);
}

bool image_decode(const char *name, Bytes file, bool keeps_colour, Array *array, Error *error) {
    const Format *format = format_by_content(file);
    return is_built(format, name, error) && format->decode(name, file, keeps_colour, array, error);
}

bool image_allocate(const char *name, uint64_t width, uint64_t height, bool is_colour, Array *array,
                    Error *error) {
    Shape shape = {2, {height, width}};
    if (!width || !height)
        return error_set(error, ERROR_USAGE, "%s has no pixels", name);
    if (shape_elements(shape) > IMAGE_MOST_PIXELS)
        return error_set(error, ERROR_USAGE,
                         "%s claims %" PRIu64 "x%" PRIu64
                         " pixels, past the limit of 2^28 (16384x16384); scale it down",
                         name, width, height);
    *array = (Array){TYPE_F32, .typed = true, .shape = is_colour ? (Shape){3, {height, width, 3}} : shape};
    return array_allocate(array, error);
}

bool image_refuse_damaged(const char *name, const char *format, const char *cause, Error *error) {
    return error_set(error, ERROR_USAGE, "%s cannot be read as %s: %s", name, format, cause);
}

static double value_at(const Array *array, uint64_t index) {
    return array->type == TYPE_F32 ? ((const float *)array->data)[index]
                                   : ((const double *)array->data)[index];
}

static double magnitude_at(const Array *array, uint64_t index) {
    return array->is_complex ? hypot(value_at(array, 2 * index), value_at(array, 2 * index + 1))
                             : fabs(value_at(array, index));
}

bool image_write(const char *path, const Array *array, Error *error) {
    const Format *format = format_by_extension(path);
    uint64_t count = shape_elements(array->shape), width = array->shape.extent[array->shape.rank - 1];
    if (!is_built(format, path, error))
        return false;
    if (!count || count > IMAGE_MOST_PIXELS)
        return error_set(error, ERROR_SYSTEM, "cannot write %s: an image has 1 to 2^28 pixels; use .npy",
                         path);
    Picture picture = {path, width, count / width, 1, memory_bulk(count)};
    if (!picture.pixels)
        return error_set(error, ERROR_SYSTEM, "cannot write %s: too little memory; use .npy", path);
    double largest = 0;
    /* Not fmax, on which GCC 12's vectoriser for aarch64 crashes here. */
    for (uint64_t i = 0; i < count; i++) {
        double magnitude = magnitude_at(array, i);
        largest = magnitude > largest ? magnitude : largest;
    }
    for (uint64_t i = 0; i < count; i++)
        picture.pixels[i] = largest > 0 ? (unsigned char)lrint(magnitude_at(array, i) / largest * 255) : 0;
    bool ok = file_write_atomic(path, format->write, &picture, error);
    free(picture.pixels);
    return ok;
}

bool image_write_bytes(const char *path, const Array *array, Error *error) {
    const Format *format = format_by_extension(path);
    Shape shape = array->shape;
    Picture picture = {path, shape.extent[1], shape.extent[0], shape.rank == 3 ? 3 : 1, array->data};
    return is_built(format, path, error) && file_write_atomic(path, format->write, &picture, error);
}
