/* Between image.c and the file of each format. */
#pragma once

#include "base/image.h"

/* Eight bits a sample, and 1 or 3 channels. It is the context of each format's FileWriter. */
typedef struct Picture {
    const char *path;
    uint64_t width, height, channels;
    unsigned char *pixels;
} Picture;

typedef bool ImageDecoder(const char *name, Bytes file, bool keeps_colour, Array *array, Error *error);
ImageDecoder image_decode_pnm, image_decode_png, image_decode_jpeg;
FileWriter image_write_pgm, image_write_ppm, image_write_png, image_write_jpeg;

/* Refuses a header's size, or gives `array` unfilled pixels. */
bool image_allocate(const char *name, uint64_t width, uint64_t height, bool is_colour, Array *array,
                    Error *error);
bool image_refuse_damaged(const char *name, const char *format, const char *cause, Error *error);

/* One sample of one or two bytes, high byte first. */
static inline unsigned image_sample(const unsigned char *samples, uint64_t index, bool is_wide) {
    return is_wide ? (unsigned)samples[2 * index] << 8 | samples[2 * index + 1] : samples[index];
}

/* Stores a colour, or its luma in a grey array. */
static inline void image_put(Array *array, uint64_t pixel, double red, double green, double blue) {
    float *samples = array->data;
    if (array->shape.rank == 2) {
        samples[pixel] = (float)(0.299 * red + 0.587 * green + 0.114 * blue);
        return;
    }
    samples[3 * pixel] = (float)red;
    samples[3 * pixel + 1] = (float)green;
    samples[3 * pixel + 2] = (float)blue;
}
